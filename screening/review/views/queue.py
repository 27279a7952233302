from hashlib import sha256
from http import HTTPStatus
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from screening.children.models import Screening
from screening.clinics import repeats
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.clinics.scoping import unscoped
from screening.review.deciding import worklists
from screening.review.forms import QueueFilter, SearchForm
from screening.review.models import Case, Report, SecondLook
from screening.review.reporting import reports
from screening.review.second_looks import sending
from screening.review.views import lists
from screening.web import paging
from screening.web.htmx import is_htmx

LAST_LIST = "queue"  # in the session: the list and filters that "Next child" follows


@staff_view(Permission.REVIEW)
def queue(request: HttpRequest, actor: Actor) -> HttpResponse:
    today = actor.clinic.today()
    context = lists.context(
        worklists.cases(today),
        QueueFilter(request.GET),
        related=("screening__child", "report", "owner", "second_look"),
        public_id=worklists.CASE_ID,
    )
    page = context["page"]
    elsewhere = {
        "stalled": paging.count(worklists.referrals(today)["stalled"].rows),
        "from_families": paging.count(worklists.referrals(today)["families"].rows),
        "borderline": paging.count(sending.candidates()),
        "clear": paging.count(worklists.clear_repeats()),
    }
    # These screenings are the clinic's own. Scoped again, SQLite would read every second look.
    looks = unscoped(SecondLook).filter(repeat__in=[case.screening_id for case in page.rows])
    repeated = set(looks.values_list("repeat", flat=True))
    rows = [(case.pk, case.version, case.screening.child.updated_at) for case in page.rows]
    held_up = reports.are_held_up(actor.clinic)
    shown = (today, context["tabs"], elsewhere, held_up, rows, sorted(repeated), page.has_more)
    state = sha256(repr(shown).encode()).hexdigest()
    context |= elsewhere | {"today": today, "held_up": held_up, "state": state, "repeats": repeated}
    if not is_htmx(request):
        actor.audit("queue.viewed")
        _remember_list(request, is_history=context["worklist"].is_history)
        return render(request, "clinician/queue/page.html", context | {"search": SearchForm()})
    if request.headers.get("Queue-State") == state:
        # Swapping in the same list would make a screen reader start again.
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return render(request, "clinician/queue/update.html", context)


@staff_view(Permission.REVIEW)
def next_child(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    """Chosen at the click, so never a case that a colleague has decided since the page loaded."""
    query = request.session.get(LAST_LIST, "")
    _, rows = lists.chosen(worklists.cases(actor.clinic.today()), QueueFilter(QueryDict(query)))
    current = Case.objects.filter(screening__public_id=screening_id).first()
    if case := worklists.next_case(rows, current):
        return redirect("review:report", case.screening.public_id)
    return redirect(reverse("review:queue", query=QueryDict(query)))


@repeats.harmless
@staff_view(Permission.REVIEW)
def search(request: HttpRequest, actor: Actor) -> HttpResponse:
    """By POST, which keeps a name out of addresses, logs and the browser's history."""
    form = SearchForm(request.POST)
    if not form.is_valid():
        if request.POST:
            messages.warning(request, str(form.errors["words"][0]))
        return redirect("review:queue")
    found = worklists.search(actor.clinic, form.cleaned_data["words"])
    # These children are the clinic's own. Scoped again, SQLite would read every screening.
    theirs = unscoped(Screening).filter(child__in=found.rows).select_related("child")
    by_name = ("child__family_key", "child__given_key", "child", "-screened_on")
    screenings = Report.assessed(theirs).order_by(*by_name)
    actor.audit("queue.searched")
    context = {"search": form, "screenings": screenings, "has_more": found.has_more}
    return render(request, "clinician/queue/found.html", context)


def _remember_list(request: HttpRequest, *, is_history: bool) -> None:
    choice = request.GET.copy()
    choice.pop("after", None)
    query = "" if is_history else choice.urlencode()
    if query != request.session.get(LAST_LIST, ""):
        request.session[LAST_LIST] = query
