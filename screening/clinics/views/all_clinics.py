"""The system admin's pages. They show clinics and their admins, and nothing about a child."""

from django.conf import settings
from django.contrib import messages
from django.db.models import Prefetch
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from screening.clinics import invitations, services
from screening.clinics.access import signed_in_user, system_admin_view
from screening.clinics.forms.clinic import NewClinicForm
from screening.clinics.forms.people import InviteeForm, wants_mail
from screening.clinics.forms.provider import ProviderForm
from screening.clinics.models import Clinic, Membership, Role, StaffLink
from screening.clinics.scoping import unscoped
from screening.clinics.sso import protocol, providers
from screening.clinics.views.staff import hand_over
from screening.web import refusals


@system_admin_view
def clinic_list(request: HttpRequest) -> HttpResponse:
    admins = unscoped(Membership).filter(role=Role.CLINIC_ADMIN, is_active=True)
    clinics = (
        Clinic.objects.select_related("provider")
        .order_by("name")
        .prefetch_related(Prefetch("memberships", admins.select_related("user"), to_attr="admins"))
    )
    links = unscoped(StaffLink).filter(purpose=invitations.INVITATION)
    invited = {link.clinic_id: link for link in links}
    rows = [(clinic, invited.get(clinic.pk)) for clinic in clinics]
    return render(request, "admin/all_clinics/list.html", {"rows": rows})


@system_admin_view
def create(request: HttpRequest) -> HttpResponse:
    form = NewClinicForm(request.POST or None)
    if form.is_valid():
        values = form.cleaned_data
        name = values.pop("clinic_name")
        clinic = services.create_clinic(user=signed_in_user(request), name=name, **values)
        return redirect("clinic_first_admin", clinic.slug)
    return render(request, "admin/all_clinics/create.html", {"form": form})


@system_admin_view
def first_admin(request: HttpRequest, slug: str) -> HttpResponse:
    clinic = get_object_or_404(Clinic, slug=slug)
    form = InviteeForm(request.POST or None)
    if form.is_valid():
        email, by_mail = form.cleaned_data["email"], wants_mail(request.POST)
        with refusals.on_form(form):
            address = services.invite_first_admin(
                user=signed_in_user(request), clinic=clinic, email=email, by_mail=by_mail
            )
            return hand_over(request, address, email, "7 days", reverse("clinic_list"))
    context = {"form": form, "name": clinic.name, "mail_is_set_up": settings.MAIL_IS_SET_UP}
    return render(request, "admin/all_clinics/first_admin.html", context)


@system_admin_view
def single_sign_on(request: HttpRequest, slug: str) -> HttpResponse:
    clinic, provider = get_object_or_404(Clinic, slug=slug), providers.of(slug=slug)
    actor = services.system_admin_in(clinic, signed_in_user(request))
    form = ProviderForm(request.POST or None, provider=provider)
    with actor.in_clinic():
        if "remove" in request.POST:
            if provider:
                providers.remove(actor=actor, provider=provider)
            messages.success(request, f"Single sign-on is off for {clinic}.")
            return redirect("clinic_list")
        # The row is not held meanwhile, as the check waits for the provider.
        if form.is_valid():
            providers.save(actor=actor, **form.cleaned_data)
            messages.success(request, f"Single sign-on is saved for {clinic}.")
            return redirect("clinic_list")
    context = {"form": form, "name": clinic.name, "provider": provider}
    callback = protocol.callback_address(clinic)
    return render(request, "admin/all_clinics/provider.html", context | {"callback": callback})
