"""Uses a released clinic with today's code, in a process and a database of its own."""

import hashlib
import io
import json
import re
from datetime import date, datetime, timedelta
from html import escape, unescape
from pathlib import Path
from urllib.parse import urljoin, urlsplit
from zipfile import ZipFile

import pytest
import time_machine
from allauth.mfa.totp.internal import auth as totp
from django.apps import apps
from django.core import mail
from django.core.files.storage import default_storage
from django.test import Client
from django.utils import timezone
from django_scopes import scopes_disabled

from audio.dsp.decoding import decode
from audio.dsp.frames import RATE
from audio.models import Recording
from screening import trainers
from screening.children.models import Child
from screening.jobs.models import Job
from screening.jobs.runner import run_all_due
from screening.learning.models import DataSet, Study
from screening.model_versions.models import ModelVersion
from screening.review.models import Referral, Report
from tests.releases.migrated import BY_RESTORE, CHANGES, GONE, RENAMED

LINK = re.compile(r'<a [^>]*?href="([^"#]+)')
HIDDEN_INPUT = re.compile(r'<input type="hidden" name="([^"]+)" value="([^"]*)"')
UUID = re.compile(r"[0-9a-f-]{36}")


def check(folder, restored):
    expected = json.loads(Path(folder, "expected.json").read_text())
    soon_after = datetime.fromisoformat(expected["made_at"]) + timedelta(minutes=10)
    with ZipFile(Path(folder, "backup.zip")) as backup, time_machine.travel(soon_after):
        manifest = json.loads(backup.read("manifest.json"))
        every_row_is_there(backup, manifest, CHANGES | (BY_RESTORE if restored else {}))
        every_file_is_there(manifest)
        models_give_their_known_answers()
        waiting_jobs_run(expected["reports"])
        assert restored or mail.outbox
        admin = signed_in(**expected["admin"])
        pages_open(admin)
        recordings_play(admin)
        ways_in_work(expected)


def every_row_is_there(backup, manifest, changes):
    """The backup's lines say what the release held. They are read without today's loader."""
    changed = {}
    for label, table in manifest["tables"].items():
        model = apps.get_model(RENAMED.get(label, label))
        found = json.loads(json.dumps(list(model._base_manager.values()), default=_as_text))
        found = {row[model._meta.pk.attname]: row for row in found}
        for line in backup.read(f"tables/{label}.jsonl").splitlines():
            row = dict(zip(table["columns"], json.loads(line), strict=True))
            now = found[row[model._meta.pk.attname]]
            for column, value in (row | changes.get(label, lambda row: {})(row)).items():
                if now.get(column, GONE) != value:
                    changed[f"{label}.{column}"] = f"{value!r:.200} is now {now.get(column)!r:.200}"
    assert not changed, f"{changed}. If a migration means this, say so in migrated.py."


def every_file_is_there(manifest):
    assert manifest["files"]
    for name in manifest["files"]:
        with default_storage.open(name) as file:
            assert hashlib.sha256(file.read()).hexdigest() == manifest["sha256"][f"files/{name}"]


@scopes_disabled()
def models_give_their_known_answers():
    """Each holds inputs, and the outputs that the release worked out for them."""
    models = ModelVersion.objects.all()
    assert {model.instrument for model in models} == {"qchat", "retell"}
    for model in models:
        trainers.by_instrument(model.instrument).check(model.parameters)


def waiting_jobs_run(reports):
    waiting = Job.objects.filter(state=Job.State.QUEUED)
    unwanted = [job.payload["name"] for job in waiting.filter(kind="files.discard")]
    run_all_due()
    unfinished = Job.objects.exclude(state=Job.State.DONE).filter(run_after__lte=timezone.now())
    assert not unfinished, list(unfinished.values("kind", "error", "waiting_for"))
    assert unwanted
    assert not any(map(default_storage.exists, unwanted))
    with scopes_disabled():
        assert not DataSet.objects.filter(state=DataSet.State.IMPORTING)
        assert not Recording.objects.exclude(state=Recording.State.MEASURED)
        for then in reports:
            now = Report.objects.get(screening=then["screening"], revision=then["revision"])
            assert (now.result, now.versions.get("model")) == (then["result"], then["model"])
            # A recording that was waiting is measured by today's detectors, to today's figures.
            if now.cause != "submitted" or then["score"] is None:
                measures = {each["code"]: each["value"] for each in now.measures}
                assert {code: measures[code] for code in then["measures"]} == pytest.approx(
                    then["measures"]
                )
                assert now.details.get("verdict", {}).get("score") == pytest.approx(then["score"])


def signed_in(email, password, key):
    browser = Client(SERVER_NAME="localhost")
    asks_for_code = _fill(browser, "/accounts/login/", login=email, password=password)
    code = totp.format_hotp_value(totp.hotp_value(key, int(timezone.now().timestamp()) // 30))
    _fill(browser, asks_for_code.request["PATH_INFO"], code=code)
    assert browser.get("/admin/").status_code == 200
    return browser


def pages_open(admin):
    """Each record's own page, and one page of every other kind that any of them links to."""
    with scopes_disabled():
        wanted = {
            f"/children/{child.public_id}/": child.given_name for child in Child.objects.all()
        }
        for report in Report.objects.select_related("screening__child"):
            page, name = f"/screenings/{report.screening.public_id}/", report.screening.child.name
            wanted |= {page: name, f"{page}revisions/{report.revision}/": name}
            wanted |= {f"{page}summary/": name}
        wanted |= {f"/referrals/{each.public_id}/letter/": "" for each in Referral.objects.all()}
        for work in (*DataSet.objects.all(), *Study.objects.all()):
            wanted[work.get_absolute_url()] = work.name
        for model in ModelVersion.objects.filter(activations__isnull=False):
            wanted[f"/admin/models/{model.public_id}/"] = model.name
    pages, kinds = list(wanted), {UUID.sub("", page) for page in wanted}
    for page in pages:
        reply = admin.get(page, follow=True)
        assert reply.status_code == 200, f"{page} answers {reply.status_code}"
        text = reply.getvalue().decode(errors="replace")
        assert escape(wanted.get(page, "")) in text, f"{page} lacks {wanted[page]}"
        for link in (urlsplit(urljoin(page, unescape(each))) for each in LINK.findall(text)):
            kind = UUID.sub("", link.path)
            if not (link.scheme or kind in kinds or kind.startswith(("/static/", "/accounts/"))):
                kinds.add(kind)
                pages.append(link.path)
    assert {"/queue/", "/programme/", "/admin/"} <= kinds


def recordings_play(admin):
    with scopes_disabled():
        recordings = list(Recording.objects.filter(audio_deleted_at=None))
    assert recordings
    for recording in recordings:
        page = f"/recordings/{recording.public_id}/"
        sound = admin.get(f"{page}sound.mp3").getvalue()
        assert len(decode(io.BytesIO(sound))) / RATE == pytest.approx(recording.duration, abs=0.2)
        assert admin.get(f"{page}sound.mp3", headers={"Range": "bytes=0-1"}).getvalue() == sound[:2]
        assert admin.get(f"{page}waveform/").status_code == 200


def ways_in_work(expected):
    for link in expected["links"]:
        parent = Client(SERVER_NAME="localhost")
        page = _fill(parent, f"/p/{link['token']}/unlock/", date_of_birth=link["born"])
        assert page.request["PATH_INFO"].endswith(link["resumes_at"]), page.request["PATH_INFO"]
    anyone = Client(SERVER_NAME="localhost")
    assert 'type="password"' in anyone.get(urlsplit(expected["invitation"]).path).text
    listed = anyone.get(
        "/api/v1/children/", headers={"Authorization": f"Bearer {expected['token']}"}
    )
    assert listed.json()["results"]


def _fill(browser, page, **answers):
    hidden = dict(HIDDEN_INPUT.findall(browser.get(page).text))
    reply = browser.post(page, hidden | answers, follow=True)
    assert reply.status_code == 200, f"{page} answers {reply.status_code}"
    return reply


def _as_text(value):
    return value.isoformat() if isinstance(value, date) else str(value)
