"""Follow-up questions: a parent's pages after the form, and a clinician's for a phone call."""

from http import HTTPStatus
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render

from qchat import presenters, responses
from qchat.assessment import gather
from qchat.follow_up import replies
from qchat.follow_up.forms import PhoneForm, RepliesForm
from qchat.follow_up.questions import QUESTIONS
from screening.children import screenings, switching
from screening.children.models import Screening
from screening.children.visits import Visit, instrument_view
from screening.clinics import repeats
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.web.forms import holding
from screening.web.htmx import wants_json

sent_view = instrument_view(responses.KEY, after_submit=True)


@sent_view
def offer(visit: Visit) -> HttpResponse:
    """The same for every family, whatever they answered."""
    if not replies.is_open_to(visit.screening, visit.actor.browser):
        return visit.redirect("children:resume")
    return visit.render("parent/qchat/follow_up_offer.html")


@repeats.harmless
@sent_view
def behaviour(visit: Visit, number: int) -> HttpResponse:
    request, screening = visit.request, visit.screening
    items = replies.items_for_family(responses.sheet(screening.pk))
    if not (replies.is_open_to(screening, visit.actor.browser) and 1 <= number <= len(items)):
        return visit.redirect("children:resume")
    item = items[number - 1]
    with holding(request, screening):
        form = RepliesForm(request.POST or None, [item], replies.own(visit.actor, screening.pk))
        if form.is_valid():
            replies.save(actor=visit.actor, screening=screening, replies=form.replies)
            if switching.is_switch(request):
                return visit.redirect("qchat:follow_up", number)
            if "finish" in request.POST or number == len(items):
                return _saved(request, form, visit.redirect("review:next_steps"))
            return _saved(request, form, visit.redirect("qchat:follow_up", number + 1))
    return visit.render(
        "parent/qchat/follow_up.html",
        _status(form),
        form=form,
        topic=QUESTIONS[item].topic,
        previous=number - 1,
    )


@repeats.harmless
@staff_view(Permission.REVIEW)
def by_phone(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    found = Screening.objects.filter(instrument=responses.KEY, in_error=False)
    screening = get_object_or_404(found, public_id=screening_id)
    with holding(request, screening):
        sheet, given = responses.sheet(screening.pk), replies.by_item(screening.pk)
        if not sheet.answers:
            raise Http404
        items = replies.items_for_staff(sheet, given)
        if request.POST:  # which may hold an item that has been corrected since, and scores no more
            items += [item for item in sheet.answers if item not in items]
        form = PhoneForm(request.POST or None, items, replies.own(actor, screening.pk))
        if form.is_valid():
            replies.save(actor=actor, screening=screening, replies=form.replies)
            return _saved(request, form, redirect("review:report", screening_id))
    screenings.audit(actor, screening, "qchat.follow_up_viewed")
    rows = presenters.rows_of(gather(screening.pk)["answers"], form.by_item())
    behaviours = [
        {
            "row": row,
            "fields": fields.values(),
            "earlier": [each for each in given.get(item, ()) if each.actor_kind != actor.kind],
        }
        for row, (item, fields) in zip(rows, form.by_item().items(), strict=True)
    ]
    context = {"screening": screening, "child": screening.child, "form": form}
    context["behaviours"] = behaviours
    return render(request, "clinician/qchat/follow_up.html", context, status=_status(form))


def _saved(request: HttpRequest, form: RepliesForm, onward: HttpResponse) -> HttpResponse:
    if wants_json(request):
        return JsonResponse(form.stamps_of(request.POST))
    return onward


def _status(form: RepliesForm) -> HTTPStatus:
    return HTTPStatus.BAD_REQUEST if form.is_bound else HTTPStatus.OK
