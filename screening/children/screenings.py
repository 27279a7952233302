"""A screening's life: created, started, answered, submitted, revised."""

from datetime import date, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import TextChoices
from django.utils import timezone
from django.utils.translation import gettext as _

from screening import instruments
from screening.basics import ages
from screening.children import givers
from screening.children.models import Child, Screening, Snapshot
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.compiled import Compiled
from screening.clinics.models import Clinic
from screening.errors import Refused
from screening.jobs import kinds
from screening.jobs.services import enqueue
from screening.model_versions.services import last_activation

Status = Screening.Status

TIME_TO_EXPLAIN = timedelta(hours=1)

# No join: after waiting for a merge, PostgreSQL would find the child changed and drop the row.
_locked = Compiled(lambda pk: Screening.objects.select_for_update(no_key=True).filter(pk=pk))


class Cause(TextChoices):
    """Why a screening was assessed, or assessed again."""

    CONCERN = "concern", "The parent answered about lost skills or worry"
    ATTEMPT = "attempt", "An attempt could not be used"
    SUBMITTED = "submitted", "The screen was finished"
    ABANDONED = "abandoned", "The screen was left unfinished"
    CORRECTION = "correction", "The child’s details were corrected"
    CLINICIAN = "clinician", "A clinician changed what is measured"
    RETYPED = "retyped", "The paper form was corrected"
    TRANSCRIBED = "transcribed", "The words were transcribed"
    COMPARED = "compared", "There are now enough children to compare with"
    RETRY = "retry", "Scoring was tried again"


@transaction.atomic
def create(
    *, actor: Actor, child: Child, source: Screening.Source, language: str = ""
) -> Screening:
    actor.require(Permission.ANSWER)
    screening = Screening.objects.create(
        clinic=actor.clinic,
        child=child,
        source=source,
        language=language or _language_for(actor.clinic, child),
        site=child.site or actor.clinic.main_site,
    )
    audit(actor, screening, "screening.created")
    return screening


@transaction.atomic
def start(*, actor: Actor, screening: Screening, on: date | None = None) -> None:
    """Fix the child's age, which picks the screen. `on` is the day a paper form was filled in."""
    actor.require(Permission.ANSWER)
    if lock_open(screening).status == Status.STARTED:
        return
    if screening.consented_at is None:
        raise Refused("The family has not consented to this screening.")
    screening.screened_on = on or actor.clinic.today()
    check_date(actor.clinic, screening.child, screening.screened_on)
    screening.status, screening.started_at = Status.STARTED, timezone.now()
    screening.age_months = ages.age_in_months(screening.child.date_of_birth, screening.screened_on)
    screening.instrument = _screen_for(screening.age_months)
    screening.save()
    audit(actor, screening, Audited.SCREENING_STARTED)


def check_date(clinic: Clinic, child: Child, day: date) -> None:
    if not child.date_of_birth <= day <= clinic.today():
        raise Refused("The date of the screen must be between the child’s birth and today.")


@transaction.atomic
def set_language(*, actor: Actor, screening: Screening, language: str) -> None:
    actor.require(Permission.ANSWER)
    lock(screening).language = language
    screening.save()
    audit(actor, screening, "screening.language_changed")


@transaction.atomic
def save_concerns(
    *,
    actor: Actor,
    screening: Screening,
    lost_skills: bool | None = None,
    worried: bool | None = None,
    worry: str = "",
    asked_again: bool = False,
) -> None:
    """Save either answer or both. A yes reaches a clinician at once, finished form or not.

    Words that come with a no may be a worry or may be "nothing". They soon count as a worry,
    unless the parent is `asked_again` and still says no.
    """
    actor.require(Permission.ANSWER)
    lock_started(screening)
    before = (bool(screening.lost_skills), bool(screening.worried), screening.worry)
    if lost_skills is not None:
        screening.lost_skills = lost_skills
        givers.note(screening, actor.browser, "lost_skills")
    if worried is not None:
        giver = actor.browser
        if giver and screening.worried is not None and not givers.gave(screening, giver, "worried"):
            # This browser was not shown the earlier words, so it can only add to them.
            worried |= screening.worried and bool(screening.worry)
            giver, worry = givers.NO_BROWSER, _add_words(screening.worry, worry)
        givers.note(screening, giver, "worried")
        same = (screening.worried, screening.worry) == (worried, worry)
        explained = asked_again or (same and not screening.worry_unclear)
        screening.worried, screening.worry = worried, worry
        screening.worry_unclear = bool(worry) and not worried and not explained
        if screening.worry_unclear:
            enqueue(
                kinds.CountUnclearWorry(screening=screening.pk),
                clinic_id=screening.clinic_id,
                run_after=timezone.now() + TIME_TO_EXPLAIN,
            )
    screening.concern_raised |= screening.has_concern
    screening.save()
    audit(actor, screening, "screening.concerns_saved")
    changed = before != (bool(screening.lost_skills), bool(screening.worried), screening.worry)
    if changed and screening.concern_raised:
        revise(screening, Cause.CONCERN)


@transaction.atomic
def count_unclear_worry(*, actor: Actor, screening: Screening) -> None:
    """The parent has left without saying, and a worry that is written down must not be lost."""
    if lock(screening).worry_unclear:
        _take_as_worry(screening)
        screening.save()
        audit(actor, screening, "screening.concerns_saved")
        revise(screening, Cause.CONCERN)


@transaction.atomic
def submit(*, actor: Actor, screening: Screening) -> None:
    """Submitting twice is harmless."""
    actor.require(Permission.ANSWER)
    if lock(screening).status == Status.SUBMITTED:
        return
    lock_started(screening)
    if not screening.is_past_opening_questions:
        raise Refused("The questions about lost skills and worry have not been answered.")
    if actor.browser:  # A screen that notes no answers of its own is covered by this.
        givers.note(screening, actor.browser)
    if screening.worry_unclear:
        _take_as_worry(screening)
    screening.status, screening.submitted_at = Status.SUBMITTED, timezone.now()
    screening.save()
    audit(actor, screening, "screening.submitted")
    if screening.instrument or screening.concern_raised:
        revise(screening, Cause.SUBMITTED)


@transaction.atomic
def revise(screening: Screening, cause: Cause) -> None:
    """Ask for a new report. The service that changed the screening's inputs audits that."""
    lock(screening).revision += 1
    screening.save()
    snapshot_of(screening, screening.revision, cause).save()
    enqueue(
        kinds.WriteReport(screening=screening.pk, revision=screening.revision, cause=cause.value),
        clinic_id=screening.clinic_id,
        key=f"{screening.public_id}:{screening.revision}",
    )


def snapshot_of(screening: Screening, revision: int = 0, cause: str = "") -> Snapshot:
    """All that a report rests on, as it stands now. It is not saved."""
    return Snapshot(
        screening=screening,
        revision=revision,
        cause=cause,
        subject={
            "age_months": screening.age_months,
            "screened_on": screening.screened_on and screening.screened_on.isoformat(),
            "sex": screening.child.sex,
            "instrument": screening.instrument,
            "language": screening.language,
            "lost_skills": screening.lost_skills,
            "worried": screening.worried,
            "worry": screening.worry,
            "concern_raised": screening.concern_raised,
            "finished": screening.status == Status.SUBMITTED,
        },
        given=screening.screen.gather(screening.pk) if screening.screen else {},
        last_activation=last_activation(),
    )


@transaction.atomic
def assess_as_it_stands(*, actor: Actor, screening: Screening) -> None:
    """A screen left half done may already hold a flag. The family can still finish it."""
    if lock(screening).status != Status.STARTED or screening.abandoned:
        return
    screening.abandoned = True
    screening.save()
    audit(actor, screening, Audited.SCREENING_ABANDONED)
    if screening.instrument:
        revise(screening, Cause.ABANDONED)


@transaction.atomic
def cancel(*, actor: Actor, screening: Screening) -> None:
    """What the family has already answered still reaches a clinician."""
    actor.require(Permission.INVITE)
    if lock(screening).status == Status.CANCELLED:
        return
    if screening.status == Status.SUBMITTED:
        raise Refused("The family has already finished this screening.")
    if screening.status == Status.STARTED and screening.instrument:
        revise(screening, Cause.ABANDONED)
    screening.status = Status.CANCELLED
    screening.save()
    audit(actor, screening, Audited.SCREENING_CANCELLED)


def follow_correction(screening: Screening) -> None:
    """Bring the age up to date. A screen already begun stays, and its report says if it misfits.

    A screening that ended with no screen stays ended, and the child comes due if one fitted.
    """
    lock(screening)
    if screening.screened_on is None:
        return
    screening.age_months = ages.age_in_months(screening.child.date_of_birth, screening.screened_on)
    begun = screening.instrument and screening.is_past_opening_questions
    if screening.status == Status.STARTED and not begun:
        screening.instrument = _screen_for(screening.age_months)
    screening.save()
    if screening.revision:
        revise(screening, Cause.CORRECTION)


def lock(screening: Screening) -> Screening:
    """Reload the row and hold it until the transaction ends, so that its writes take turns."""
    if not (current := _locked.first(screening.pk)):
        raise Screening.DoesNotExist
    screening.__dict__ = vars(current)  # which also forgets the related rows that it had loaded
    return screening


def lock_open(screening: Screening) -> Screening:
    refuse_if_closed(lock(screening))
    return screening


def refuse_if_closed(screening: Screening) -> None:
    if not screening.is_open:
        raise Refused(_("This check is closed, so it cannot be changed."))


def lock_started(screening: Screening) -> None:
    """An instrument calls this before it stores an answer."""
    child = screening.child
    if lock_open(screening).status != Status.STARTED:
        raise Refused("This screening has not been started.")
    if screening.child_id == child.pk:
        screening.child = child  # which saves each answer a query
    if screening.abandoned:
        # The family is back. If they leave again, what they add now must be assessed too.
        screening.abandoned = False
        screening.save()


def audit(actor: Actor, screening: Screening, action: str, **detail: int | str | bool) -> None:
    actor.audit(action, screening.child.public_id, screening=str(screening.public_id), **detail)


def _take_as_worry(screening: Screening) -> None:
    screening.worried, screening.concern_raised, screening.worry_unclear = True, True, False


def _add_words(earlier: str, words: str) -> str:
    return earlier if words in earlier else f"{earlier}\n{words}".strip()


def _language_for(clinic: Clinic, child: Child) -> str:
    """The home language if the pages have it; or else the one that the family chose last time."""
    last = child.screenings.order_by("pk").last()
    with clinic.speaking(child.home_language) as home:
        return last.language if last and home == settings.LANGUAGE_CODE else home


def _screen_for(age_months: int) -> str:
    instrument = instruments.for_age(age_months)
    return instrument.key if instrument else ""
