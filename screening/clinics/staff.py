"""What an admin does to a member of staff."""

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import Q

from screening.clinics import sites
from screening.clinics.actors import Actor, Permission
from screening.clinics.models import Membership, Role, Site, StaffLink, User
from screening.clinics.scoping import unscoped
from screening.errors import Refused
from screening.jobs import kinds
from screening.jobs.services import enqueue
from screening.ledger import entries as ledger
from screening.ledger.models import Topic


@transaction.atomic
def change_role(*, actor: Actor, membership: Membership, role: str) -> None:
    _lock(actor, membership)
    if role == membership.role:
        return
    actor.audit("staff.role_changed", staff=membership.user_id, was=membership.role, role=role)
    membership.role = role
    membership.save()
    if role == Role.CLINIC_ADMIN:
        limit_to_sites(actor=actor, membership=membership, site_ids=None)
    _hand_over(actor, membership)


@transaction.atomic
def limit_to_sites(*, actor: Actor, membership: Membership, site_ids: list[int] | None) -> None:
    """None lifts the limit. Their open cases at other sites go to colleagues."""
    _lock(actor, membership)
    before, site_ids = membership.site_ids, checked_sites(membership.role, site_ids)
    if site_ids == before:
        return
    membership.site_ids = site_ids
    membership.save()
    actor.audit("staff.sites_changed", staff=membership.user_id, name=sites.names(site_ids))
    if site_ids is None:
        ledger.note(Topic.SITES, [membership.public_id], ledger.ALLOWED)
    elif before is None or set(before) - set(site_ids):
        ledger.note(Topic.SITES, [membership.public_id])
    enqueue(kinds.ReassignCases(), clinic_id=membership.clinic_id)


def checked_sites(role: str, site_ids: list[int] | None) -> list[int] | None:
    if site_ids is None:
        return None
    if role == Role.CLINIC_ADMIN:
        # They could lift their own limit, make an API token, or read the audit trail.
        raise Refused("An admin sees every site.")
    return sorted(Site.objects.filter(pk__in=site_ids).values_list("pk", flat=True))


@transaction.atomic
def disable(*, actor: Actor, membership: Membership) -> None:
    _lock(actor, membership)
    membership.is_active = False
    membership.save()
    # The account before its links, as a password reset takes them in that order.
    membership.user.end_sessions()
    _hand_over(actor, membership)
    actor.audit("staff.disabled", staff=membership.user_id)


@transaction.atomic
def enable(*, actor: Actor, membership: Membership) -> None:
    _lock(actor, membership)
    membership.is_active = True
    membership.save()
    _note_access(membership)
    actor.audit("staff.enabled", staff=membership.user_id)


@transaction.atomic
def reset_second_factor(*, actor: Actor, membership: Membership) -> None:
    _lock(actor, membership)
    require_recoverable(actor.user, membership)
    remove_second_factor(membership.user)
    actor.audit("staff.second_factor_reset", staff=membership.user_id)


def remove_second_factor(user: User) -> None:
    Authenticator.objects.filter(user=user).delete()
    User.objects.filter(pk=user.pk).update(has_factor_at_provider=False)
    user.end_sessions()
    note_sign_in_changed(user)


@transaction.atomic
def note_sign_in_changed(user: User) -> None:
    """So that no restore lets the old password and second factor in again."""
    memberships = unscoped(Membership).filter(user=user)
    ledger.note(Topic.SIGN_IN, memberships.values_list("public_id", flat=True))


def bar_to_recovery(admin: User | None, membership: Membership) -> str:
    """Why this admin may not copy a password link for the account or reset its second factor.

    The two together hand the account over, with all else that it can open.
    """
    if membership.user == admin:
        return "Change your own details, password and second factor on your account page."
    if membership.reaches_beyond_clinic:
        return (
            "This account has access beyond this clinic, so only its owner or the person "
            "who runs the server can recover it."
        )
    return ""


def require_recoverable(admin: User | None, membership: Membership) -> None:
    if reason := bar_to_recovery(admin, membership):
        raise Refused(reason)


def _lock(actor: Actor, membership: Membership) -> None:
    """Changes take turns, or two admins could remove each other at the same moment."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    membership.refresh_from_db(from_queryset=Membership.objects.all())


def _note_access(membership: Membership) -> None:
    value = membership.role if membership.is_active else ledger.ENDED
    ledger.note(Topic.ACCESS, [membership.public_id], value)


def _hand_over(actor: Actor, membership: Membership) -> None:
    # A restore must disable even the last admin, whose successor its backup may not know.
    if (
        actor.user
        and not Membership.objects.filter(role=Role.CLINIC_ADMIN, is_active=True).exists()
    ):
        raise Refused("A clinic needs an admin. Make someone else an admin first.")
    _note_access(membership)
    # A former admin may have kept the links that they copied.
    user = membership.user
    StaffLink.objects.filter(Q(issued_by=user) | Q(email=user.email)).delete()
    enqueue(kinds.RevokeTokensOf(user=user.pk), clinic_id=membership.clinic_id)
    enqueue(kinds.PauseEndpointsOf(user=user.pk), clinic_id=membership.clinic_id)
    enqueue(kinds.ReassignCases(), clinic_id=membership.clinic_id)
