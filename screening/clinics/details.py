"""Correcting the name and email of a member of staff."""

from typing import Any

from allauth.account.models import EmailAddress
from django.db import IntegrityError, transaction
from django.utils import timezone

from screening.clinics import passwords, staff
from screening.clinics.actors import Actor, Permission, audit_account
from screening.clinics.models import Membership, User
from screening.errors import Refused


@transaction.atomic
def correct_own(*, user: User, name: str, email: str) -> None:
    if changes := _save(user, name, email):
        audit_account(user, "account.details_changed", **changes)


@transaction.atomic
def correct(*, actor: Actor, membership: Membership, name: str, email: str) -> None:
    """Whoever chooses the email gets the password links, so this is as guarded as recovery."""
    actor.require(Permission.MANAGE)
    _lock(membership.user)
    staff.require_recoverable(actor.user, membership)
    if changes := _save(membership.user, name, email):
        actor.audit("staff.details_changed", staff=membership.user_id, **changes)


def _lock(user: User) -> None:
    # Joining another clinic adds a row that refers to this one, and so waits for this lock.
    user.refresh_from_db(from_queryset=User.objects.select_for_update())


def _save(user: User, name: str, email: str) -> dict[str, Any]:
    """Return what changed, with the old values, as the trail shows everyone by today's name."""
    _lock(user)
    changes: dict[str, Any] = {}
    if name != user.name:
        changes |= {"old_name": user.name, "name": name}
    if (email := email.lower()) != user.email:
        changes |= {"old_email": user.email, "email": email}
        # Both go by the address, and would otherwise serve whoever has the old one next.
        passwords.withdraw_links(user)
        EmailAddress.objects.filter(user=user).delete()
    renamed_at = timezone.now() if changes else user.renamed_at
    try:
        User.objects.filter(pk=user.pk).update(name=name, email=email, renamed_at=renamed_at)
    except IntegrityError:
        raise Refused("Another account has this email.") from None
    user.refresh_from_db()
    return changes
