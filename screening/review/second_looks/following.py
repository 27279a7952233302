"""What comes of a second look. It is worked out afresh from the child's record each time."""

from dataclasses import dataclass
from datetime import date

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from screening.basics import ages
from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.clinics.audit_actions import Audited
from screening.clinics.scoping import unscoped
from screening.instruments import Result
from screening.jobs import kinds
from screening.jobs.isolation import for_each
from screening.jobs.services import enqueue
from screening.review.deciding import opening, rescreens
from screening.review.models import Case, Report, SecondLook

Outcome = SecondLook.Outcome
REOPENS_FOR = {
    Outcome.CLEAR: Case.Reopened.CLEAR,
    Outcome.FLAGGED: Case.Reopened.REPEAT,
    Outcome.UNSCORED: Case.Reopened.REPEAT,
    Outcome.NO_ANSWER: Case.Reopened.RESCREEN,
    Outcome.WITHDREW: Case.Reopened.WITHDREW,
    Outcome.TOO_OLD: Case.Reopened.TOO_OLD,
}


@dataclass(frozen=True)
class Standing:
    outcome: Outcome | None = None
    repeat: Screening | None = None


def of_child(child_id: int) -> QuerySet[SecondLook]:
    """The child is the clinic's own, and a scope would have SQLite read every second look."""
    looks = unscoped(SecondLook).filter(case__screening__child=child_id)
    return looks.exclude(case__status=Case.Status.IN_ERROR)


def follow_soon(screening: Screening) -> None:
    """By a job, as the caller holds this screening's lock and must not wait for an older one's."""
    for look in of_child(screening.child_id).filter(ended_at=None):
        enqueue(kinds.FollowSecondLook(look=look.pk), clinic_id=screening.clinic_id)


def follow_all(*, actor: Actor) -> None:
    looks = SecondLook.objects.filter(Q(ended_at=None) | Q(repeat__in_error=True))
    for_each(looks.select_related("case__screening"), lambda look: follow(actor=actor, look=look))


@transaction.atomic
def follow(*, actor: Actor, look: SecondLook) -> None:
    first = screenings.lock(look.case.screening)
    look = SecondLook.objects.select_related("case", "repeat").get(pk=look.pk)
    if first.in_error:
        return
    if look.ended_at:
        _take_back_if_in_error(actor, look)
        return
    now = standing(look, actor.clinic.today())
    if now.outcome is None:
        return
    if (look.outcome, look.repeat) != (now.outcome, now.repeat):
        _bring_back(actor, look, now)
    elif _was_decided_on_the_repeat(look):
        _settle(actor, look)


def standing(look: SecondLook, today: date) -> Standing:
    first = look.case.screening
    others = list(Report.assessed(first.child.screenings.exclude(pk=first.pk)).order_by("-pk"))
    # The child had no other case when the look began, so any is news, however early it came.
    if with_cases := [each for each in others if hasattr(each, "case")]:
        repeat = min(with_cases, key=lambda each: each.case.urgency)
        flagged = repeat.case.result.is_flag
        return Standing(Outcome.FLAGGED if flagged else Outcome.UNSCORED, repeat)
    is_late = today >= look.answer_by
    if any(each.reported != each.revision for each in others):
        return Standing(Outcome.NO_ANSWER if is_late and not look.outcome else None)
    for each in others:
        if each.result == Result.NO_FLAG and counts_as_repeat(each, look):
            return Standing(Outcome.CLEAR, each)
    if first.child.has_withdrawn:
        return Standing(Outcome.WITHDREW)
    if _has_outgrown_it(first, max(today, look.repeat_on)):
        return Standing(Outcome.TOO_OLD)
    # A case that has come back stays back, though its cause may have gone.
    return Standing(Outcome.NO_ANSWER if is_late or look.outcome else None)


def counts_as_repeat(screening: Screening, look: SecondLook) -> bool:
    return (
        screening.status == Screening.Status.SUBMITTED
        and screening.instrument == look.case.instrument
        and screening.screened_on is not None
        and screening.screened_on >= look.repeat_on - rescreens.EARLY
    )


def _has_outgrown_it(first: Screening, day: date) -> bool:
    """A repeat that was begun in time can still be finished."""
    begun = first.child.screenings.filter(
        status=Screening.Status.STARTED, instrument=first.instrument
    )
    age = ages.age_in_months(first.child.date_of_birth, day)
    return not (first.screen and age in first.screen.ages) and not begun.exists()


def _bring_back(actor: Actor, look: SecondLook, now: Standing) -> None:
    assert now.outcome
    look.outcome, look.repeat = now.outcome, now.repeat
    look.save()
    opening.reopen(actor, look.case, REOPENS_FOR[now.outcome])


def _was_decided_on_the_repeat(look: SecondLook) -> bool:
    """Since this case came back. An older decision, as after a merge, did not know of it."""
    case = look.case
    later = unscoped(Case).filter(
        screening=look.repeat_id, decisions__created_at__gt=case.updated_at
    )
    return case.reopened_for == Case.Reopened.REPEAT and later.exists()


def _settle(actor: Actor, look: SecondLook) -> None:
    """One decision does for both screens. The repeat's case sees to telling the family."""
    case = look.case
    SecondLook.end(case)
    case.status, case.closed_at, case.reopened_for = Case.Status.CLOSED, timezone.now(), ""
    case.save_new_version()
    screenings.audit(actor, case.screening, Audited.CASE_SETTLED_WITH_REPEAT)


def _take_back_if_in_error(actor: Actor, look: SecondLook) -> None:
    """The case was settled on a form that was not this child's."""
    if look.repeat and look.repeat.in_error:
        _bring_back(actor, look, Standing(Outcome.NO_ANSWER))
