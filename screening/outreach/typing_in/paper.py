"""Mending a paper form that has been typed in: a correction, or a mark that it is in error."""

from datetime import date, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from screening import instruments
from screening.basics import ages
from screening.children import givers, screenings, services
from screening.children.models import Child, Purpose, Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.errors import Refused
from screening.ledger import entries as ledger
from screening.ledger.models import Topic
from screening.outreach.inviting import due, invitations
from screening.outreach.models import ErrorMark
from screening.review.deciding import in_error
from screening.webhooks import events

Status = Screening.Status

# The front desk does not otherwise see answers, but still has the paper in its hands.
DESK_MAY_MEND_FOR = timedelta(days=1)
LIKELY_THE_SAME_WITHIN = timedelta(days=14)


def is_typed(screening: Screening) -> bool:
    """Staff typed in all of it. What a family has answered themselves is not for staff to mend."""
    on_paper = screening.source == Screening.Source.PAPER and screening.started_at is not None
    return on_paper and screening.givers.keys() <= {givers.NO_BROWSER}


def is_by_staff(screening: Screening) -> bool:
    """So it can have been put on the wrong child's record, and may be marked as in error."""
    return is_typed(screening) or screening.examiner_id is not None


def may_mend(actor: Actor, screening: Screening) -> bool:
    typed_at = screening.submitted_at or screening.started_at
    lately = typed_at is not None and typed_at > timezone.now() - DESK_MAY_MEND_FOR
    in_hand = lately or screening.is_being_typed_in
    return is_by_staff(screening) and (in_hand or Permission.REVIEW in actor.permissions)


def entered_lately(child: Child) -> Screening | None:
    """Whoever starts another form for this child may really be trying to mend this one."""
    since = timezone.now() - LIKELY_THE_SAME_WITHIN
    lately = child.screenings.filter(started_at__gt=since)
    standing = lately.exclude(status=Status.CANCELLED).order_by("-pk")
    return next(filter(is_typed, standing), None)


def lock(actor: Actor, screening: Screening) -> None:
    """Call this before changing what was typed."""
    _lock(actor, screening)
    if not is_typed(screening):
        raise Refused("This is not a paper form.")
    if screening.status == Status.CANCELLED:
        raise Refused("This form was cancelled or marked as entered in error.")


@transaction.atomic
def correct(
    *,
    actor: Actor,
    screening: Screening,
    filled_in_on: date,
    training: bool,
    lost_skills: bool,
    worried: bool,
    worry: str = "",
) -> None:
    """A slip in typing was never the parent's answer, so it is no concern that they took back."""
    lock(actor, screening)
    child = screening.child
    if training != child.consents_to(Purpose.TRAINING):
        services.record_consent(actor=actor, child=child, purpose=Purpose.TRAINING, given=training)
        screening.consented_at = timezone.now()
    stored = (screening.screened_on, screening.lost_skills, screening.worried, screening.worry)
    changed = stored != (filled_in_on, lost_skills, worried, worry)
    screening.lost_skills, screening.worried, screening.worry = lost_skills, worried, worry
    screening.concern_raised = screening.has_concern
    if filled_in_on != screening.screened_on:
        _move_date(actor, screening, filled_in_on)
    screening.save()
    if not changed:
        return
    screenings.audit(actor, screening, Audited.PAPER_CORRECTED)
    if screening.revision or screening.has_concern:
        screenings.revise(screening, screenings.Cause.RETYPED)
    if screening.is_being_typed_in:
        invitations.revoke_links(actor=actor, screening=screening)
    due.refresh(actor.clinic, Q(pk=child.pk))


@transaction.atomic
def mark_in_error(*, actor: Actor, screening: Screening, why: str) -> None:
    """It stays on the child's record, and counts nowhere: the child is as if never screened."""
    _lock(actor, screening)
    if screening.in_error:
        return
    if why not in ErrorMark.Why.values:
        raise Refused("Say what is wrong with the form.")
    ledger.note(Topic.IN_ERROR, [screening.public_id], why)
    case_status, case_closed_at = in_error.set_aside(actor=actor, screening=screening)
    ErrorMark.objects.create(
        screening=screening,
        why=why,
        status=screening.status,
        submitted_at=screening.submitted_at,
        case_status=case_status,
        case_closed_at=case_closed_at,
        consents=_take_back_consents(actor, screening),
        **actor.attribution,
    )
    screening.in_error, screening.status, screening.submitted_at = True, Status.CANCELLED, None
    screening.save()
    screenings.audit(actor, screening, Audited.PAPER_MARKED_IN_ERROR, why=why)
    events.about(actor, screening, events.ENTERED_IN_ERROR)
    invitations.revoke_links(actor=actor, screening=screening)


@transaction.atomic
def undo_mark(*, actor: Actor, screening: Screening, after_restore: bool = False) -> None:
    """A restore gives no consent back, and must not be refused."""
    _lock(actor, screening)
    if not screening.in_error:
        return
    mark, child = ErrorMark.objects.get(screening=screening), screening.child
    if mark.status == Status.STARTED:
        if after_restore and _another_is_open(screening):
            mark.status = Status.CANCELLED  # Its case still comes back.
        else:
            _require_no_other_open(screening)
    screening.in_error = False
    screening.status, screening.submitted_at = mark.status, mark.submitted_at
    for purpose in () if after_restore else Purpose:
        latest = child.latest_consent(purpose)
        if latest and latest.pk in mark.consents:  # and so the family has not spoken since
            services.record_consent(actor=actor, child=child, purpose=purpose, given=True)
            screening.consented_at = timezone.now()
    screening.save()
    in_error.bring_back(
        actor=actor, screening=screening, status=mark.case_status, closed_at=mark.case_closed_at
    )
    mark.delete()
    ledger.note(Topic.IN_ERROR, [screening.public_id], ledger.ALLOWED)
    screenings.audit(actor, screening, Audited.PAPER_MARK_UNDONE)
    events.about(actor, screening, events.REINSTATED)
    due.refresh(actor.clinic, Q(pk=child.pk))


def _lock(actor: Actor, screening: Screening) -> None:
    actor.require(Permission.INVITE)
    screening.child.lock()
    if not is_by_staff(screenings.lock(screening)):
        raise Refused("The family has been invited to answer this themselves.")
    if not may_mend(actor, screening):
        raise Refused("Only a clinician can change this form now.")


def _move_date(actor: Actor, screening: Screening, day: date) -> None:
    """The age picks the screen afresh, unless its answers are in. A report says if they misfit."""
    screenings.check_date(actor.clinic, screening.child, day)
    screening.screened_on = day
    screening.age_months = ages.age_in_months(screening.child.date_of_birth, day)
    if screening.screen and screening.screen.is_begun(screening.pk):
        return
    if screen := instruments.for_age(screening.age_months):
        _require_no_other_open(screening)
        screening.instrument = screen.key
        screening.status, screening.submitted_at = Status.STARTED, None
    else:
        screening.instrument = ""
        screening.status, screening.submitted_at = Status.SUBMITTED, timezone.now()


def _another_is_open(screening: Screening) -> bool:
    others = screening.child.screenings.exclude(pk=screening.pk)
    return others.filter(status__in=Screening.OPEN).exists()


def _require_no_other_open(screening: Screening) -> None:
    if _another_is_open(screening):
        raise Refused("The child has another screening open. Finish or cancel that one first.")


def _take_back_consents(actor: Actor, screening: Screening) -> list[int]:
    """The form may be another family's, so its yes must not outlast it. Returns the new rows."""
    child, taken_back = screening.child, []
    for purpose in Purpose:
        answers = child.consents.filter(purpose=purpose).order_by("pk")
        if not child.consents_to(purpose) or answers.filter(created_at__gt=screening.consented_at):
            continue
        # The last that came before the form was started is the form's own.
        earlier = list(answers.filter(created_at__lte=screening.started_at))[:-1]
        # A family that was never asked has not refused a screening, nor agreed to training.
        if not (earlier[-1].given if earlier else purpose == Purpose.SCREENING):
            services.record_consent(actor=actor, child=child, purpose=purpose, given=False)
            taken_back.append(answers.latest("pk").pk)
    return taken_back
