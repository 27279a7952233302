"""A recording is deleted on its day whatever happens, so its case is pressed well before."""

from collections.abc import Mapping
from datetime import date, timedelta

from django.db import transaction

from screening.children import screenings
from screening.clinics.actors import Actor
from screening.clinics.audit_actions import Audited
from screening.clinics.models import Clinic
from screening.jobs.isolation import for_each
from screening.review.models import Case

LONGEST_WARNING_DAYS = 30


def warning(clinic: Clinic) -> timedelta:
    """How long before the deletion. A clinic that keeps recordings briefly gets half that time."""
    return timedelta(days=min(LONGEST_WARNING_DAYS, clinic.keep_recordings_days / 2))


def follow(*, actor: Actor, last_days: Mapping[int, date]) -> None:
    """`last_days` gives, by screening, the day of each deletion that is within the warning.

    An open case that is not in it has no such deadline, or has none any more.
    """
    waiting = Case.objects.filter(status=Case.Status.OPEN).select_related("screening")
    listed = {*waiting.filter(listen_by__isnull=False), *waiting.filter(screening__in=last_days)}
    for_each(
        [case for case in listed if case.listen_by != last_days.get(case.screening_id)],
        lambda case: _set(actor, case, last_days.get(case.screening_id)),
    )


@transaction.atomic
def _set(actor: Actor, case: Case, listen_by: date | None) -> None:
    screenings.lock(case.screening)
    case.refresh_from_db()
    case.listen_by = listen_by
    if listen_by:
        case.due_on = min(case.due_on, actor.clinic.today())
        screenings.audit(actor, case.screening, Audited.CASE_ESCALATED)
    case.save_new_version()
