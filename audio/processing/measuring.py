"""The worker's part: measure a recording, and move its screening on."""

from datetime import timedelta
from typing import TYPE_CHECKING

from django.core.files.base import ContentFile
from django.utils import timezone

from audio.dsp.events import merge, subtract
from audio.models import Recording, little_speech_tries, locked
from audio.processing import transcripts
from audio.processing.listening import common
from screening.children import screenings
from screening.children.models import Screening
from screening.children.screenings import Cause
from screening.clinics.actors import Actor, Permission
from screening.jobs.isolation import for_each
from screening.storage import files

if TYPE_CHECKING:
    from audio.dsp.analysis import Analysis

LITTLE_SPEECH_TRIES = 2


def measure(*, actor: Actor, recording: Recording) -> None:
    """Raises StorageFailing or DetectorsUnavailable, neither of which is the recording's fault."""
    from audio.dsp.analysis import analyse  # the web processes never load the detectors
    from audio.dsp.playback import PLAYBACK_SUFFIX

    if recording.state == Recording.State.MEASURED:
        return
    if not recording.original:
        record_failure(actor=actor, recording=recording)
        return
    with files.local_copy(recording.original.name) as file:
        analysis = analyse(file, adult=recording.parent_talking)
    copies = {
        field: files.store(
            ContentFile(content), folder="recordings", clinic_id=actor.clinic.pk, suffix=suffix
        )
        for field, content, suffix in (
            ("playback", analysis.playback, PLAYBACK_SUFFIX),
            ("waveform", analysis.peaks, ".peaks"),
        )
        if content
    }
    with locked(recording) as current:
        # Meanwhile another worker may have measured it, or its sound may have been deleted.
        if current and current.state != Recording.State.MEASURED:
            if current.original:
                for field, copy in copies.items():
                    setattr(current, field, copy.claim())
            _record_analysis(actor, current, analysis)
        for copy in copies.values():
            copy.discard_if_unclaimed()


def _record_analysis(actor: Actor, recording: Recording, analysis: "Analysis") -> None:
    recording.state, recording.segmenter = Recording.State.MEASURED, analysis.segmenter
    recording.duration, recording.speech = analysis.duration, analysis.speech
    recording.problems, recording.matched = analysis.problems, analysis.matched
    recording.voices_alike = analysis.voices_alike
    recording.excluded = merge([*recording.excluded, *analysis.matched])
    recording.save()
    transcripts.request(recording)
    recording.audit(actor, "recording.measured")
    _move_on(actor, recording, Cause.SUBMITTED if recording.is_whole else Cause.ATTEMPT)


def record_failure(*, actor: Actor, recording: Recording) -> None:
    """The parent is asked for another, and a clinician sees that this one was sent."""
    with locked(recording) as current:
        if current and current.state == Recording.State.WAITING:
            current.state = Recording.State.FAILED
            current.save()
            current.audit(actor, "recording.failed")
            _move_on(actor, current, Cause.ATTEMPT)


def judge_again(*, actor: Actor, recording: Recording) -> None:
    """Follow a clinician's edit: find the voices that they marked, and judge what is left."""
    from audio.dsp.analysis import read_samples
    from audio.dsp.quality import find_problems
    from audio.dsp.voices import matching_turns

    if not recording.original:
        return
    with files.local_copy(recording.original.name) as file:
        samples = read_samples(file)
    excluded, matched = recording.excluded, recording.matched
    for sample in recording.voices_to_find:
        left = [*subtract(recording.speech, excluded), *common(recording.speech, [sample])]
        found = subtract(matching_turns(samples, merge(left), [sample]), excluded)
        excluded, matched = merge([*excluded, *found]), merge([*matched, *found])
    # An adult who told the whole story is a finding, and no fault of the recording.
    problems = find_problems(samples, recording.speech, subtract(excluded, matched))
    with locked(recording) as current:
        if current is None or current.edits != recording.edits:
            return  # a later edit has a job of its own
        if changed := current.problems != problems or bool(current.voices_to_find):
            current.edits += bool(current.voices_to_find)
            current.problems, current.voices_to_find = problems, []
            current.excluded, current.matched = excluded, matched
            current.save()
            transcripts.recount(current)
            current.audit(actor, "recording.measured")
        transcripts.request(current)
        if changed or _can_finish(current.screening):
            _move_on(actor, current, Cause.CLINICIAN)


def delete_old_audio(*, actor: Actor) -> None:
    """Parents are told the period with no exception, so an open case makes none."""
    actor.require(Permission.MANAGE)
    cutoff = timezone.now() - timedelta(days=actor.clinic.keep_recordings_days)
    old = Recording.objects.filter(audio_deleted_at=None, created_at__lt=cutoff)
    for_each(
        old.select_related("screening"), lambda each: delete_audio(actor=actor, recording=each)
    )


def delete_audio(*, actor: Actor, recording: Recording) -> None:
    """Its words go too, and its measures stay. Files go by jobs, which outlast faults."""
    actor.require(Permission.MANAGE)
    with locked(recording) as current:
        if current is None or current.audio_deleted_at:
            return
        for field in Recording.FILES:
            if name := getattr(current, field).name:
                files.discard(name, clinic_id=actor.clinic.pk)
            setattr(current, field, "")
        current.audio_deleted_at, current.transcript_status = timezone.now(), ""
        current.save()
        current.transcripts.all().delete()
        current.audit(actor, "recording.audio_deleted")


def _move_on(actor: Actor, recording: Recording, cause: Cause) -> None:
    """Every outcome gets a report, also one that arrives after a finish or a cancellation."""
    screening = recording.screening
    if _can_finish(screening):
        screenings.submit(actor=actor, screening=screening)
    else:
        screenings.revise(screening, cause)


def _can_finish(screening: Screening) -> bool:
    """A usable retell finishes the screening, but very little speech gets one more try."""
    recordings = list(screening.recordings.all())
    out_of_tries = little_speech_tries(recordings) >= LITTLE_SPEECH_TRIES
    enough = any(each.usable and (out_of_tries or not each.little_speech) for each in recordings)
    return enough and screening.status == Screening.Status.STARTED
