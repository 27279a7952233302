"""Writes to a child's details and consent."""

from collections.abc import Collection, Iterable
from datetime import date
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from screening.basics import ages, phones
from screening.children import contact, duplicates, links, moving, screenings
from screening.children.models import Child, Consent, Link, Purpose, Screening
from screening.clinics import audit_trail
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.models import ActorKind, Clinic
from screening.clinics.scoping import across_sites
from screening.errors import Refused
from screening.jobs import kinds
from screening.jobs.services import enqueue
from screening.ledger import entries as ledger
from screening.ledger.models import Topic

OLDEST_YEARS = 19
GESTATION_WEEKS = range(22, 45)


def check_date_of_birth(born: date, clinic: Clinic) -> None:
    if born > clinic.today():
        raise ValidationError(_("The date of birth cannot be in the future."))
    if ages.age_in_months(born, clinic.today()) >= 12 * OLDEST_YEARS:
        raise ValidationError(_("Check the year. This is the child’s date of birth."))


@transaction.atomic
def add_child(*, actor: Actor, **details: Any) -> Child:
    actor.require(Permission.ANSWER)
    child = Child(clinic=actor.clinic, **details)
    child.site = child.site or moving.only_site(actor)
    _check(actor, child, changed=set(details))
    child.save()
    actor.audit(Audited.CHILD_ADDED, child.public_id)
    return child


@transaction.atomic
def update_child(*, actor: Actor, child: Child, **details: Any) -> None:
    """Reports follow a change to the date of birth or the sex. A new number needs a new consent."""
    actor.require(Permission.ANSWER)
    child.lock()
    if not phones.are_same(child.phone, details.get("phone", child.phone)):
        details.setdefault("may_text", None)
    changed = {name for name, value in details.items() if getattr(child, name) != value}
    if not changed:
        return
    for name in changed:
        setattr(child, name, details[name])
    if "next_visit" in changed and not (child.next_visit and "next_visit_time" in details):
        child.next_visit_time = None  # which was that of the old day
    _check(actor, child, changed)
    contact.note_ended_consent([child])
    child.save()
    actor.audit(Audited.CHILD_CHANGED, child.public_id, fields=sorted(changed))
    for screening in follow_changes(actor, [child], changed):
        screenings.follow_correction(screening)


def follow_changes(
    actor: Actor, children: list[Child], changed: Collection[str]
) -> QuerySet[Screening]:
    """Bring their screenings into line, and return those that need `follow_correction` too."""
    theirs = Screening.objects.filter(child__in=[child.pk for child in children])
    if actor.kind != ActorKind.PARENT:
        theirs.filter(self_registered=True).update(self_registered=False)
    if "site" in changed:
        moving.follow(actor, children)
    if "date_of_birth" in changed:
        list(theirs.select_for_update(no_key=True).values_list("pk"))  # before their links
        # The parent's tries may have been right all along.
        Link.objects.filter(screening__in=theirs).update(wrong_tries=0)
    if "home_language" in changed:
        # So that reminders follow. A parent who has consented has chosen for themselves.
        unopened = theirs.filter(status=Screening.Status.INVITED, consented_at=None)
        for home in {child.home_language for child in children}:
            with actor.clinic.speaking(home) as language:
                theirs_too = unopened.filter(child__home_language=home)
                theirs_too.update(language=language, updated_at=timezone.now())
    matters = "date_of_birth" in changed or "sex" in changed
    return theirs.filter(screened_on__isnull=False) if matters else theirs.none()


@transaction.atomic
def record_consent(
    *, actor: Actor, child: Child, purpose: Purpose, given: bool, words: str = ""
) -> None:
    _store_consent(actor, child, purpose, given, words)
    note_consent(child, purpose)


def _store_consent(actor: Actor, child: Child, purpose: Purpose, given: bool, words: str) -> None:
    actor.require(Permission.ANSWER)
    Consent.objects.create(
        child=child, purpose=purpose, given=given, words=words, **actor.attribution
    )
    actor.audit("consent.recorded", child.public_id, purpose=purpose, given=given)


def note_consent(child: Child, purpose: Purpose) -> None:
    """For a restore, under every id that the child has had. Only a refusal makes it matter."""
    answers = list(
        child.consents.filter(purpose=purpose).order_by("pk").values_list("given", flat=True)
    )
    if not all(answers):
        value = ledger.ALLOWED if answers[-1] else ledger.ENDED
        ledger.note(Topic(purpose), audit_trail.ids_of(child.public_id), value)


@transaction.atomic
def consent_to_screening(
    *, actor: Actor, screening: Screening, training: bool, words: str = ""
) -> None:
    """The family agrees to this screening, and says whether it may be used in training."""
    screenings.lock_open(screening)
    # A child who is being registered just now is in no backup, so a restore can undo nothing.
    is_new = screening.self_registered and screening.consented_at is None
    for purpose, given in ((Purpose.SCREENING, True), (Purpose.TRAINING, training)):
        _store_consent(actor, screening.child, purpose, given, words)
        if not is_new:
            note_consent(screening.child, purpose)
    screening.consented_at = timezone.now()
    screening.save()


@transaction.atomic
def register(
    *,
    actor: Actor,
    language: str,
    training: bool,
    words: str = "",
    begun: Iterable[Screening] = (),
    **details: Any,
) -> tuple[Screening, str]:
    """A parent who came by the public link starts a screening, and gets its personal token.

    `begun` are those that this browser holds a link to. If the parent goes back and registers
    one of those children again, they go on with that screening.
    """
    actor.require(Permission.ANSWER)
    actor.clinic.lock()
    screening = next((each for each in begun if _is_registered_again(each, details)), None)
    if screening:
        update_child(actor=actor, child=screening.child, **details)
        screenings.set_language(actor=actor, screening=screening, language=language)
    else:
        child = add_child(actor=actor, **details)
        screening = screenings.create(
            actor=actor, child=child, source=Screening.Source.PUBLIC_LINK, language=language
        )
        screening.self_registered = True
        screening.save()
    consent_to_screening(actor=actor, screening=screening, training=training, words=words)
    confirm_details(actor=actor, screening=screening)
    return screening, links.issue(actor=actor, screening=screening)


@transaction.atomic
def confirm_details(*, actor: Actor, screening: Screening, **details: Any) -> None:
    """The screening starts, and a parent who has not been sent a link yet is sent one."""
    update_child(actor=actor, child=screening.child, **details)
    screenings.start(actor=actor, screening=screening)
    if contact.is_possible(screening.child):
        enqueue(kinds.SendLinkToRegistered(screening=screening.pk), clinic_id=actor.clinic.pk)


def _is_registered_again(screening: Screening, details: dict[str, Any]) -> bool:
    """The date of birth must be the same, as it is what unlocks the link."""
    child, typed = screening.child, Child(**details)
    typed.normalise()
    same = child.date_of_birth == typed.date_of_birth and duplicates.are_same(child, typed)
    return same and screening.is_open and screening.self_registered


def _check(actor: Actor, child: Child, changed: set[str]) -> None:
    child.normalise()
    moving.check(actor, child, changed)
    if child.next_visit_time is not None and not child.next_visit:
        raise Refused("Give the date of the next visit as well as its time.")
    try:
        child.clean_fields(exclude=["clinic", "phone_key", *Child.KEYS])
        if "date_of_birth" in changed:
            check_date_of_birth(child.date_of_birth, child.clinic)
        if "record_number" in changed:
            with across_sites():
                child.validate_constraints()
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    if child.gestation_weeks is not None and child.gestation_weeks not in GESTATION_WEEKS:
        first, last = GESTATION_WEEKS[0], GESTATION_WEEKS[-1]
        raise Refused(f"Weeks of gestation must be from {first} to {last}.")
    if child.pk and child.screenings.filter(screened_on__lt=child.date_of_birth).exists():
        raise Refused("That date of birth is after one of this child’s screenings.")
