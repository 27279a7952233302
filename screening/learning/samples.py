"""A random sample of unflagged children, followed until each has been assessed."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from django.db import transaction
from django.db.models import F, QuerySet

from screening.clinics.actors import Actor, Permission
from screening.clinics.scoping import unscoped
from screening.errors import Conflict, Refused
from screening.instruments import Result
from screening.learning import own_children
from screening.learning.checking import populations
from screening.learning.models import Drawn, Sample
from screening.review.models import Report
from screening.trainers import Trainer, Unusable

MOST_AT_ONCE = 500
UNFLAGGED = (Result.NO_FLAG, Result.MEASURED)


@dataclass(frozen=True)
class Member:
    drawn: Drawn
    assessed: bool = False
    dropped_for: str = ""  # why the child can no longer count

    @property
    def is_waiting(self) -> bool:
        return not (self.assessed or self.dropped_for or self.drawn.status in Drawn.ENDED)


def eligible(trainer: Trainer) -> QuerySet[Report]:
    """Those with a finding too, or the sample would lack the missed children who came back."""
    return (
        populations.first_reports(trainer)
        .filter(result__in=UNFLAGGED, screening__child__in=own_children.willing())
        .exclude(screening__child__in=populations.drawn_for(trainer).values("screening__child"))
    )


def draw(*, actor: Actor, trainer: Trainer, size: int) -> Sample:
    """It cannot be undone, as drawing again until the names suit would not be random."""
    actor.require(Permission.MANAGE)
    if not 1 <= size <= MOST_AT_ONCE:
        raise Refused(f"Draw from 1 to {MOST_AT_ONCE} children at a time.")
    # Before the transaction, as it may read every report, and on SQLite parents would wait for it.
    pool = list(eligible(trainer).values_list("pk", flat=True))
    secrets.SystemRandom().shuffle(pool)
    chosen = list(islice(_that_can_count(trainer, pool), size))
    if len(chosen) < size:
        raise Refused(f"The number of children who can be drawn is {len(chosen)}.")
    return _record(actor, trainer, chosen, drawn_from=len(pool))


@transaction.atomic
def _record(actor: Actor, trainer: Trainer, chosen: list[Report], drawn_from: int) -> Sample:
    actor.clinic.lock()
    size = len(chosen)
    if eligible(trainer).filter(pk__in=[report.pk for report in chosen]).count() < size:
        raise Conflict("Some children’s records changed during the draw. Draw again.")
    sample = Sample.objects.create(
        clinic=actor.clinic,
        instrument=trainer.instrument,
        size=size,
        drawn_from=drawn_from,
        **actor.attribution,
    )
    for report in chosen:
        sample.members.create(screening=report.screening)
        actor.audit("sample.child_drawn", report.screening.child.public_id)
    actor.audit("sample.drawn", screen=trainer.instrument, size=size, drawn_from=drawn_from)
    return sample


@transaction.atomic
def update(*, actor: Actor, drawn: Drawn, status: str, version: int) -> None:
    actor.require(Permission.REVIEW)
    if status not in Drawn.Status.values:
        raise Refused("Choose what has happened.")
    as_seen = Drawn.objects.filter(pk=drawn.pk, version=version)
    if not as_seen.update(status=status, version=F("version") + 1):
        raise Conflict("Someone has just updated this child. Look again before you go on.")
    actor.audit("sample.updated", drawn.screening.child.public_id, status=status)


def members(trainer: Trainer) -> list[Member]:
    """Those who are waiting come first."""
    drawn = populations.drawn_for(trainer)
    children = drawn.values("screening__child")
    reports = populations.first_reports(trainer).filter(screening__child__in=children)
    by_child = {each.screening.child_id: each for each in populations.with_children(reports)}
    willing = set(own_children.willing().filter(pk__in=children).values_list("pk", flat=True))

    def member(row: Drawn) -> Member:
        child = row.screening.child_id
        if child not in willing:
            return Member(row, dropped_for=own_children.NO_CONSENT)
        if child not in by_child:
            return Member(row, dropped_for="The screening is being corrected, or was in error.")
        try:
            return Member(row, populations.person_in(trainer, by_child[child]).assessed)
        except Unusable as reason:
            return Member(row, dropped_for=str(reason))

    rows = drawn.select_related("sample", "screening__child").order_by("pk")
    return sorted(map(member, rows), key=lambda each: not each.is_waiting)


def _that_can_count(trainer: Trainer, pool: list[int]) -> Iterator[Report]:
    for start in range(0, len(pool), MOST_AT_ONCE):
        batch = pool[start : start + MOST_AT_ONCE]
        # These are the clinic's own. Scoped again, SQLite would try each with every screening.
        reports = populations.with_children(unscoped(Report)).in_bulk(batch)
        for report in filter(None, map(reports.get, batch)):
            try:
                populations.person_in(trainer, report)
            except Unusable:
                continue
            yield report
