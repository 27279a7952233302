"""A recording's words: transcribed by the worker, corrected by a clinician, and counted.

Every change is a new version of the transcript. `recount` keeps the figures in step with it.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass

from django.conf import settings
from django.db import transaction

from audio import job_kinds
from audio.dsp.events import Span, find_events, merge, subtract
from audio.models import Recording, Transcript, WordCount, locked
from audio.stories.catalogue import get_story
from audio.words.lexicon import LANGUAGES
from audio.words.transcript import Word, outside
from screening.basics import languages
from screening.children import screenings
from screening.children.screenings import Cause
from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict, Refused
from screening.jobs.services import enqueue
from screening.storage import files


@dataclass(frozen=True)
class Correction:
    """What was said at one place. `was` is blank for a missed word, and `now` for an extra one."""

    start: float
    end: float
    was: str
    now: str


def why_none_is_made(recording: Recording) -> str:
    if not settings.TRANSCRIBE:
        return "Transcription is turned off on this site."
    if recording.language not in LANGUAGES:
        names = " and ".join(map(languages.english_name, LANGUAGES))
        return f"Only retells in {names} are transcribed."
    return "" if recording.usable else "A recording that cannot be used is not transcribed."


def untranscribed(recording: Recording) -> list[Span]:
    """The child's speech that the transcriber has not been given, such as a restored turn."""
    latest = recording.transcript
    return subtract(recording.child_speech, latest.heard if latest else [])


def request(recording: Recording) -> None:
    """Queue whatever is left to transcribe. The caller holds the screening's lock."""
    if recording.original and not why_none_is_made(recording) and untranscribed(recording):
        _set_status(recording, "The words are being transcribed, and will appear by themselves.")
        enqueue(
            job_kinds.Transcribe(recording=recording.pk), clinic_id=recording.screening.clinic_id
        )


@transaction.atomic
def request_late(*, actor: Actor, recording: Recording) -> None:
    """For a recording that came when there was no transcription."""
    actor.require(Permission.REVIEW)
    screenings.audit(actor, screenings.lock(recording.screening), "transcript.requested")
    recording.refresh_from_db()
    request(recording)


def transcribe(*, actor: Actor, recording: Recording, on_progress: Callable[[float], None]) -> None:
    """Raises StorageFailing or TranscriberUnavailable, which are no fault of the recording's."""
    from audio.dsp.analysis import read_samples
    from audio.words import transcriber

    spans = untranscribed(recording)
    if not spans or not recording.original or why_none_is_made(recording):
        _set_status(recording, "")
        return
    with files.local_copy(recording.original.name) as file:
        samples = read_samples(file)
    found = transcriber.transcribe(samples, spans, recording.language, on_progress)
    with locked(recording) as current:
        # Meanwhile its sound may have been deleted, or another worker may have done the same.
        if current is None or not current.original:
            return
        _set_status(current, "")
        latest = current.transcript or Transcript(transcriber=found.transcriber)
        if not (new := subtract(spans, latest.heard)):
            return
        # A restored cough does not make a child hard to transcribe, nor a clear word easy.
        is_most = _seconds(new) > _seconds(latest.heard)
        _add_version(
            actor,
            current,
            latest,
            words=[*latest.timed_words, *outside(found.words, latest.heard)],
            heard=merge([*latest.heard, *new]),
            hard=found.hard_to_transcribe if is_most else latest.hard_to_transcribe,
        )
        screenings.revise(current.screening, Cause.TRANSCRIBED)


def record_fault(recording: Recording, fault: str) -> None:
    _set_status(recording, f"The words could not be transcribed. {fault}")


@transaction.atomic
def correct(
    *,
    actor: Actor,
    recording: Recording,
    corrections: Sequence[Correction],
    all_right: bool = False,
) -> None:
    """Corrections name their words, so two clinicians conflict only over the same word.

    `all_right` vouches for the whole of a transcript that the transcriber was unsure of.
    """
    actor.require(Permission.REVIEW)
    screening = screenings.lock(recording.screening)
    recording.refresh_from_db()
    if (latest := recording.transcript) is None:
        raise Refused("This recording has no transcript to correct.")
    words = latest.timed_words
    for correction in corrections:
        words = _corrected(words, correction, recording.duration or 0)
    hard = latest.hard_to_transcribe and not all_right
    if words != latest.timed_words or hard != latest.hard_to_transcribe:
        _add_version(actor, recording, latest, words=words, heard=latest.heard, hard=hard)
        screenings.revise(screening, Cause.CLINICIAN)


def recount(recording: Recording) -> None:
    """Call this, under the screening's lock, whenever the words or the exclusions change."""
    from audio.words import index, measures, story  # their dictionaries are slow to load

    if (latest := recording.transcript) is None:
        return
    told = get_story(recording.story, recording.language)
    words = latest.child_words
    # Speech whose words are still to come would make the child look slow.
    events = find_events(recording.speech, [*recording.excluded, *untranscribed(recording)])
    values = measures.language_measures(words, events, recording.language, told)
    doubt = ""
    if latest.hard_to_transcribe:
        doubt = WordCount.Doubt.HARD
    elif story.is_recited(words, told):
        doubt = WordCount.Doubt.RECITED
    elif recording.mostly_other_voices or recording.voices_in_doubt:
        doubt = WordCount.Doubt.OTHER_VOICES
    version = f"{recording.story} {recording.story_version}"
    comparable = not doubt and recording.is_whole and index.has_parts(values)
    if comparable and not WordCount.objects.filter(recording=recording, comparable=True).exists():
        enqueue(job_kinds.CompareWaiting(), clinic_id=recording.screening.clinic_id)
    WordCount.objects.update_or_create(
        recording=recording,
        defaults={
            "clinic_id": recording.screening.clinic_id,
            "transcript_version": latest.version,
            "transcriber": latest.transcriber,
            "values": {} if latest.hard_to_transcribe else values,
            "suggested_events": [] if doubt else story.suggested_events(words, told),
            "doubt": doubt,
            "group": f"{version} {recording.language} {latest.transcriber}",
            "comparable": comparable,
        },
    )


def _corrected(words: list[Word], correction: Correction, duration: float) -> list[Word]:
    """Words typed in one place share its time, so that they stay inside the child's turn."""
    start, end, typed = correction.start, correction.end, correction.now.split()
    if correction.was:
        wrong = Word(correction.was, start, end)
        if wrong not in words:
            raise Conflict(f"Someone has changed “{correction.was}” since. Look again.")
        place = words.index(wrong)
        before, after = words[:place], words[place + 1 :]
    else:
        if end > duration or outside(words, [(start, end)]) != words:
            raise Conflict("Someone has added words where you did. Look again.")
        before = [word for word in words if word.start < start]
        after = words[len(before) :]
    edges = [
        round(start + (end - start) * n / max(len(typed), 1), 3) for n in range(len(typed) + 1)
    ]
    return [*before, *map(Word, typed, edges, edges[1:]), *after]


def _add_version(
    actor: Actor,
    recording: Recording,
    latest: Transcript,
    *,
    words: list[Word],
    heard: list[Span],
    hard: bool,
) -> None:
    added = recording.transcripts.create(
        version=latest.version + 1,
        transcriber=latest.transcriber,
        words=[asdict(word) for word in sorted(words, key=lambda word: word.start)],
        heard=heard,
        hard_to_transcribe=hard,
        **actor.attribution,
    )
    recount(recording)
    recording.audit(actor, "transcript.written", version=added.version)


def _set_status(recording: Recording, status: str) -> None:
    recording.transcript_status = status[:600]
    Recording.objects.filter(pk=recording.pk).update(transcript_status=recording.transcript_status)


def _seconds(spans: list[Span]) -> float:
    return sum(end - start for start, end in spans)
