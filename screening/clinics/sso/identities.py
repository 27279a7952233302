"""Which account a person at a provider may open, and for how long.

A provider opens only an account that has no access beyond the provider's clinic.
"""

from typing import TypedDict

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from screening.clinics import invitations
from screening.clinics.actors import Actor, Permission, audit_account
from screening.clinics.models import Identity, Membership, Provider, StaffLink, User
from screening.clinics.scoping import unscoped
from screening.clinics.sso.protocol import Person
from screening.errors import Refused
from screening.ledger import entries as ledger
from screening.ledger.models import Topic

PROOF = "provider_proof"  # in the session, and in allauth's sign-in while it waits for a code
BEYOND = "This account has access beyond one clinic, so it signs in with its password."


class Proof(TypedDict):
    """What a session that began at a provider rests on."""

    provider: str
    identity: str
    second_factor: bool


def of(membership: Membership) -> Identity | None:
    """Unless the clinic has no provider now, or another one."""
    issuer = unscoped(Provider).filter(clinic=membership.clinic_id).values("issuer")
    return unscoped(Identity).filter(membership=membership, issuer__in=issuer).first()


def admit(provider: Provider, person: Person) -> tuple[User, Proof]:
    known = unscoped(Identity).filter(clinic=provider.clinic, issuer=provider.issuer)
    identity = known.filter(subject=person.subject).first()
    if identity is None:
        Actor.system(provider.clinic_id).audit("account.sign_in_failed", reason="not connected")
        raise Refused(
            f"That {provider} account is not connected to anyone here. Open your invitation, "
            "or sign in with your password and connect it on your account page."
        )
    user = identity.membership.user
    if identity.membership.reaches_beyond_clinic:
        audit_account(user, "account.sign_in_failed", reason="access beyond the provider's clinic")
        raise Refused(BEYOND)
    return user, Proof(
        provider=str(provider.public_id),
        identity=str(identity.public_id),
        second_factor=person.gave_second_factor,
    )


def start_session(request: HttpRequest, user: User, proof: Proof) -> None:
    request.session[PROOF] = proof
    if proof["second_factor"]:
        User.objects.filter(pk=user.pk).update(has_factor_at_provider=True)
    where = "provider" if proof["second_factor"] else "here"
    audit_account(user, "account.provider_used", second_factor=where)


def is_attested(request: HttpRequest) -> bool:
    return bool(request.session.get(PROOF, {}).get("second_factor"))


def has_lapsed(request: HttpRequest) -> bool:
    """Whether this session began at a provider that could not begin it now."""
    if not (proof := request.session.get(PROOF)):
        return False
    standing = unscoped(Identity).filter(
        public_id=proof["identity"], clinic__provider__public_id=proof["provider"]
    )
    identity = standing.select_related("membership__user").first()
    return identity is None or identity.membership.reaches_beyond_clinic


@transaction.atomic
def connect(*, user: User, provider: Provider, person: Person) -> None:
    """The caller has checked that the account's owner is asking."""
    membership = unscoped(Membership).filter(user=user, clinic=provider.clinic).first()
    if membership is None or membership.reaches_beyond_clinic:
        raise Refused(BEYOND)
    forget(user)
    try:
        unscoped(Identity).create(
            clinic=provider.clinic,
            membership=membership,
            issuer=provider.issuer,
            subject=person.subject,
        )
    except IntegrityError:
        raise Refused(f"That {provider} account is connected to someone else here.") from None
    audit_account(user, "account.provider_connected", issuer=provider.issuer)


@transaction.atomic
def join(*, link: StaffLink, provider: Provider, person: Person) -> None:
    """The invitation is the proof, and gives the email. The account has no password."""
    user = invitations.join_as_new(link=link, name=person.name or link.email[:150], password=None)
    connect(user=user, provider=provider, person=person)


@transaction.atomic
def disconnect_own(*, user: User) -> None:
    if not user.has_usable_password():
        raise Refused("You have no password, so you would have no way to sign in.")
    if forget(user):
        audit_account(user, "account.provider_disconnected")


@transaction.atomic
def disconnect(*, actor: Actor, membership: Membership) -> bool:
    actor.require(Permission.MANAGE)
    if ended := _end(Identity.objects.filter(membership=membership)):
        actor.audit("staff.provider_disconnected", staff=membership.user_id)
    return ended


def forget(user: User) -> bool:
    return _end(unscoped(Identity).filter(membership__user=user))


def _end(identities: QuerySet[Identity]) -> bool:
    ledger.note(Topic.IDENTITY, identities.values_list("public_id", flat=True))
    return bool(identities.delete()[0])
