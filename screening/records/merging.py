"""Two records of one child become one."""

from collections.abc import Collection
from datetime import date, time

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from screening.basics import phones
from screening.children import moving, screenings, services
from screening.children.models import Child, FormerIdentity, Purpose, Screening, Sex
from screening.clinics import audit_trail
from screening.clinics.actors import Actor, Permission, reviewers_at
from screening.clinics.audit_actions import Audited
from screening.clinics.scoping import unscoped
from screening.errors import Conflict, Refused
from screening.outreach.inviting import due, invitations
from screening.outreach.inviting.needless import REPLACES_WITHIN
from screening.outreach.models import OptOut
from screening.outreach.sending import messaging
from screening.records import holdings
from screening.review.models import Diagnosis
from screening.review.referring import diagnoses
from screening.webhooks import events

DETAILS = {
    "given_name": "First name",
    "family_name": "Last name",
    "date_of_birth": "Date of birth",
    "sex": "Sex",
    "record_number": "Record number",
    "gestation_weeks": "Weeks of gestation",
    "home_language": "Home language",
    "interpreter": "Interpreter",
    "parent_name": "Parent",
    "email": "Email",
    "phone": "Phone",
    "site": "Site",
    "group": "Group",
    "usual_clinician": "Usual clinician",
}


def in_order(one: Child, other: Child) -> tuple[Child, Child]:
    """The record to keep, which is the roster's, and the duplicate."""

    def claim(child: Child) -> tuple[bool, bool, int]:
        first = child.screenings.order_by("pk").first()
        self_registered = first is not None and first.source == Screening.Source.PUBLIC_LINK
        return not child.record_number, self_registered, child.pk

    return (one, other) if claim(one) < claim(other) else (other, one)


def disputed(kept: Child, duplicate: Child) -> list[str]:
    """The details that both records give, and give differently."""
    return [
        name
        for name in DETAILS
        if is_known(kept, name)
        and is_known(duplicate, name)
        and getattr(kept, name) != getattr(duplicate, name)
        and not (name == "phone" and phones.are_same(kept.phone, duplicate.phone))
    ]


def is_known(child: Child, name: str) -> bool:
    return child.sex != Sex.UNKNOWN if name == "sex" else bool(getattr(child, name))


def version(kept: Child, duplicate: Child) -> str:
    return f"{kept.updated_at.timestamp()} {duplicate.updated_at.timestamp()}"


@transaction.atomic
def merge(
    *, actor: Actor, kept: Child, duplicate: Child, take: Collection[str] = (), seen: str = ""
) -> None:
    """`take` names the details in which the duplicate is right; it also fills what is blank.

    `seen` is the `version` of the two records from which the choice was made.
    """
    actor.require(Permission.INVITE)
    if kept.pk == duplicate.pk:
        raise Refused("A record cannot be merged with itself.")
    holdings.lock(kept, duplicate)
    if seen and seen != version(kept, duplicate):
        raise Conflict("One of the records changed while you had it open. Look again.")
    details = {
        name: getattr(duplicate if name in take or not is_known(kept, name) else kept, name)
        for name in DETAILS
    }
    if duplicate.screenings.filter(screened_on__lt=details["date_of_birth"]).exists():
        raise Refused("That date of birth is after one of this child’s screenings.")
    details["may_text"] = _consent_to_texts(details["phone"], kept, duplicate)
    opted_out = OptOut.objects.filter(address__in=[kept.email, duplicate.email]).exists()
    findings = [*diagnoses.standing(kept), *diagnoses.standing(duplicate)]
    before = [_identity(kept), _identity(duplicate)]
    former_ids = audit_trail.ids_of(duplicate.public_id)

    Child.objects.filter(pk=duplicate.pk).update(record_number="")  # only one may hold it
    if details["usual_clinician"] not in reviewers_at(details["site"] and details["site"].pk):
        details["usual_clinician"] = None
    services.update_child(actor=actor, child=kept, **details, **_sooner_visit(kept, duplicate))
    _move_rows(kept, duplicate)
    if duplicate.site_id != kept.site_id:
        moving.follow(actor, [kept])
    for identity in before:
        if identity != _identity(kept):
            FormerIdentity.objects.create(child=kept, **identity)
    actor.audit(Audited.CHILD_MERGED_AWAY, duplicate.public_id, into=str(kept.public_id))
    actor.audit(Audited.CHILD_MERGED, kept.public_id, former_ids=sorted(map(str, former_ids)))
    events.announce(
        actor, events.CHILD_MERGED, child=duplicate.public_id, merged_into=kept.public_id
    )
    duplicate.delete()
    kept.save()  # so that it counts as changed, whichever details stood

    _restore(findings, kept)
    for purpose in Purpose:
        services.note_consent(kept, purpose)
    if opted_out and kept.email:
        messaging.opt_out(actor=actor, child=kept, address=kept.email)
    if kept.has_withdrawn:
        invitations.stop_screening(actor, kept)
    _cancel_needless_invitations(actor, kept)
    due.refresh(actor.clinic, Q(pk=kept.pk))


def _consent_to_texts(phone: str, *records: Child) -> bool | None:
    """Only what was said of the number that stands counts, and a No outweighs a Yes."""
    said = {each.may_text for each in records if phones.are_same(each.phone, phone)} - {None}
    return all(said) if said else None


def _identity(child: Child) -> dict[str, object]:
    return {name: getattr(child, name) for name in ("name", "date_of_birth", "record_number")}


def _sooner_visit(*records: Child) -> dict[str, object]:
    coming = [each for each in records if (each.next_visit or date.min) >= each.clinic.today()]
    if not coming:
        return {}
    first = min(coming, key=lambda each: (each.next_visit, each.next_visit_time or time.max))
    return {"next_visit": first.next_visit, "next_visit_time": first.next_visit_time}


def _move_rows(kept: Child, duplicate: Child) -> None:
    moved = list(duplicate.screenings.all())
    duplicate.screenings.update(updated_at=timezone.now())
    for key in holdings.keys_to(Child):
        unscoped(key.model).filter(**{key.name: duplicate}).update(**{key.name: kept})
    # The record is no longer all one parent's typing.
    kept.screenings.update(self_registered=False)
    if (duplicate.date_of_birth, duplicate.sex) != (kept.date_of_birth, kept.sex):
        for screening in moved:
            screenings.follow_correction(screening)


def _restore(findings: list[Diagnosis], child: Child) -> None:
    """An entry that was taken back on one record must not take the other record's with it."""
    standing = {entry.condition for entry in diagnoses.standing(child)}
    latest = {entry.condition: entry for entry in sorted(findings, key=lambda entry: entry.pk)}
    for condition in latest.keys() - standing:
        fields = ("condition", "present", "assessed_on", "note", "actor_kind", "user")
        child.diagnoses.create(**{name: getattr(latest[condition], name) for name in fields})


def _cancel_needless_invitations(actor: Actor, child: Child) -> None:
    """One that has been started holds answers, and is left for the family to finish.

    Where a screening is left to do, it takes over the links and mail of those that are cancelled.
    """
    history = list(child.screenings.exclude(status=Screening.Status.CANCELLED).order_by("pk"))
    invited = [each for each in history if each.status == Screening.Status.INVITED]
    begun = [each for each in history if each.screen and each.age_months in each.screen.ages]
    standing: Screening | None = None
    for screening in invited:
        since = screening.created_at - REPLACES_WITHIN
        instead = [each for each in begun if each.started_at and each.started_at >= since]
        heir = instead[-1] if instead else standing
        if heir is None:
            standing = screening
            continue
        if heir.is_open and not heir.is_being_typed_in:
            screening.links.filter(revoked_at=None).update(screening=heir)
            screening.messages.update(screening=heir)
        invitations.cancel(actor=actor, screening=screening)
