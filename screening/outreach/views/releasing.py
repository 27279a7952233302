from collections.abc import Iterable
from typing import Any, cast
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.html import escape
from django.views.decorators.http import require_POST

from screening.children import screenings
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.errors import Refused
from screening.outreach.models import Channel
from screening.outreach.sending import reach, releasing
from screening.review.forms import EditForm
from screening.review.models import Case
from screening.review.telling import releases
from screening.review.views import in_bulk
from screening.review.writing import letters
from screening.review.writing.casefile import case_files
from screening.web import refusals


class ReleaseForm(EditForm):
    text_digest = forms.CharField(max_length=64, widget=forms.HiddenInput)
    # Any text, so that one that has changed since the page was drawn is refused in plain words.
    address = forms.CharField(label="Send the link to", max_length=254, widget=forms.RadioSelect)
    address_checked = forms.BooleanField(
        label="I have checked with the family that this is theirs", required=False
    )

    def __init__(self, *args: Any, case: Case, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        ways = releasing.ways(case.screening)
        cast(forms.RadioSelect, self.fields["address"].widget).choices = [
            (way.address, f"{Channel(way.channel).label}: {way.address}") for way in ways
        ]
        self.initial["address"] = ways[0].address if ways else ""
        if doubts := set(filter(None, (reach.doubt(case.screening, way.channel) for way in ways))):
            self.fields["address_checked"].help_text = escape(" ".join(sorted(doubts)))
        else:
            del self.fields["address_checked"]


@staff_view(Permission.REVIEW)
def release(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    case = get_object_or_404(Case, screening__public_id=screening_id)
    if request.method == "POST":
        return _release(request, actor, case)
    letter, screening = releasing.letter_of(case), case.screening
    if letter is None:
        raise Http404
    seen = {"version": case.version, "text_digest": letters.digest(letter.text)}
    screenings.audit(actor, screening, "letter.viewed", kind=letter.kind)
    way = reach.way_to(screening.child, releasing.NEWS)
    context = {
        "document": letter,
        "file": letter.file,
        "case": case,
        "screening": screening,
        "child": screening.child,
        "obstacle": releasing.obstacle(letter) or way.obstacle,
        "form": ReleaseForm(initial=seen, case=case),
        "days_to_open": releasing.TIME_TO_OPEN.days,
    }
    return render(request, "clinician/releases/page.html", context)


def _release(request: HttpRequest, actor: Actor, case: Case) -> HttpResponse:
    """After a refusal the page is drawn afresh, so that what is released next has been seen."""
    form, screening = ReleaseForm(request.POST, case=case), case.screening
    try:
        if not form.is_valid():
            raise Refused("Choose where to send the link.")
        releasing.release(actor=actor, case=case, **form.cleaned_data)
    except Refused as refusal:
        messages.error(request, f"Nothing was released. {refusal}")
        return redirect(request.path)
    messages.success(request, f"{screening.child.name}: the letter is released.")
    then = "review:next_child" if "then_next" in request.POST else "review:report"
    return redirect(then, screening.public_id)


@staff_view(Permission.REVIEW)
@require_POST
def take_back(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    case, form = get_object_or_404(Case, screening__public_id=screening_id), EditForm(request.POST)
    with refusals.as_message(request):
        version = form.cleaned_data["version"] if form.is_valid() else 0
        releases.take_back(actor=actor, case=case, version=version)
        messages.success(request, "The letter is taken back, and its link no longer works.")
    return redirect("review:report", screening_id)


@staff_view(Permission.REVIEW)
def release_in_bulk(request: HttpRequest, actor: Actor) -> HttpResponse:
    def notes(cases: list[Case]) -> Iterable[in_bulk.Note]:
        for letter in map(releasing.Unread, case_files([case.screening for case in cases])):
            yield in_bulk.Note(letter.obstacle, letter.doubt, about=letter)

    page, done = "releases/in_bulk.html", "Letter released"
    return in_bulk.ticking_page(request, actor, releasing.IN_BULK, page, done, notes)
