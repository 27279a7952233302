"""What a family gives: the history, recordings, or word that there will be none.

A recording goes from `add_recording` here to the worker in measuring.py, which asks for a report.
assessment.py gives that report its reasons and measures, and report.py presents it.
"""

from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from audio import job_kinds
from audio.dsp.events import Spans, merge
from audio.dsp.problems import MAX_BYTES, Problem
from audio.models import History, NoRetell, Recording
from audio.recording import history, problems
from audio.stories.catalogue import Story, get_story, story_for, story_keys
from screening.children import givers, screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.repeats import file_digest
from screening.errors import Refused
from screening.jobs.services import enqueue
from screening.storage import files

KEY = "retell"
MAX_RECORDINGS = 20


def retell_language(screening: Screening) -> str:
    chosen = history.answers(screening.pk)["language"]
    return chosen or screening.child.home_language or screening.language


def story_of(screening: Screening) -> Story:
    """In the retell's language, or else in one that the parent can tell it from."""
    story = story_for(screening.age_months or 0, retell_language(screening))
    return get_story(story.key, screening.language) if story.is_fallback else story


@transaction.atomic
def save_history(*, actor: Actor, screening: Screening, **answers: str) -> None:
    """Save any of the answers, each named by its question's code."""
    actor.require(Permission.ANSWER)
    screenings.lock_started(screening)
    _require_retell(screening)
    offered = {question.code: dict(question.choices) for question in history.QUESTIONS}
    for code, answer in answers.items():
        if answer not in offered.get(code, ()):
            raise Refused(f"That is not one of the answers to “{code}”.")
    History.objects.update_or_create(screening=screening, defaults=answers)
    givers.note(screening, actor.browser, *(f"{KEY}.{code}" for code in answers))
    screenings.audit(actor, screening, "retell.history_saved")
    if screening.revision and screening.recordings.exists():
        screenings.revise(screening, screenings.Cause.CORRECTION)


def add_recording(
    *,
    actor: Actor,
    screening: Screening,
    file: File,
    upload_id: UUID,
    talking: Spans = (),
    browser_settings: dict[str, Any] | None = None,
    story: str = "",
    language: str = "",
) -> Recording:
    """Store a recording and queue its measuring. Sent again, it returns the same row.

    `talking` is the adult's turns. Raises StorageFailing, after which the same call may work.
    The file is written before the transaction, so that a slow store holds up nobody else.
    """
    actor.require(Permission.ANSWER)
    if file.size > MAX_BYTES:
        raise Refused(problems.advice(Problem.TOO_LARGE))
    if story and story not in story_keys():
        raise Refused(f"There is no such story. Choose from {', '.join(story_keys())}.")
    upload = {"upload_id": upload_id, "sha256": file_digest(file)}
    if earlier := _already_stored(screening, upload):
        return earlier
    told = get_story(story, screening.language) if story else story_of(screening)
    stored = files.store(file, folder="recordings", clinic_id=screening.clinic_id)
    with stored, transaction.atomic():
        if earlier := _already_stored(screening, upload):
            return earlier
        spans = [list(span) for span in merge(talking)]
        recording = Recording.objects.create(
            screening=screening,
            original=stored.claim(),
            story=told.key,
            story_version=told.version,
            language=language or retell_language(screening),
            browser_settings=browser_settings or {},
            parent_talking=spans,
            excluded=spans,
            **upload,
            **actor.attribution,
        )
        givers.note(screening, actor.browser, str(recording.public_id))
        recording.audit(actor, "recording.added")
        enqueue(job_kinds.Measure(recording=recording.pk), clinic_id=screening.clinic_id)
    return recording


@transaction.atomic
def finish_without_retell(*, actor: Actor, screening: Screening, why: str, note: str = "") -> None:
    actor.require(Permission.ANSWER)
    if NoRetell.objects.filter(screening=screenings.lock(screening)).exists():
        return
    screenings.lock_started(screening)
    _require_retell(screening)
    NoRetell.objects.create(
        screening=screening, why=NoRetell.Why(why), note=note, **actor.attribution
    )
    givers.note(screening, actor.browser)
    screenings.audit(actor, screening, "retell.not_given")
    screenings.submit(actor=actor, screening=screening)


@transaction.atomic
def _already_stored(screening: Screening, upload: dict[str, Any]) -> Recording | None:
    """The upload's row, or None if it is new and welcome."""
    if earlier := screenings.lock(screening).recordings.filter(**upload).first():
        return earlier
    # An earlier take may have finished the screening while this one was being recorded.
    if screening.status != Screening.Status.SUBMITTED:
        screenings.lock_started(screening)
    _require_retell(screening)
    if not screening.is_past_opening_questions:
        raise Refused("The questions about lost skills and worry have not been answered.")
    if screening.recordings.count() >= MAX_RECORDINGS:
        raise Refused(_("We cannot take any more recordings. Please call the clinic."))
    return None


def _require_retell(screening: Screening) -> None:
    if screening.instrument != KEY:
        raise Refused("This screening is not a story retell.")
