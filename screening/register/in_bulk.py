"""Inviting many families: those that are ticked, or a whole list with its filter."""

from collections import Counter
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from screening.children.models import Child
from screening.children.selection import SelectionForm
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.outreach.inviting import due, invitations, needless, printing
from screening.outreach.sending import reach
from screening.register import listing
from screening.web import paging

MOST_SLIPS = 200  # at a time, as each link is made while staff wait
ORDER = ("group", "family_key", "given_key", "pk")


class ListForm(SelectionForm):
    show = forms.ChoiceField(choices=listing.TITLES, required=False)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        children = Child.objects.order_by(*ORDER)
        self.fields["child"] = forms.ModelMultipleChoiceField(
            children, to_field_name="public_id", required=False
        )
        # The last child of the slips that have been printed.
        self.fields["after"] = forms.ModelChoiceField(
            children, to_field_name="public_id", required=False
        )

    @property
    def query(self) -> dict[str, Any]:
        return self.selection.query | {"show": self.cleaned_data.get("show") or "all"}

    @property
    def back(self) -> str:
        return reverse("register:list", query=self.query)

    def whole_list(self, actor: Actor) -> QuerySet[Child]:
        ids = listing.child_ids(self.query["show"], actor.clinic, self.selection)
        fitting = due.of_an_age_to_screen(actor.clinic)
        return Child.objects.filter(fitting, pk__in=ids.order_by()).order_by(*ORDER)


@staff_view(Permission.INVITE)
@require_POST
def invite(request: HttpRequest, actor: Actor) -> HttpResponse:
    if len(request.POST.getlist("child")) > paging.PAGE_SIZE:
        messages.error(request, "Tick the children to invite.")
        return redirect("register:list")
    form, action = ListForm(request.POST), request.POST.get("action")
    response = None
    if not form.is_valid():
        messages.error(request, "That page was out of date. Tick the children to invite.")
    elif action == "whole_list":
        response = _confirm(request, actor, form)
    elif action == "print_all":
        response = _print_all(request, actor, form)
    elif action in ("email_all", "email_all_due"):
        _send_to_all(request, actor, form, only_due=action == "email_all_due")
    elif not (ticked := list(form.cleaned_data["child"])):
        messages.error(request, "Tick the children to invite.")
    elif action == "print":
        response = _print(request, actor, form, ticked)
    else:
        _send_to_each(request, actor, _needing_it(request, actor, ticked))
    return response or redirect(form.back)


def _confirm(request: HttpRequest, actor: Actor, form: ListForm) -> HttpResponse | None:
    if not (count := form.whole_list(actor).count()):
        messages.warning(request, "No screen fits the age of any child on this list.")
        return None
    context = {
        "count": count,
        "title": listing.TITLES[form.query["show"]],
        "filters": form,
        "query": form.query,
        "back": form.back,
        "most_slips": MOST_SLIPS,
        "send": reach.in_words(),
    }
    return render(request, "clinician/children/whole_list.html", context)


def _send_to_all(request: HttpRequest, actor: Actor, form: ListForm, only_due: bool) -> None:
    if only_due or form.query["show"] == "due":
        invitations.invite_all_due(actor=actor, among=form.selection)
    else:
        ids = form.whole_list(actor).filter(reach.has_address()).values_list("pk", flat=True)
        invitations.invite_all(actor=actor, child_ids=list(ids))
    messages.success(
        request,
        "Invitations are being queued. Children whose families cannot be reached stay here.",
    )


def _print_all(request: HttpRequest, actor: Actor, form: ListForm) -> HttpResponse | None:
    children, last = form.whole_list(actor), form.cleaned_data["after"]
    batch = paging.following(children, last, size=MOST_SLIPS, named_by="public_id")
    following = form.query | {"after": batch.onward} if batch.has_more else None
    return _print(request, actor, form, batch.rows, following)


def _print(
    request: HttpRequest,
    actor: Actor,
    form: ListForm,
    children: list[Child],
    following: dict[str, Any] | None = None,
) -> HttpResponse | None:
    slips = [printing.slip(actor, child) for child in _needing_it(request, actor, children)]
    if not (slips or following):
        return None
    context = {"slips": slips, "back": form.back, "following": following}
    return render(request, "clinician/invitations/slips.html", context)


def _needing_it(request: HttpRequest, actor: Actor, children: list[Child]) -> list[Child]:
    reasons = {child: needless.why_not_invite(child, actor.clinic) for child in children}
    for reason, count in Counter(filter(None, reasons.values())).items():
        text = f"Left out: {count} famil{pluralize(count, 'y,ies')} {reason}."
        messages.warning(request, f"{text} You can still invite from a child’s own page.")
    return [child for child, reason in reasons.items() if not reason]


def _send_to_each(request: HttpRequest, actor: Actor, children: list[Child]) -> None:
    left_out = invitations.invite_each_by_message(actor=actor, children=children)
    if queued := len(children) - len(left_out):
        text = f"{queued} invitation{pluralize(queued, ' is,s are')} waiting to be sent."
        messages.success(request, text)
    if left_out:
        text = f"{len(left_out)} famil{pluralize(left_out, 'y,ies')} cannot be reached."
        messages.warning(request, f"{text} Share or print their links instead.")
