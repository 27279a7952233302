from collections.abc import Callable, Iterable
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Exists, OuterRef
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from screening.clinics import details, invitations, passwords, sites, staff
from screening.clinics.access import has_second_factor, staff_view
from screening.clinics.actors import Actor, Permission
from screening.clinics.forms.people import DetailsForm, InvitationForm, StoredRoleForm, wants_mail
from screening.clinics.models import Membership, StaffLink
from screening.clinics.sso import identities
from screening.errors import Conflict, Refused
from screening.web import refusals
from screening.web.forms import holding

# By the value of the button that was pressed: the service, and what to say afterwards.
CHANGES: dict[str, tuple[Callable[..., object], str]] = {
    "disable": (staff.disable, "{} is disabled and signed out. Their open cases go to colleagues."),
    "enable": (staff.enable, "{} can sign in again."),
    "disconnect": (identities.disconnect, "{} now needs a password to sign in."),
    "reset_second_factor": (
        staff.reset_second_factor,
        "{} will set up a new authenticator app when they next sign in.",
    ),
}


@staff_view(Permission.MANAGE)
def staff_list(request: HttpRequest, actor: Actor) -> HttpResponse:
    enrolled = Exists(Authenticator.objects.filter(user=OuterRef("user")))
    members = Membership.objects.select_related("user").annotate(enrolled=enrolled)
    invited = StaffLink.objects.filter(purpose=invitations.INVITATION)
    context = {
        "members": _with_sites(members.order_by("-is_active", "user__name")),
        "invitations": _with_sites(invited.order_by("email")),
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "admin/staff/list.html", context)


@staff_view(Permission.MANAGE)
def invite(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        try:
            address = invitations.invite(
                actor=actor, by_mail=wants_mail(request.POST), **form.cleaned_data
            )
        except Conflict as conflict:
            messages.error(request, str(conflict))
            return redirect("staff_list")
        except Refused as refusal:
            form.add_error("email", str(refusal))
        else:
            email = form.cleaned_data["email"]
            return hand_over(request, address, email, "7 days", reverse("staff_list"))
    context = {"form": form, "mail_is_set_up": settings.MAIL_IS_SET_UP}
    return render(request, "admin/staff/invite.html", context)


@staff_view(Permission.MANAGE)
@require_POST
def withdraw_invitation(request: HttpRequest, actor: Actor, public_id: UUID) -> HttpResponse:
    link = get_object_or_404(StaffLink, public_id=public_id, purpose=invitations.INVITATION)
    invitations.withdraw(actor=actor, link=link)
    messages.success(request, f"The invitation to {link.email} no longer works.")
    return redirect("staff_list")


@staff_view(Permission.MANAGE)
def member(request: HttpRequest, actor: Actor, public_id: UUID) -> HttpResponse:
    membership = get_object_or_404(Membership, public_id=public_id)
    with holding(request, actor.clinic, membership):
        form = StoredRoleForm(request.POST or None, membership=membership)
        if form.is_valid():
            with refusals.as_message(request):
                role, site_ids = form.cleaned_data["role"], form.cleaned_data["site_ids"]
                staff.change_role(actor=actor, membership=membership, role=role)
                staff.limit_to_sites(actor=actor, membership=membership, site_ids=site_ids)
                saved = membership.get_role_display().lower()
                if membership.site_ids is not None:
                    saved += f", at {sites.names(membership.site_ids)}"
                messages.success(request, f"The role of {membership.user} is saved: {saved}.")
                return _after_change(actor, membership)
            return redirect("staff_member", public_id)
    context = {
        "member": membership,
        "form": form,
        "enrolled": has_second_factor(membership.user) or membership.user.has_factor_at_provider,
        "identity": identities.of(membership),
        "bar_to_recovery": staff.bar_to_recovery(actor.user, membership),
        "password_links": passwords.links_for(membership.user)[:1],
        "mail_is_set_up": settings.MAIL_IS_SET_UP,
    }
    return render(request, "admin/staff/member.html", context)


@staff_view(Permission.MANAGE)
def member_details(request: HttpRequest, actor: Actor, public_id: UUID) -> HttpResponse:
    membership = get_object_or_404(Membership, public_id=public_id)
    if staff.bar_to_recovery(actor.user, membership):
        return redirect("staff_member", public_id)  # which says why, and who can
    with holding(request, membership.user):
        form = DetailsForm(request.POST or None, user=membership.user)
        if form.is_valid():
            with refusals.on_form(form, "email"):
                details.correct(actor=actor, membership=membership, **form.cleaned_data)
                user = membership.user
                messages.success(request, f"Saved. {user} signs in as {user.email}.")
                return redirect("staff_member", public_id)
    return render(request, "account/details.html", {"form": form, "member": membership})


@staff_view(Permission.MANAGE)
@require_POST
def change(request: HttpRequest, actor: Actor, public_id: UUID) -> HttpResponse:
    membership = get_object_or_404(Membership, public_id=public_id)
    if (chosen := request.POST.get("change", "")) not in CHANGES:
        raise BadRequest
    service, outcome = CHANGES[chosen]
    with refusals.as_message(request):
        service(actor=actor, membership=membership)
        messages.success(request, outcome.format(membership.user))
        return _after_change(actor, membership)
    return redirect("staff_member", public_id)


@staff_view(Permission.MANAGE)
@require_POST
def password_link(request: HttpRequest, actor: Actor, public_id: UUID) -> HttpResponse:
    membership = get_object_or_404(Membership, public_id=public_id)
    page = reverse("staff_member", args=[public_id])
    with refusals.as_message(request):
        address = passwords.issue_link(
            actor=actor, membership=membership, by_mail=wants_mail(request.POST)
        )
        return hand_over(request, address, membership.user.email, "an hour", page)
    return redirect(page)


def hand_over(
    request: HttpRequest, address: str | None, email: str, lifetime: str, back: str
) -> HttpResponse:
    """A copied link is shown in this response alone: a message would keep it in the session."""
    if address is None:
        messages.success(request, f"An email to {email} is waiting to go.")
        return redirect(back)
    context = {"address": address, "email": email, "lifetime": lifetime, "back": back}
    return render(request, "admin/staff/link.html", context)


def _with_sites(people: Iterable[Membership | StaffLink]) -> list[tuple[object, str]]:
    return [(each, "" if each.site_ids is None else sites.names(each.site_ids)) for each in people]


def _after_change(actor: Actor, membership: Membership) -> HttpResponse:
    # An admin who has stepped down can no longer open the list.
    return redirect("home" if membership.user == actor.user else "staff_list")
