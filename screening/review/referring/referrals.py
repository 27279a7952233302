"""Each referral is followed to an outcome, and comes back when there is no news."""

from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.formats import date_format

from screening.children import screenings
from screening.clinics.actors import Actor, Permission
from screening.clinics.models import User
from screening.errors import Conflict, Refused
from screening.instruments import Result
from screening.review import dates
from screening.review.deciding import opening, owners
from screening.review.models import (
    UNFINISHED,
    Case,
    Decision,
    Referral,
    ReferralStatus,
    ReferralUpdate,
)
from screening.review.referring import directory
from screening.webhooks import events

# Days without news before a referral has stalled. A booking counts from the appointment.
PATIENCE_DAYS = {
    ReferralStatus.TO_SEND: 7,
    ReferralStatus.SENT: 28,
    ReferralStatus.ACCEPTED: 90,
    ReferralStatus.BOOKED: 14,
    ReferralStatus.MISSED: 7,
}


def make(
    *, actor: Actor, decision: Decision, services: Sequence[str], providers: Mapping[str, str]
) -> None:
    """Part of `cases.decide`. A service that the case is already waiting for is not asked twice."""
    case, days = decision.case, PATIENCE_DAYS[ReferralStatus.TO_SEND]
    if case.result is Result.URGENT:
        days = min(days, actor.clinic.urgent_due_days)
    for service in services:
        if earlier := case.referrals.filter(UNFINISHED, service=service).first():
            if providers.get(service, earlier.provider) != earlier.provider:
                raise Refused(
                    f"A referral for {earlier.get_service_display().lower()} is already under way. "
                    "Change whom it goes to on the referral itself."
                )
        else:
            referral = Referral(
                clinic=actor.clinic,
                case=case,
                decision=decision,
                service=service,
                owner=case.owner,
                due_on=actor.clinic.today() + timedelta(days=days),
            )
            directory.address(referral, providers.get(service))
            referral.save()
            _record(actor, referral, "referral.made")


@transaction.atomic
def update(
    *,
    actor: Actor,
    referral: Referral,
    version: int,
    status: str,
    note: str = "",
    provider: str | None = None,
    appointment_on: date | None = None,
    owner: User | None = None,
    due_on: date | None = None,
) -> None:
    """Record news, a chase or an outcome. What is None stays, but for `due_on`: a new status,
    appointment or note restarts the wait. An outcome entered in error can be taken back.
    """
    actor.require(Permission.FOLLOW)
    opening.refuse_if_in_error(screenings.lock(referral.case.screening))
    referral.refresh_from_db(from_queryset=Referral.objects.select_related("case"))
    if referral.version != version:
        raise Conflict("This referral changed while you had it open. Look again before you go on.")
    if status not in ReferralStatus.values:
        raise Refused("Choose the referral’s status.")
    status = ReferralStatus(status)
    appointment_on = appointment_on or referral.appointment_on
    _check(actor, referral, status, appointment_on, note)
    if owner:
        owners.check(owner, referral.case, Permission.FOLLOW)
    is_news = bool(note) or (status, appointment_on) != (referral.status, referral.appointment_on)
    if due_on:
        if due_on != referral.due_on:
            dates.check_ahead(due_on, actor.clinic, "The date to chase")
        referral.due_on = due_on
    elif is_news and not status.is_outcome:
        start = actor.clinic.today()
        if status is ReferralStatus.BOOKED and appointment_on:
            start = max(start, appointment_on)
        referral.due_on = start + timedelta(days=PATIENCE_DAYS[status])
    ends_now = status.is_outcome and status != referral.status
    referral.status, referral.appointment_on = status, appointment_on
    if provider is not None:
        directory.address(referral, provider)
    referral.owner = owners.choose(
        actor.clinic, referral.case, owner, referral.owner, actor.user, may=Permission.FOLLOW
    )
    referral.closed_at = (referral.closed_at or timezone.now()) if status.is_outcome else None
    referral.save_new_version()
    _record(actor, referral, "referral.updated", note)
    if ends_now and _leaves_no_plan(referral):
        opening.reopen(actor, referral.case, Case.Reopened.REFERRAL)


@transaction.atomic
def mark_sent(*, actor: Actor, seen: Sequence[tuple[Referral, int]]) -> None:
    """All or none. Each comes with the version of it that was on the page."""
    for referral, version in seen:
        update(actor=actor, referral=referral, version=version, status=ReferralStatus.SENT)


def _leaves_no_plan(ended: Referral) -> bool:
    """The decision is still to refer, and this service will not see the child."""
    case, decision = ended.case, ended.case.latest_decision
    if case.status == Case.Status.OPEN or not decision or decision.kind != Decision.Kind.REFER:
        return False
    if ended.status == ReferralStatus.CANCELLED:
        # The clinic's own choice, which needs no second look while another service is involved.
        return not case.referrals.filter(UNFINISHED | Q(status=ReferralStatus.SEEN)).exists()
    return ended.status != ReferralStatus.SEEN


def _check(
    actor: Actor, referral: Referral, status: ReferralStatus, appointment_on: date | None, note: str
) -> None:
    if status is ReferralStatus.BOOKED and appointment_on is None:
        raise Refused("Give the date of the appointment.")
    if appointment_on:
        _check_appointment(actor, referral, status, appointment_on)
    ends_unseen = status.is_outcome and status is not ReferralStatus.SEEN
    if ends_unseen and status != referral.status and not note.strip():
        raise Refused("The child was not seen. Say why in the note, and what happens instead.")
    others = referral.case.referrals.filter(UNFINISHED, service=referral.service)
    if not status.is_outcome and others.exclude(pk=referral.pk).exists():
        raise Refused("A newer referral to this service is under way. Update that one.")


def _check_appointment(actor: Actor, referral: Referral, status: ReferralStatus, day: date) -> None:
    """Only what changes is checked, so that a wrong date already stored blocks no other news."""
    if day != referral.appointment_on:
        screened_on = referral.case.screening.screened_on
        if screened_on and day < screened_on:
            raise Refused(
                "The appointment cannot be before the screen that led to it, which was on "
                f"{date_format(screened_on, 'j F Y')}. Check its date."
            )
        if day > actor.clinic.today():
            dates.check_ahead(day, actor.clinic, "The appointment")
    is_past = status in (ReferralStatus.SEEN, ReferralStatus.MISSED)
    changes = (status, day) != (referral.status, referral.appointment_on)
    if is_past and changes and day > actor.clinic.today():
        raise Refused(
            f"The appointment is not until {date_format(day, 'j F Y')}, so it cannot have been "
            "kept or missed yet. If it was brought forward, give its new date."
        )


def _record(actor: Actor, referral: Referral, action: str, note: str = "") -> None:
    ReferralUpdate.objects.create(
        referral=referral,
        status=referral.status,
        appointment_on=referral.appointment_on,
        note=note,
        **actor.attribution,
    )
    screenings.audit(actor, referral.case.screening, action, referral=str(referral.public_id))
    event = events.REFERRAL_MADE if action == "referral.made" else events.REFERRAL_UPDATED
    events.about(actor, referral.case.screening, event, referral=referral.public_id)
