"""A clinic's endpoints and their logs, and the system admin's pages for private addresses."""

from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from screening.clinics.access import signed_in_user, staff_view, system_admin_view
from screening.clinics.actors import Actor, Permission
from screening.clinics.scoping import across_clinics, unscoped
from screening.web import paging, refusals
from screening.web.forms import holding
from screening.webhooks import deliveries, endpoints, signing
from screening.webhooks.forms import AllowanceForm, EndpointForm
from screening.webhooks.models import UNDELIVERED, Endpoint, Subject

Actions = dict[str, tuple[Callable[..., None], str]]
ON_AN_ENDPOINT: Actions = {
    "test": (deliveries.send_test, "A test is on its way. Reload to see what came of it."),
    "pause": (endpoints.pause, "It is paused. Its events will wait."),
    "resume": (endpoints.resume, "It is running again, and the events that waited are being sent."),
    "replay": (deliveries.replay_all, "The undelivered events are being sent again."),
    "remove": (endpoints.remove, "The endpoint is removed."),
}
ON_A_DELIVERY: Actions = {
    "replay": (deliveries.replay, "The event is being sent again."),
    "discard": (deliveries.discard, "The event is discarded."),
}


@staff_view(Permission.MANAGE)
def listing(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = EndpointForm(request.POST or None, initial={"subjects": Subject.values})
    if form.is_valid():
        with refusals.on_form(form):
            return _show_secret(request, *endpoints.add(actor=actor, **form.cleaned_data))
    rows = [(each, deliveries.owed_to(each).count()) for each in Endpoint.objects.order_by("name")]
    return render(request, "admin/webhooks/list.html", {"form": form, "rows": rows})


@staff_view(Permission.MANAGE)
@require_safe
def log(request: HttpRequest, actor: Actor, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, public_id=endpoint_id)
    rows = endpoint.deliveries.order_by("-pk")
    if only_undelivered := request.GET.get("show") == "undelivered":
        rows = rows.filter(UNDELIVERED)
    context = {
        "endpoint": endpoint,
        "subjects": [label for value, label in Subject.choices if value in endpoint.subjects],
        "has_secret": bool(signing.secrets_of(endpoint)),
        "owed": deliveries.owed_to(endpoint).count(),
        "only_undelivered": only_undelivered,
        "page": paging.numbered(request.GET, rows),
        "kept_days": deliveries.KEPT_FOR.days,
    }
    return render(request, "admin/webhooks/log.html", context)


@staff_view(Permission.MANAGE)
def change(request: HttpRequest, actor: Actor, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, public_id=endpoint_id)
    with holding(request, endpoint):
        form = EndpointForm(request.POST or None, initial=vars(endpoint).copy())
        if form.is_valid():
            endpoints.change(actor=actor, endpoint=endpoint, **form.cleaned_data)
            messages.success(request, "The endpoint is saved.")
            return redirect("webhooks:log", endpoint_id)
    context = {"endpoint": endpoint, "form": form, "owed": deliveries.owed_to(endpoint).count()}
    return render(request, "admin/webhooks/change.html", context)


@staff_view(Permission.MANAGE)
@require_POST
def rotate(request: HttpRequest, actor: Actor, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, public_id=endpoint_id)
    with holding(request, endpoint):
        return _show_secret(request, endpoint, endpoints.rotate(actor=actor, endpoint=endpoint))


@staff_view(Permission.MANAGE)
@require_POST
def act(request: HttpRequest, actor: Actor, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, public_id=endpoint_id)
    _carry_out(request, ON_AN_ENDPOINT, actor=actor, endpoint=endpoint)
    return redirect("webhooks:log", endpoint_id) if endpoint.pk else redirect("webhooks:list")


@staff_view(Permission.MANAGE)
@require_POST
def act_on_delivery(
    request: HttpRequest, actor: Actor, endpoint_id: UUID, event_id: UUID
) -> HttpResponse:
    endpoint = get_object_or_404(Endpoint, public_id=endpoint_id)
    delivery = get_object_or_404(endpoint.deliveries, event_id=event_id)
    _carry_out(request, ON_A_DELIVERY, actor=actor, delivery=delivery)
    return redirect("webhooks:log", endpoint_id)


@system_admin_view
@require_safe
def allowances(request: HttpRequest) -> HttpResponse:
    every = list(unscoped(Endpoint).select_related("clinic").order_by("clinic__name", "name"))
    return render(request, "admin/webhooks/allowances.html", {"endpoints": every})


@system_admin_view
def allowance(request: HttpRequest, endpoint_id: UUID) -> HttpResponse:
    endpoint = get_object_or_404(unscoped(Endpoint), public_id=endpoint_id)
    with across_clinics(), holding(request, endpoint):
        form = AllowanceForm(request.POST or None, initial=vars(endpoint).copy())
        if form.is_valid():
            user, seen = signed_in_user(request), request.POST.get("seen", "")
            with refusals.on_form(form):
                endpoints.allow_private(
                    user=user, endpoint=endpoint, seen=seen, **form.cleaned_data
                )
                messages.success(request, "The allowance is saved.")
                return redirect("webhooks:allowances")
    return render(request, "admin/webhooks/allowance.html", {"endpoint": endpoint, "form": form})


def _carry_out(request: HttpRequest, actions: Actions, **arguments: object) -> None:
    if (name := request.POST.get("action", "")) not in actions:
        raise Http404
    service, done = actions[name]
    with refusals.as_message(request, messages.WARNING, done=done):
        service(**arguments)


def _show_secret(request: HttpRequest, endpoint: Endpoint, secret: str) -> HttpResponse:
    """In this very reply: a redirect would have to keep it in the session."""
    return render(request, "admin/webhooks/secret.html", {"endpoint": endpoint, "secret": secret})
