"""What a clinician does with a case. It closes once it is decided and the family is told."""

from collections.abc import Mapping, Sequence
from datetime import date

from django.db import transaction
from django.utils import timezone

from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.models import Clinic, User
from screening.errors import Conflict, Refused
from screening.review import dates
from screening.review.deciding import opening, owners
from screening.review.models import Case, Contact, Decision, SecondLook, Service
from screening.review.referring import referrals
from screening.review.reporting import reports
from screening.review.second_looks import following
from screening.webhooks import events

CLOSING_OUTCOMES = (Contact.Outcome.TOLD, Contact.Outcome.UNREACHABLE)
FAILED_ATTEMPTS = (Contact.Outcome.NO_ANSWER, Contact.Outcome.LEFT_MESSAGE)


@transaction.atomic
def open_case(*, actor: Actor, screening: Screening) -> Case:
    """A clinician takes up a screening that raised no flag."""
    actor.require(Permission.REVIEW)
    report = reports.current(screenings.lock(screening))
    if report is None:
        raise Refused("This screening has no report yet.")
    opening.refuse_if_in_error(screening)
    if Case.objects.filter(screening=screening).exists():
        raise Conflict("This screening already has a case.")
    case = Case(clinic=actor.clinic, screening=screening, owner=actor.user)
    opening.put_in_queue(actor, case, report)
    following.follow_soon(screening)
    return case


@transaction.atomic
def assign(*, actor: Actor, case: Case, version: int, owner: User, due_on: date) -> None:
    actor.require(Permission.REVIEW)
    lock(case, version)
    if case.status == Case.Status.CLOSED:
        raise Refused("This case is closed.")
    owners.check(owner, case)
    if due_on != case.due_on:
        dates.check_ahead(due_on, actor.clinic, "The due date")
        if case.status == Case.Status.OPEN and case.listen_by and due_on >= case.listen_by:
            raise Refused("The recording will be deleted by then. Choose an earlier due date.")
    case.owner, case.due_on = owner, due_on
    case.save_new_version()
    screenings.audit(
        actor, case.screening, Audited.CASE_ASSIGNED, owner=owner.pk, due_on=str(due_on)
    )


@transaction.atomic
def decide(
    *,
    actor: Actor,
    case: Case,
    version: int,
    kind: str,
    services: Sequence[str] = (),
    providers: Mapping[str, str] | None = None,
    rescreen_on: date | None = None,
    reason: str = "",
    told_by: str = "",
) -> Decision:
    """Decide, or revise the decision. The family must then be told, unless `told_by` says how
    they already were. Earlier referrals stay: each is ended by itself, with its reason.

    `providers` names whom a service's referral goes to, if not to the directory's usual entry.
    """
    actor.require(Permission.REVIEW)
    lock(case, version)
    _check_decision(actor.clinic, kind, services, rescreen_on, reason)
    decision = Decision.objects.create(
        case=case,
        report=case.report,
        kind=kind,
        rescreen_on=rescreen_on if kind == Decision.Kind.RESCREEN else None,
        reason=reason,
        **actor.attribution,
    )
    if case.status == Case.Status.CLOSED:
        case.due_on = dates.due(actor.clinic, case)
    case.status, case.closed_at, case.reopened_for = Case.Status.DECIDED, None, ""
    case.owner = owners.choose(actor.clinic, case, case.owner, actor.user)
    case.save_new_version()
    screenings.audit(actor, case.screening, Audited.CASE_DECIDED)
    events.about(actor, case.screening, events.DECISION_MADE, decision=decision.public_id)
    SecondLook.end(case)
    following.follow_soon(case.screening)
    if kind == Decision.Kind.REFER:
        referrals.make(actor=actor, decision=decision, services=services, providers=providers or {})
    if told_by:
        told = Contact.Outcome.TOLD
        log_contact(actor=actor, case=case, version=case.version, method=told_by, outcome=told)
    return decision


@transaction.atomic
def log_contact(
    *, actor: Actor, case: Case, version: int, method: str, outcome: str, note: str = ""
) -> Contact:
    """Telling the family, or giving up on reaching them, closes a decided case."""
    actor.require(Permission.REVIEW)
    if method not in Contact.Method.values or outcome not in Contact.Outcome.values:
        raise Refused("Say how you tried to reach the family, and what happened.")
    closes = outcome in CLOSING_OUTCOMES
    # A mere attempt overwrites nothing, so it is taken from a stale page too.
    lock(case, version if closes else None)
    if closes and case.status == Case.Status.OPEN:
        raise Refused("Record the decision first. A case cannot close without one.")
    if outcome == Contact.Outcome.UNREACHABLE:
        last = case.contacts.order_by("pk").last()
        if last is None or last.outcome not in FAILED_ATTEMPTS:
            raise Refused("Try more than once: first log an attempt that got no answer.")
    contact = Contact.objects.create(
        case=case, method=method, outcome=outcome, note=note, **actor.attribution
    )
    screenings.audit(actor, case.screening, "case.contact_logged")
    if closes and case.status == Case.Status.DECIDED:
        case.status, case.closed_at = Case.Status.CLOSED, timezone.now()
        case.save_new_version()
        screenings.audit(actor, case.screening, Audited.CASE_CLOSED)
    return contact


def lock(case: Case, version: int | None) -> None:
    """Take the turn that reports also take, and refuse a change made from a stale page."""
    opening.refuse_if_in_error(screenings.lock(case.screening))
    case.refresh_from_db()
    if version not in (None, case.version):
        raise Conflict("This case changed while you had it open. Look again before you go on.")


def _check_decision(
    clinic: Clinic, kind: str, services: Sequence[str], rescreen_on: date | None, reason: str
) -> None:
    if kind not in Decision.Kind.values:
        raise Refused("Choose a decision.")
    if kind == Decision.Kind.REFER and not (services and set(services) <= set(Service.values)):
        raise Refused("Choose at least one service to refer to.")
    if kind == Decision.Kind.NO_ACTION and not reason.strip():
        raise Refused("Give the reason for taking no action.")
    if kind == Decision.Kind.RESCREEN:
        if rescreen_on is None or rescreen_on <= clinic.today():
            raise Refused("Give a future date for the rescreen.")
        dates.check_ahead(rescreen_on, clinic, "The date of the rescreen")
