"""What an examiner hands in. Consent comes with it, as it may have waited on their device."""

from dataclasses import dataclass
from datetime import date
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db import transaction

from audio.examining import classes
from audio.models import Recording
from audio.recording import history, services
from screening.children import services as children
from screening.children.models import Child, Purpose, Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.repeats import file_digest
from screening.errors import Refused
from screening.outreach.inviting import invitations
from screening.outreach.models import ErrorMark


@dataclass(frozen=True)
class Sitting:
    """An examiner's time with one pupil, whose family agreed to it on paper."""

    child: Child
    day: date
    language: str
    training: bool  # the family agreed to that too


def add_recording(
    *, actor: Actor, sitting: Sitting, file: File, upload_id: UUID, **details: Any
) -> Recording:
    """Sent again, on whatever day, it returns the same row."""
    actor.require(Permission.INVITE)
    theirs = Recording.objects.filter(screening__child=sitting.child, screening__in_error=False)
    if earlier := theirs.filter(upload_id=upload_id, sha256=file_digest(file)).first():
        return earlier
    return services.add_recording(
        actor=actor,
        screening=_screening_for(actor, sitting),
        file=file,
        upload_id=upload_id,
        language=sitting.language,
        **details,
    )


@transaction.atomic
def finish_without_retell(*, actor: Actor, sitting: Sitting, why: str) -> None:
    actor.require(Permission.INVITE)
    services.finish_without_retell(actor=actor, screening=_screening_for(actor, sitting), why=why)


@transaction.atomic
def _screening_for(actor: Actor, sitting: Sitting) -> Screening:
    child = sitting.child
    child.lock()
    # A paper form may be older than a withdrawal, so it never undoes one.
    if obstacle := classes.obstacle(child, sitting.day):
        raise Refused(obstacle)
    training = sitting.training and not _has_lately_refused_training(child, sitting.day)
    screening = invitations.examine(actor=actor, child=child, on=sitting.day, training=training)
    if training != child.consents_to(Purpose.TRAINING):
        children.record_consent(actor=actor, child=child, purpose=Purpose.TRAINING, given=training)
    if screening.is_open and history.answers(screening.pk)["language"] != sitting.language:
        services.save_history(actor=actor, screening=screening, language=sitting.language)
    return screening


def _has_lately_refused_training(child: Child, day: date) -> bool:
    """So lately that the paper's yes may be older. A no that an error mark wrote is not theirs."""
    latest = child.latest_consent(Purpose.TRAINING)
    if latest is None or latest.given or latest.created_at.date() <= day - classes.ROUND:
        return False
    marks = ErrorMark.objects.filter(screening__child=child)
    return not any(latest.pk in mark.consents for mark in marks)
