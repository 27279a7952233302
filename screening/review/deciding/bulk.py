"""One action on many cases. Each is its own transaction, so a refusal holds up no other."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Protocol

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from screening.children import screenings
from screening.children.selection import EVERYONE, Selection
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.models import Clinic, Membership
from screening.errors import Conflict, Refused
from screening.instruments import Result
from screening.jobs import kinds
from screening.jobs.isolation import for_each
from screening.jobs.models import Job
from screening.jobs.services import enqueue
from screening.review.deciding import cases, worklists
from screening.review.models import Case, Decision, SecondLook
from screening.review.reporting import own_words
from screening.review.second_looks import following, sending

CASES_PER_JOB = 50
CLEAR_REPEAT = "The repeat screen raised no flag."
CHANGED = "It changed while you had the page open."

Seen = Iterable[tuple[Case, int]]  # each case, and the version of it that the clinician saw


class Service(Protocol):
    def __call__(self, *, actor: Actor, case: Case, version: int) -> None: ...


@dataclass
class Done:
    cases: list[Case] = field(default_factory=list)
    left: list[tuple[Case, str]] = field(default_factory=list)  # with the reason for each


def each(service: Service, *, actor: Actor, seen: Seen) -> Done:
    actor.require(Permission.REVIEW)
    done = Done()
    for case, version in seen:
        try:
            service(actor=actor, case=case, version=version)
            done.cases.append(case)
        except Refused as refusal:
            done.left.append((case, CHANGED if isinstance(refusal, Conflict) else str(refusal)))
    return done


def close(*, actor: Actor, seen: Seen, reason: str) -> Done:
    """Clear repeats, and screens that were measured and raised no flag."""
    return each(partial(close_one, reason=reason), actor=actor, seen=seen)


@transaction.atomic
def close_one(*, actor: Actor, case: Case, version: int, reason: str) -> None:
    """No contact is needed: these families have read that they will hear if more is."""
    actor.require(Permission.REVIEW)
    cases.lock(case, version)
    if why_not := obstacle_to_closing(case, actor.clinic):
        raise Refused(why_not)
    cases.decide(
        actor=actor, case=case, version=version, kind=Decision.Kind.NO_ACTION, reason=reason
    )
    case.status, case.closed_at = Case.Status.CLOSED, timezone.now()
    case.save()
    screenings.audit(actor, case.screening, Audited.CASE_CLOSED, in_bulk=True)


def obstacle_to_closing(case: Case, clinic: Clinic) -> str:
    if case.status != Case.Status.OPEN:
        return "It has had a decision already."
    if case.screening.revision != case.report.revision:
        return "A newer report is being prepared."
    if case.reopened_for == Case.Reopened.CLEAR:
        now = following.standing(case.second_look, clinic.today())
        if now.outcome != SecondLook.Outcome.CLEAR or now.repeat is None:
            return "The repeat has changed."
        if any(map(own_words.were_added, (case.screening, now.repeat))):
            return "The parent added their own words. Read both reports, and decide on the first."
        return ""
    if case.reopened_for or case.result is not Result.MEASURED:
        return "It needs a decision of its own."
    return ""


@dataclass(frozen=True)
class Action:
    """Something that can be done to a whole list."""

    key: str
    rows: Callable[[], QuerySet[Case]]
    service: Service
    job: type[kinds.ActOnAll] = kinds.ActOnAll  # whose handler calls `act_on_some`
    doubt: Callable[[Case], str] = lambda case: ""


def caution(case: Case, doubt: str) -> str:
    """What a clinician must have seen, so that the case is only ever ticked by hand."""
    words = "The parent added their own words." if own_words.were_added(case.screening) else ""
    return f"{words} {doubt}".strip()


SECOND_LOOK = Action("second_look", sending.candidates, sending.send)
CLOSE_CLEAR = Action(
    "close_clear", worklists.clear_repeats, partial(close_one, reason=CLEAR_REPEAT)
)
ACTIONS = {action.key: action for action in (SECOND_LOOK, CLOSE_CLEAR)}


@transaction.atomic
def act_on_all(
    *,
    actor: Actor,
    action: Action,
    as_of: datetime,
    owner: int | None = None,
    among: Selection = EVERYONE,
) -> None:
    """There may be thousands, so jobs do it. A case that is newer than `as_of` is left alone."""
    actor.require(Permission.REVIEW)
    actor.audit(f"cases.{action.key}_for_all")
    asked = action.job(
        action=action.key,
        member=Membership.objects.get(user=actor.user).pk,
        as_of=as_of.isoformat(),
        owner=owner,
        among=among.within(actor),
    )
    enqueue(asked, clinic_id=actor.clinic.pk)


def act_on_some(job: Job, asked: kinds.ActOnAll, action: Action) -> None:
    """In the name of whoever asked, for as long as they may."""
    members = Membership.objects.filter(is_active=True, user__is_active=True)
    member = members.filter(pk=asked.member).first()
    if member is None or Permission.REVIEW not in (actor := Actor.staff(member)).permissions:
        return
    with actor.in_clinic():
        rows = action.rows().filter(pk__gt=asked.after, updated_at__lte=asked.as_of)
    rows = rows.filter(worklists.among(Case, Selection(**asked.among)))
    if asked.owner:
        rows = rows.filter(owner=asked.owner)
    batch = list(rows.order_by("pk")[:CASES_PER_JOB])
    if len(batch) == CASES_PER_JOB:
        after = batch[-1].pk
        key = f"{member.pk}:{asked.as_of}:{after}"
        enqueue(replace(asked, after=after), clinic_id=job.clinic_id, key=key)
    # Nobody has seen most of these.
    batch = [case for case in batch if not caution(case, action.doubt(case))]
    for_each(batch, lambda case: each(action.service, actor=actor, seen=[(case, case.version)]))
