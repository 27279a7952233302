"""Lists whose cases are ticked and dealt with together. Unlike the queue, they hold still."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from screening.children import contact
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.review.deciding import bulk, worklists
from screening.review.forms import BulkForm, ListFilter
from screening.review.models import Case
from screening.review.second_looks import sending
from screening.review.views import lists
from screening.web import paging


class Note(NamedTuple):
    """What a list says about one of its cases."""

    obstacle: str
    doubt: str = ""
    about: object = ""  # whatever else its template shows


@staff_view(Permission.REVIEW)
def second_look(request: HttpRequest, actor: Actor) -> HttpResponse:
    def notes(cases: list[Case]) -> Iterable[Note]:
        for case in cases:
            about = "" if contact.is_possible(case.screening.child) else "No email or texts."
            yield Note(sending.obstacle(case, actor.clinic), about=about)

    page, done = "second_looks/send.html", "Sent for a second look"
    return ticking_page(request, actor, bulk.SECOND_LOOK, page, done, notes)


@staff_view(Permission.REVIEW)
def clear_repeats(request: HttpRequest, actor: Actor) -> HttpResponse:
    def notes(cases: list[Case]) -> Iterable[Note]:
        return (Note(bulk.obstacle_to_closing(case, actor.clinic)) for case in cases)

    page = "second_looks/close.html"
    return ticking_page(request, actor, bulk.CLOSE_CLEAR, page, "Closed", notes)


def ticking_page(
    request: HttpRequest,
    actor: Actor,
    action: bulk.Action,
    template: str,
    done: str,
    notes: Callable[[list[Case]], Iterable[Note]],
) -> HttpResponse:
    filters = ListFilter(request.GET)
    if request.method == "POST":
        return _act(request, actor, action, filters, done)
    as_of, rows = timezone.now(), action.rows().filter(filters.wanted(Case))
    shown = rows.select_related("screening__child", "report", "owner", "second_look__repeat")
    shared = ("screening__clinic", "screening__child__clinic", "screening__child__site")
    shown = shown.prefetch_related(*shared, "screening__child__consents")
    page = lists.page(shown, filters, worklists.CASE_ID)
    actor.audit("queue.viewed")
    context = {
        "rows": [
            (case, note.obstacle, bulk.caution(case, note.doubt), note.about)
            for case, note in zip(page.rows, notes(page.rows), strict=True)
        ],
        "page": page,
        "filters": filters,
        "count": paging.count(rows),
        "as_of": as_of.isoformat(),
        "repeat_on": sending.repeat_day(actor.clinic),
    }
    return render(request, f"clinician/{template}", context)


def _act(
    request: HttpRequest, actor: Actor, action: bulk.Action, filters: ListFilter, done: str
) -> HttpResponse:
    form, owner = BulkForm(request.POST), filters.valid.get("owner")
    # An owner who has since left must not widen "all" to everybody's cases.
    if not form.is_valid() or filters.errors:
        messages.error(request, "That page was out of date, and nothing was done. Try again.")
        return redirect(request.path)
    if as_of := form.cleaned_data["all_as_of"]:
        bulk.act_on_all(
            actor=actor,
            action=action,
            as_of=as_of,
            owner=owner and owner.pk,
            among=filters.selection,
        )
        messages.success(
            request, "They are being worked through. Any that need you will stay in the queue."
        )
        return redirect("review:queue")
    result = bulk.each(action.service, actor=actor, seen=form.cleaned_data["cases"])
    if number := len(result.cases):
        messages.success(request, f"{done}: {number} case{'s' * (number > 1)}.")
    for case, why in result.left:
        messages.warning(request, f"{case.screening.child.name} was left out. {why}")
    if not (result.cases or result.left):
        messages.warning(request, "Tick at least one child.")
    if action.rows().filter(filters.wanted(Case)).exists():
        return redirect(request.get_full_path())
    return redirect("review:queue")
