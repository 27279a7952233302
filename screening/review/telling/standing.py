"""Where a family stands. It says no more than they have been told, or have been promised."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from enum import StrEnum

from screening.children.models import Screening
from screening.clinics import audit_trail
from screening.clinics.audit_actions import Audited
from screening.clinics.models import AuditEvent, Clinic
from screening.instruments import Result
from screening.review.deciding import cases
from screening.review.models import UNFINISHED, Case, Contact, Decision
from screening.review.referring import diagnoses
from screening.review.telling import releases, unopened

# After a case has closed, the first of these starts a new wait.
STARTS_A_WAIT = (Audited.CASE_REOPENED, Audited.CASE_DECIDED, Audited.CASE_TO_TELL_AGAIN)


class State(StrEnum):
    WAITING = "waiting"  # for a decision or to be told of it, which must look the same
    OVERDUE = "overdue"
    LETTER = "letter"
    TOLD = "told"
    UNREACHED = "unreached"
    NOTHING_MORE = "nothing_more"
    OVERTAKEN = "overtaken"  # by a later screen or a full assessment


@dataclass(frozen=True)
class Standing:
    state: State
    day: date | None = None  # by which they will hear, or on which the letter was released
    is_again: bool = False  # They had heard once, and the case has come back since.
    only_if_needed: bool = False  # A clear repeat is closed with no call.

    @property
    def has_heard(self) -> bool:
        return self.state not in (State.WAITING, State.OVERDUE, State.UNREACHED)


def of(screening: Screening) -> Standing | None:
    """None if there is no case, and nothing has happened since the screen."""
    case = Case.objects.filter(screening=screening).first()
    if case is None:
        ended = screening.submitted_at
        return Standing(State.OVERTAKEN) if ended and is_overtaken(screening, ended) else None
    if case.closed_at and is_overtaken(screening, case.closed_at):
        return Standing(State.OVERTAKEN)
    release = releases.current(case)
    if release and release.stands and (release.opened_at or unopened.is_awaited(release)):
        return Standing(State.LETTER, release.created_at.astimezone(case.clinic.zone).date())
    if case.closed_at:
        return Standing(_how_it_closed(case))
    # Not the case's due date: staff can put that off, and it would give the band away.
    since, urgent = _waiting_since(case), case.report.result_for_family is Result.URGENT
    return replace(
        _waiting(case.clinic, since, urgent),
        is_again=since != case.opened_at,
        only_if_needed=case.reopened_for == Case.Reopened.CLEAR,
    )


def promised_day(screening: Screening) -> date | None:
    """By which the family's page says that they will hear, if they have one and are waiting."""
    now = of(screening)
    return now.day if now and not now.has_heard and screening.links.exists() else None


def of_anyone(screening: Screening) -> Standing:
    """For a browser that may learn nothing, so it is the same whatever was found."""
    return _waiting(screening.clinic, screening.submitted_at or screening.updated_at, urgent=False)


def is_overtaken(screening: Screening, since: datetime) -> bool:
    """It must not depend on what the later screen or the assessment found."""
    child = screening.child
    later = child.screenings.filter(submitted_at__gt=since, in_error=False).exclude(instrument="")
    return later.exclude(pk=screening.pk).exists() or any(
        finding.created_at > since and finding.assessed_on >= (screening.screened_on or date.min)
        for finding in diagnoses.standing(child)
    )


def _waiting(clinic: Clinic, since: datetime, urgent: bool) -> Standing:
    days = clinic.urgent_due_days if urgent else clinic.review_due_days
    day = since.astimezone(clinic.zone).date() + timedelta(days=days)
    return Standing(State.OVERDUE if day < clinic.today() else State.WAITING, day)


def _waiting_since(case: Case) -> datetime:
    events = AuditEvent.objects.filter(
        child_id__in=audit_trail.ids_of(case.screening.child.public_id),
        action__in=[Audited.CASE_CLOSED, Audited.CASE_SETTLED_WITH_REPEAT, *STARTS_A_WAIT],
        detail__screening=str(case.screening.public_id),
    )
    since: datetime | None = case.opened_at
    for action, at in events.order_by("pk").values_list("action", "created_at"):
        since = (since or at) if action in STARTS_A_WAIT else None
    return since or case.updated_at


def _how_it_closed(case: Case) -> State:
    decision = case.latest_decision
    assert decision
    if hasattr(decision, "second_look") and decision.second_look.repeat_id:
        return State.OVERTAKEN  # The decision on its repeat settled it.
    closing = case.contacts.filter(
        outcome__in=cases.CLOSING_OUTCOMES, created_at__gte=decision.created_at
    )
    last = closing.order_by("pk").last()
    if last and last.outcome == Contact.Outcome.UNREACHABLE:
        return State.UNREACHED
    # A referral from an earlier decision may still be under way.
    if decision.kind == Decision.Kind.NO_ACTION and not case.referrals.filter(UNFINISHED).exists():
        return State.NOTHING_MORE
    return State.TOLD
