"""Forgotten passwords. A new one never signs anyone in, so the second factor still stands."""

from django.db import transaction

from screening.clinics import staff, staff_links
from screening.clinics.actors import Actor, Permission, audit_account
from screening.clinics.models import Membership, StaffLink, User
from screening.clinics.scoping import unscoped
from screening.clinics.sso import identities

PASSWORD = StaffLink.Purpose.PASSWORD


@transaction.atomic
def ask_for_link(*, email: str) -> None:
    if user := User.objects.filter(email=email.lower(), is_active=True).first():
        staff_links.issue(PASSWORD, by_mail=True, email=user.email)
        audit_account(user, "account.password_link_requested")


@transaction.atomic
def issue_link(*, actor: Actor, membership: Membership, by_mail: bool) -> str | None:
    """A mail reaches only the account's owner. A copied link is in the admin's hands."""
    actor.require(Permission.MANAGE)
    user = membership.user
    if not by_mail:
        staff.require_recoverable(actor.user, membership)
    withdraw_links(user)
    actor.audit("staff.password_link_issued", staff=user.pk, by_mail=by_mail)
    return staff_links.issue(
        PASSWORD, by_mail=by_mail, email=user.email, clinic=actor.clinic, issued_by=actor.user
    )


@transaction.atomic
def reset(*, link: StaffLink, password: str) -> User:
    user = User.objects.select_for_update().get(email=link.email)
    if link.issued_by and link.delivery == StaffLink.Delivery.COPIED:
        # The account may have joined another clinic since the link was made.
        membership = unscoped(Membership).get(clinic=link.clinic, user=user)
        staff.require_recoverable(link.issued_by, membership)
    staff_links.spend(link)
    user.set_password(password)
    user.save(update_fields=["password"])
    withdraw_links(user)
    staff.note_sign_in_changed(user)
    audit_account(user, "account.password_reset")
    return user


@transaction.atomic
def stop(*, actor: Actor, user: User) -> None:
    """The account then opens only by a link to choose a new one."""
    actor.require(Permission.MANAGE)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    withdraw_links(user)
    actor.audit("staff.password_stopped", staff=user.pk)


def links_for(user: User) -> list[StaffLink]:
    return list(unscoped(StaffLink).filter(purpose=PASSWORD, email=user.email).order_by("-pk"))


def withdraw_links(user: User) -> None:
    unscoped(StaffLink).filter(purpose=PASSWORD, email=user.email).delete()


@transaction.atomic
def recover_from_command_line(*, user: User, lost_second_factor: bool) -> str | None:
    identities.forget(user)  # Whoever took the account may have connected their own.
    if lost_second_factor:
        staff.remove_second_factor(user)
    for clinic_id in unscoped(Membership).filter(user=user).values_list("clinic", flat=True):
        Actor.system(clinic_id).audit(
            "staff.recovered_by_operator", staff=user.pk, second_factor=lost_second_factor
        )
    return staff_links.issue(PASSWORD, by_mail=False, email=user.email)
