"""What a clinician adds by listening: spans that are not the child, and the checklist."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.utils import timezone

from audio import job_kinds
from audio.dsp.events import Span, Spans, merge, subtract
from audio.models import Checklist, Recording
from audio.processing import transcripts
from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.jobs.services import enqueue


@transaction.atomic
def set_excluded(
    *,
    actor: Actor,
    recording: Recording,
    edits: int,
    excluded: Spans,
    voices_checked: bool,
    voices: Spans = (),
) -> bool:
    """Replace the excluded spans and ask for a new report. False if nothing would change.

    `edits` is the count that the clinician's page showed. Each of `voices` is one turn by someone
    else: it is excluded now, and the worker excludes the turns that sound like it.
    """
    actor.require(Permission.REVIEW)
    screening = screenings.lock(recording.screening)
    recording.refresh_from_db()
    if recording.edits != edits:
        raise Conflict("Someone changed the excluded spans while you had them open. Look again.")
    if screening.status == Screening.Status.CANCELLED:
        raise Refused("This screening was cancelled, so it gets no new report.")
    if recording.duration is None or not recording.playback:
        raise Refused("This recording cannot be played, so its spans cannot be changed.")
    samples = within(voices, recording.duration)
    if not all(common(recording.speech, [sample]) for sample in samples):
        raise Refused("Nobody speaks in the span that you marked, so there is no voice to find.")
    spans = within([*excluded, *samples], recording.duration)
    unchanged = not samples and spans == within(recording.excluded, recording.duration)
    if unchanged and voices_checked == bool(recording.voices_checked_at):
        return False
    recording.excluded, recording.edits = spans, edits + 1
    recording.matched = common(recording.matched, spans)
    recording.voices_to_find = common([*recording.voices_to_find, *samples], spans)
    recording.voices_checked_by = actor.user if voices_checked else None
    recording.voices_checked_at = timezone.now() if voices_checked else None
    recording.save()
    transcripts.recount(recording)
    recording.audit(actor, "recording.edited")
    # The measures need no sound, so they do not wait for the check of its quality.
    screenings.revise(screening, screenings.Cause.CLINICIAN)
    enqueue(job_kinds.JudgeAgain(recording=recording.pk), clinic_id=screening.clinic_id)
    return True


@transaction.atomic
def save_checklist(*, actor: Actor, screening: Screening, **heard: Any) -> Checklist:
    """Lines that are not given stay as this clinician last had them."""
    actor.require(Permission.REVIEW)
    lines = own_checklist(actor, screenings.lock(screening)) | heard
    screenings.audit(actor, screening, "retell.checklist_saved")
    return Checklist.objects.create(screening=screening, **lines, **actor.attribution)


def own_checklist(actor: Actor, screening: Screening) -> dict[str, Any]:
    own = Checklist.objects.filter(screening=screening, user=actor.user).order_by("pk")
    return dict(own.values(*Checklist.ITEMS, "note", "key_events", "key_events_of").last() or {})


def standing_checklists(screening_id: int) -> list[Checklist]:
    """Each clinician's latest, unless they have emptied it."""
    rows = Checklist.objects.filter(screening=screening_id).select_related("user").order_by("pk")
    return standing(rows)


def standing(rows: Iterable[Checklist]) -> list[Checklist]:
    """Of one screening's, in the order of writing."""
    latest = {row.user_id: row for row in rows}.values()
    return [row for row in latest if row.findings or row.note]


def within(spans: Spans, duration: float) -> list[list[float]]:
    clipped = ((round(max(start, 0), 3), round(min(end, duration), 3)) for start, end in spans)
    return [list(span) for span in merge(clipped)]


def common(spans: Spans, others: Spans) -> list[Span]:
    """The parts of `spans` inside `others`."""
    spans = merge(spans)
    return subtract(spans, subtract(spans, others))
