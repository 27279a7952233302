"""What the report's retell section plays and exports."""

from functools import partial
from http import HTTPStatus
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from audio.dsp.features import FEATURES
from audio.models import Recording
from audio.recording.services import KEY
from audio.reporting.attempts import Attempt, attempts_in
from audio.views import ranges
from screening.children import screenings
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.review.models import Report
from screening.storage.files import StorageFailing
from screening.tables.writing import csv_lines
from screening.web import downloads


@require_safe
@staff_view(Permission.REVIEW)
def playback(request: HttpRequest, actor: Actor, recording_id: UUID) -> HttpResponse:
    return _serve(request, actor, recording_id, "playback", "audio/mpeg", "recording.played")


@require_safe
@staff_view(Permission.REVIEW)
def waveform(request: HttpRequest, actor: Actor, recording_id: UUID) -> HttpResponse:
    content_type = "application/octet-stream"
    return _serve(request, actor, recording_id, "waveform", content_type, "recording.drawn")


@require_safe
@staff_view(Permission.REVIEW)
def textgrid(
    request: HttpRequest, actor: Actor, report_id: UUID, recording_id: UUID
) -> HttpResponse:
    from audio.dsp.textgrid import to_textgrid

    shown = _report(report_id)
    attempt = _attempt(shown, recording_id)
    recording, words = attempt.recording, attempt.words if attempt.transcript else None
    text = to_textgrid(recording.duration or 0, recording.speech, attempt.spans, words)
    return _download(actor, shown, text, f"{attempt.file_name}.TextGrid", "text/plain")


@require_safe
@staff_view(Permission.REVIEW)
def transcript(
    request: HttpRequest, actor: Actor, report_id: UUID, recording_id: UUID, suffix: str
) -> HttpResponse:
    from audio.words.exports import to_chat, to_salt

    shown = _report(report_id)
    attempt = _attempt(shown, recording_id)
    write = {"cha": partial(to_chat, media=attempt.file_name), "slt": partial(to_salt)}.get(suffix)
    if write is None or attempt.transcript is None:
        raise Http404
    child = {name: shown.subject[name] for name in ("age_months", "sex")}
    text = write(attempt.words, language=attempt.recording.language, **child)
    return _download(actor, shown, text, f"{attempt.file_name}.{suffix}", "text/plain")


@require_safe
@staff_view(Permission.REVIEW)
def features(request: HttpRequest, actor: Actor, report_id: UUID) -> HttpResponse:
    shown = _report(report_id)
    if not shown.measures:
        raise Http404
    values = {measure.code: measure.value for measure in shown.assessment.measures}
    row = {
        "recording": shown.inputs["recording"],
        "report_revision": shown.revision,
        "age_months": shown.subject["age_months"],
        "sex": shown.subject["sex"],
        **{name: shown.inputs[name] for name in ("site", "story", "language")},
        "segmenter": shown.versions["segmenter"],
        **{code: values.pop(code) for code in ("speech_time", *FEATURES)},
        "transcriber": shown.versions.get("transcriber"),
        **values,
    }
    name = f"retell-{shown.inputs['recording'][:8]}.csv"
    return _download(actor, shown, "".join(csv_lines(row, [row.values()])), name, "text/csv")


def _serve(
    request: HttpRequest, actor: Actor, recording_id: UUID, field: str, kind: str, action: str
) -> HttpResponse:
    recording = _recording(recording_id)
    if not (name := getattr(recording, field).name):
        raise Http404
    recording.audit(actor, action)
    try:
        return ranges.respond(request, name, kind)
    except StorageFailing as fault:
        return HttpResponse(str(fault), "text/plain", HTTPStatus.SERVICE_UNAVAILABLE)


def _download(actor: Actor, shown: Report, text: str, name: str, kind: str) -> HttpResponse:
    screenings.audit(actor, shown.screening, "retell.exported", revision=shown.revision)
    return downloads.file(name, text, f"{kind}; charset=utf-8")


def _attempt(shown: Report, recording_id: UUID) -> Attempt:
    for attempt in attempts_in(shown.screening, shown.assessment):
        recording = attempt.recording
        if recording.public_id == recording_id and attempt.measured and recording.duration:
            return attempt
    raise Http404


def _recording(public_id: UUID) -> Recording:
    rows = Recording.objects.select_related("screening__child")
    return get_object_or_404(rows, public_id=public_id)


def _report(public_id: UUID) -> Report:
    rows = Report.objects.select_related("screening__child")
    return get_object_or_404(rows, public_id=public_id, screening__instrument=KEY)
