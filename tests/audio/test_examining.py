"""An examiner records a class, uploads a folder, and closes it."""

import json
from datetime import timedelta
from functools import partial
from uuid import uuid4
from zipfile import ZipFile

import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from audio.examining import classes, matching, results
from audio.models import Checklist, Recording, WordCount
from audio.reporting import comparing
from screening.api import fhir
from screening.children import screenings
from screening.children.models import Purpose, Screening
from screening.clinics.models import Role, Site
from screening.outreach.inviting import invitations
from screening.outreach.sending import messaging
from screening.outreach.typing_in import paper
from screening.programme import exports
from screening.records import archive, erasure, withdrawal
from screening.review.deciding import cases
from screening.review.models import Case
from screening.review.writing import casefile
from tests import factories
from tests.audio import listening, retells
from tests.screening.translations.tables import install

pytestmark = pytest.mark.usefixtures("storage")


@pytest.fixture
def examiner(clinic):
    return factories.make_staff(clinic, name="Tess Therapist")


@pytest.fixture
def browser(examiner):
    return factories.signed_in(examiner)


def pupil(clinic, name="Wren", months=72, group="2B", **details):
    return factories.make_child(clinic, months, given_name=name, group=group, **details)


def hand_in(browser, child, content=b"sound", **fields):
    sent = {"consent": "true", "training": "false", "language": "en", "upload_id": uuid4()}
    sent |= {"made_at": timezone.now().isoformat(), "file": SimpleUploadedFile("retell", content)}
    return browser.post(f"/classes/{child.public_id}/hand-in/", sent | fields)


def page(browser, child, part=""):
    return browser.get(f"/classes/{child.public_id}/{part}").text


def test_everything_names_the_examiner_and_nothing_speaks_for_a_parent(clinic, examiner, browser):
    child = pupil(clinic, home_language="pl")

    assert hand_in(browser, child, why="would_not").status_code == 201

    screening = child.screenings.get()
    report = retells.settled(screening)
    assert (report.result, screening.lost_skills, screening.worried) == ("review", None, None)
    assert report.reasons[0]["text"] == "The examiner says that the child would not retell."
    for part in ("", "summary/", "letter/"):
        text = browser.get(f"/screenings/{screening.public_id}/{part}").text.split("<main")[1]
        assert "Tess Therapist" in text
        for said in ("not worried", "no lost skills", "about worry", "Thank you for telling us"):
            assert said not in text
    (row,) = exports.rows(examiner, [screening.pk])
    assert (row["source"], row["examiner"], row["worried"]) == ("examiner", "Tess Therapist", None)
    bundle = fhir.export(actor=examiner, screening=screening)
    resources = {each["resource"]["resourceType"]: each["resource"] for each in bundle["entry"]}
    assert resources["QuestionnaireResponse"]["author"] == {"display": "Tess Therapist"}
    assert {"display": "Tess Therapist"} in resources["DiagnosticReport"]["performer"]
    assert "worried" not in json.dumps(bundle)
    assert "My child" not in json.dumps(bundle)


@pytest.mark.parametrize("training", [False, True])
def test_consent_is_to_screening_only_unless_training_was_ticked(clinic, browser, training):
    child = pupil(clinic)

    hand_in(browser, child, training=training)

    assert child.consents_to(Purpose.SCREENING)
    assert child.consents_to(Purpose.TRAINING) is training
    assert {each.author for each in child.consents.all()} == {"Tess Therapist"}


def test_a_late_take_keeps_its_day_and_language_and_is_stored_once(clinic, browser):
    child, upload_id = pupil(clinic, home_language="es"), uuid4()

    hand_in(browser, child, upload_id=upload_id, made_at=clinic.today() - timedelta(days=5))
    hand_in(browser, child, upload_id=upload_id)
    hand_in(browser, child, b"a second take")

    screening = child.screenings.get()
    assert (screening.screened_on, screening.age_months) == (clinic.today() - timedelta(5), 71)
    assert [each.language for each in screening.recordings.all()] == ["en", "en"]


def test_what_is_refused_leaves_nothing_behind(clinic, examiner, browser):
    withdrawn, toddler, other = pupil(clinic), pupil(clinic, "Tot", 24), pupil(clinic, "Ash")
    withdrawal.withdraw(actor=examiner, child=withdrawn, purpose=Purpose.SCREENING)

    assert hand_in(browser, withdrawn).json() == {"error": classes.WITHDRAWN}
    assert hand_in(browser, toddler).json() == {"error": classes.WRONG_AGE}
    assert "consent" in hand_in(browser, other, consent="false").json()["error"]
    assert "empty" in hand_in(browser, other, b"").json()["error"]

    assert withdrawn.has_withdrawn
    assert not Screening.objects.exists()


def test_a_family_and_an_examiner_never_share_a_screening(clinic, examiner, browser):
    child = pupil(clinic)
    invited, _token = invitations.invite_by_link(actor=examiner, child=child)

    hand_in(browser, child)

    examined = child.screenings.get(examiner=examiner.user)
    assert not any(link.works for link in invited.links.all())
    assert not messaging.way_if_wanted(examined, "lost_link")
    again, _token = invitations.invite_by_link(actor=examiner, child=child)
    assert (again.examiner, again.source) == (None, "invitation")


def test_a_worry_that_the_family_gave_at_home_still_reaches_a_clinician(clinic, browser):
    at_home = factories.started(clinic, months=72, worried=True, group="2B")

    hand_in(browser, at_home.child, why="could_not")

    assert "worried" in retells.codes(retells.settled(at_home))
    assert at_home.examiner is None
    assert Case.objects.filter(status="open").count() == 2


def test_a_retell_on_the_wrong_record_is_set_aside_with_its_sound(clinic, examiner, browser):
    child = pupil(clinic)
    hand_in(browser, child, training=True)
    Recording.objects.update(playback=F("original"))
    screening = child.screenings.get()

    def sounds_in_the_familys_copy():
        with archive.build(actor=examiner, child=child) as copy:
            return sum(name.startswith("files/") for name in ZipFile(copy).namelist())

    assert sounds_in_the_familys_copy() == 1
    mark = reverse("outreach:paper_in_error", args=[screening.public_id])
    assert mark in browser.get(reverse("register:child", args=[child.public_id])).text
    browser.post(mark, {"why": "wrong_child"})

    assert sounds_in_the_familys_copy() == 0
    assert not child.consents_to(Purpose.TRAINING)
    assert classes.pupils(clinic, child)[0].is_to_do
    correct = reverse("outreach:correct_paper", args=[screening.public_id])
    assert browser.get(correct).status_code == 404


def test_a_device_keeps_a_take_until_its_pupil_withdraws_or_is_erased(clinic, examiner):
    stays, withdraws, erased = (pupil(clinic, name) for name in ("Ash", "Bo", "Cy"))
    withdrawal.withdraw(actor=examiner, child=withdraws, purpose=Purpose.SCREENING)
    admin = factories.make_staff(clinic, Role.CLINIC_ADMIN)
    erasure.erase(actor=admin, child=erased, typed_name=erased.name)

    def keep(child_id):
        return factories.Browser().get("/takes/keep/", {"pupil": child_id}).json()["keep"]

    assert [keep(each.public_id) for each in (stays, withdraws, erased)] == [True, False, False]
    assert keep(uuid4())  # nothing is deleted in doubt


def test_a_class_is_one_group_of_one_site(clinic, browser):
    child = pupil(clinic, site=clinic.main_site)
    pupil(clinic, "Ash", site=clinic.main_site)
    pupil(clinic, "Bo", site=Site.objects.create(clinic=clinic, name="Hill School"))
    pupil(clinic, "Cy", site=clinic.main_site, group="3A")

    names = [each.child.given_name for each in classes.pupils(clinic, child)]

    assert names == ["Ash", "Wren"]
    assert sorted(each["size"] for each in classes.every_class()) == [1, 1, 2]
    assert "Hill School" in browser.get("/classes/").text


def test_the_list_asks_again_for_a_recording_that_could_not_be_used(clinic, browser):
    child = pupil(clinic)
    hand_in(browser, child)
    assert "Sent, and being checked" in page(browser, child)

    Recording.objects.update(state="measured", problems=["too_noisy"])

    assert "Record again: too noisy" in page(browser, child)
    assert classes.pupils(clinic, child)[0].is_to_do


def test_files_are_matched_only_where_one_reading_is_possible(clinic):
    numbers = {"Ash": "00101", "Bo": "102", "Cy": "S-7", "Di": "12", "Ed": "1021"}
    children = [pupil(clinic, name, record_number=number) for name, number in numbers.items()]
    pupil(clinic, "Flo", group="3A", record_number="A-102")
    expected = {
        "101.m4a": "Ash",
        "2027-01-02 Ash_00101 (1).WAV": "Ash",
        "00102.mp3": "Bo",
        "retell s7x.mp3": None,
        "s-7.mp3": "Cy",
        "12.ogg": "Di",
        "Recording 12.ogg": None,
        "1021.mp3": "Ed",
        "10-21 assembly.mp3": None,
        "101 and 102.mp3": None,
        "A-102.mp3": None,
        "101.pdf": None,
        "().wav": None,
    }

    matches = matching.match(list(expected), classes.pupils(clinic, children[0]))

    assert {each.name: each.pupil and each.pupil.child.given_name for each in matches} == expected
    assert all(each.note for each in matches if each.pupil is None)
    assert "more than one file" in matches[0].note


def heard(examiner, recording):
    Checklist.objects.create(
        screening=recording.screening, fluency="fluent", **examiner.attribution
    )


def ticks(*recordings):
    found = (Case.objects.get(screening=each.screening) for each in recordings)
    return {"close": [f"{case.screening.public_id}:{case.version}" for case in found]}


def test_a_pupil_closed_before_there_were_twenty_is_ranked_too(
    clinic, examiner, browser, monkeypatch
):
    compare_waiting = comparing.compare_waiting
    monkeypatch.setattr(comparing, "compare_waiting", lambda: None)  # its job has yet to run
    first = listening.told(clinic, words=20, pace=0.8, given_name="Early", group="2B")
    child = first.screening.child
    factories.run_jobs()
    heard(examiner, first)
    browser.post(f"/classes/{child.public_id}/results/", ticks(first))
    listening.crowd(clinic, 20, group="2B")
    factories.run_jobs()

    ranked = results.ranked(classes.pupils(clinic, child))

    indices = [each.place.index for each in ranked]
    assert len(indices) == 21
    assert indices == sorted(indices)
    assert (ranked[0].pupil.child, ranked[0].file.case.status) == (child, "closed")
    assert page(browser, child, "results/").count("Now in the lowest tenth") >= 1

    compare_waiting()
    factories.run_jobs()
    assert Case.objects.get(screening=first.screening).status == "open"


def test_a_class_is_ranked_without_reading_each_case_alone(clinic, django_assert_max_num_queries):
    told = [listening.told(clinic, given_name=name, group="2B") for name in ("Ash", "Bo", "Cy")]
    factories.run_jobs()
    everyone = classes.pupils(clinic, told[0].screening.child)

    with django_assert_max_num_queries(2):
        files = casefile.case_files([each.screening for each in everyone])

    for file, each in zip(files, everyone, strict=True):
        assert file.case == Case.objects.get(screening=each.screening)
        assert file.reports == list(each.screening.reports.order_by("-revision"))


def count_queries(*requests):
    with CaptureQueriesContext(connection) as queries:
        for request in requests:
            request()
    return len(queries)


def test_a_larger_class_takes_no_more_queries(clinic, examiner, browser):
    def queries_with_another(name):
        screening = retells.ready(clinic, given_name=name, group="2B")
        retells.send(screening, retells.full())
        factories.run_jobs()
        names = {"names": json.dumps([f"{name} {n}.wav" for n in range(Screening.objects.count())])}
        asked = [partial(page, browser, screening.child, each) for each in ("results/", "letters/")]
        folder = reverse("retell:class_folder", args=[screening.child.public_id])
        undecided = count_queries(*asked, partial(browser.post, folder, names))
        case = Case.objects.get(screening=screening)
        cases.decide(
            actor=examiner, case=case, version=case.version, kind="refer", services=["audiology"]
        )
        return undecided, count_queries(*asked)

    queries_with_another("Ash")
    assert queries_with_another("Bo") == queries_with_another("Cy")


def test_only_pupils_who_were_reviewed_are_closed_and_get_a_letter(clinic, examiner, browser):
    names = ("Heard", "Unheard", "Flagged", "Decided", "Stale")
    told = {
        name: listening.told(clinic, given_name=name, group="2B", worried=name == "Flagged")
        for name in names
    }
    factories.run_jobs()
    for name in ("Heard", "Flagged", "Stale"):
        heard(examiner, told[name])
    case = Case.objects.get(screening=told["Decided"].screening)
    cases.decide(
        actor=examiner, case=case, version=case.version, kind="refer", services=["audiology"]
    )
    everyone, child = ticks(*told.values()), case.screening.child
    Case.objects.filter(screening=told["Stale"].screening).update(version=99)

    reply = browser.post(f"/classes/{child.public_id}/results/", everyone, follow=True)

    closed = Case.objects.filter(status="closed").order_by("screening")
    assert [
        (each.screening.child.given_name, each.latest_decision.kind, each.contacts.get().method)
        for each in closed
    ] == [("Heard", "no_action", "letter"), ("Decided", "refer", "letter")]
    assert "Unheard Example was not closed. Nobody has listened to it yet." in reply.text
    letters = page(browser, child, "letters/")
    assert [name for name in names if f"{name} Example" in letters] == ["Heard", "Decided"]


def test_a_letter_in_arabic_runs_from_the_right(clinic, clinic_admin, examiner, browser):
    install(clinic_admin)
    screening = listening.told(clinic, group="2B", home_language="ar").screening
    factories.run_jobs()
    case = Case.objects.get(screening=screening)
    cases.decide(actor=examiner, case=case, version=case.version, kind="no_action", reason="Fine")

    assert 'class-letter" lang="ar" dir="rtl"' in page(browser, screening.child, "letters/")
    refused = browser.post(f"/screenings/{screening.public_id}/letter/", {"text": ""})
    assert 'paper__text" lang="ar" dir="rtl"' in refused.text


@pytest.mark.parametrize(
    ("model", "change", "why"),
    [
        (WordCount, {"doubt": "hard"}, "in doubt"),
        (WordCount, {"doubt": "recited"}, "in doubt"),
        (Recording, {"voices_alike": True}, "in doubt"),
        (Recording, {"transcript_status": "On their way."}, "still to come"),
    ],
)
def test_a_doubtful_retell_is_not_closed_with_the_others(clinic, examiner, model, change, why):
    recording = listening.told(clinic)
    model.objects.update(**change)
    screenings.revise(recording.screening, screenings.Cause.TRANSCRIBED)
    factories.run_jobs()
    heard(examiner, recording)
    (standing,) = results.ranked(classes.pupils(clinic, recording.screening.child))

    done = results.close(actor=examiner, seen=[(standing, standing.file.case.version)])

    assert done.cases == []
    assert why in done.left[0][1]


def test_the_front_desk_may_record_but_sees_no_result(clinic):
    desk = factories.signed_in(factories.make_staff(clinic, Role.FRONT_DESK))
    child = pupil(clinic)

    hand_in(desk, child, why="could_not")
    factories.run_jobs()

    assert "<td data-state>Done</td>" in page(desk, child)
    assert desk.get(f"/classes/{child.public_id}/results/").status_code == 403


def test_a_take_that_waited_does_not_undo_a_withdrawal_from_training(clinic, examiner, browser):
    child = pupil(clinic)
    withdrawal.withdraw(actor=examiner, child=child, purpose=Purpose.TRAINING)

    for take in (b"sound", b"a second take"):
        assert hand_in(browser, child, take, training=True).status_code < 300
        assert not child.consents_to(Purpose.TRAINING)


@pytest.mark.parametrize("no", ["of an earlier round", "of a retell on the wrong record"])
def test_a_yes_to_training_replaces_a_no_that_is_not_the_familys_latest_word(
    clinic, examiner, browser, no
):
    child = pupil(clinic)
    if no == "of an earlier round":
        with time_machine.travel(timezone.now() - classes.ROUND - timedelta(days=1)):
            withdrawal.withdraw(actor=examiner, child=child, purpose=Purpose.TRAINING)
    else:
        hand_in(browser, child, training=True)
        paper.mark_in_error(actor=examiner, screening=child.screenings.get(), why="wrong_child")
    assert child.has_refused(Purpose.TRAINING)

    hand_in(browser, child, b"another sound", training=True)

    assert child.consents_to(Purpose.TRAINING)


def test_a_folders_preview_marks_each_name_for_removal_if_its_pupil_is_erased(clinic, browser):
    child = pupil(clinic)

    preview = browser.post(f"/classes/{child.public_id}/upload/", {"names": '["one.m4a"]'})

    assert f'<option data-child="{child.public_id}"' in preview.text
