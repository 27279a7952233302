"""What puts a case in the queue, or brings it back. The caller holds the screening's lock."""

from datetime import datetime

from django.utils.text import Truncator

from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.clinics.audit_actions import Audited
from screening.errors import Refused
from screening.instruments import Band, Reason, Result
from screening.review import dates
from screening.review.deciding import owners
from screening.review.models import SUMMARY_LENGTH, Case, Report, SecondLook
from screening.review.reporting import changes

_BAND_STEP = 2  # more than any evidence can make up


def follow(*, actor: Actor, report: Report, since: datetime) -> None:
    """Open the case, or point it at a newer report. A report may reopen it, and never closes it."""
    screening, result = report.screening, Result(report.result)
    if screening.in_error or screening.reports.filter(revision__gt=report.revision).exists():
        return
    case = Case.objects.filter(screening=screening).first()
    if case is None:
        if result is not Result.NO_FLAG:
            put_in_queue(actor, Case(clinic=actor.clinic, screening=screening), report, since)
        return
    before, dropped = _priority(case), _dropped_flags(screening)
    decision = case.latest_decision
    is_news = decision is not None and changes.says_more(report, decision.report)
    # News also takes a case off the list of clear repeats, where it is open already.
    if is_news and (SecondLook.end(case) or case.status != Case.Status.OPEN):
        if case.status == Case.Status.CLOSED:
            case.urgency = result.rank
        _point_at(case, report, dropped)
        reopen(actor, case, Case.Reopened.REPORT, since)
    if result.rank > case.urgency:
        # A flag keeps its place when it is dropped. A fault that has been mended does not.
        case.urgency = max(case.urgency, min([result.rank, *(f.result.rank for f in dropped)]))
    if case.status == Case.Status.OPEN:
        case.urgency = min(case.urgency, result.rank)
    _point_at(case, report, dropped)
    if case.status == Case.Status.OPEN and _priority(case) < before:
        case.due_on = min(case.due_on, dates.due(actor.clinic, case, since))
    case.save_new_version()


def put_in_queue(actor: Actor, case: Case, report: Report, since: datetime | None = None) -> None:
    case.urgency = Result(report.result).rank
    _point_at(case, report, [])
    case.owner = owners.choose(actor.clinic, case, case.owner)
    case.due_on = dates.due(actor.clinic, case, since)
    case.save()
    screenings.audit(actor, case.screening, Audited.CASE_OPENED)


def reopen(actor: Actor, case: Case, why: Case.Reopened, since: datetime | None = None) -> None:
    """The decision no longer settles the case, so a clinician must make another."""
    due_on = dates.due(actor.clinic, case, since)
    # A family that is still waiting to be told does not wait longer for this.
    case.due_on = due_on if case.closed_at else min(case.due_on, due_on)
    case.status, case.closed_at, case.reopened_for = Case.Status.OPEN, None, why
    case.owner = owners.choose(actor.clinic, case, case.owner)
    case.save_new_version()
    screenings.audit(actor, case.screening, Audited.CASE_REOPENED, why=why.value)


def refuse_if_in_error(screening: Screening) -> None:
    if screening.in_error:
        raise Refused("This form is marked as entered in error. Undo that on the child’s page.")


def _dropped_flags(screening: Screening) -> list[Reason]:
    return changes.dropped_flags(screening.reports.order_by("revision"))


def _priority(case: Case) -> tuple[int, int]:
    return case.urgency, Band.rank_of(case.band)


def _point_at(case: Case, report: Report, dropped: list[Reason]) -> None:
    """Copy what lists show and sort by. The case's urgency must be up to date."""
    reasons = report.assessment.reasons
    standing = [each for each in reasons + dropped if each.result.rank >= case.urgency]
    case.report, case.instrument = report, report.screening.instrument
    case.band = Band.of(standing) or ""
    bands_up = Band.rank_of(None) - Band.rank_of(case.band)
    leading = min(standing, key=lambda each: each.precedence, default=None)
    case.strength = bands_up * _BAND_STEP + (leading.strength if leading else 0)
    case.score = report.score
    words = (reasons[0].brief or reasons[0].text) if reasons else ""
    case.summary = Truncator(words).chars(SUMMARY_LENGTH)
