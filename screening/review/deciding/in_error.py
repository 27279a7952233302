"""The case of a screening that was entered in error. The caller holds the screening's lock."""

from datetime import datetime

from django.utils import timezone

from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.errors import Refused
from screening.review.deciding import opening, owners
from screening.review.models import UNFINISHED, Case
from screening.review.reporting import reports


def set_aside(*, actor: Actor, screening: Screening) -> tuple[str, datetime | None]:
    """Returns the status and closing time that `bring_back` needs."""
    case = Case.objects.filter(screening=screening).first()
    if case is None:
        return "", None
    if Permission.REVIEW not in actor.permissions and case.decisions.exists():
        raise Refused("Only a clinician can do this now.")
    if case.referrals.filter(UNFINISHED).exists():
        raise Refused("A referral rests on this form. Cancel it first, and tell the service.")
    before = case.status, case.closed_at
    _move(case, Case.Status.IN_ERROR, timezone.now())
    return before


def bring_back(
    *, actor: Actor, screening: Screening, status: str, closed_at: datetime | None
) -> None:
    case = Case.objects.filter(screening=screening).first()
    if case:
        case.owner = owners.choose(actor.clinic, case, case.owner)
        _move(case, status, closed_at)
    report = reports.current(screening)
    if report and (case is None or case.report != report):
        # It was written while the screening was set aside.
        opening.follow(actor=actor, report=report, since=report.created_at)


def _move(case: Case, status: str, closed_at: datetime | None) -> None:
    case.status, case.closed_at = status, closed_at
    case.save_new_version()
