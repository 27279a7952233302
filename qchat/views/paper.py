from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from qchat import choices, responses
from qchat.forms import PaperForm
from qchat.models import FORM_CHOICES, WordingVersion
from qchat.paper import type_in
from qchat.responses import Sheet
from qchat.scoring.forms import FORMS
from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.outreach.typing_in import checking
from screening.outreach.views.paper import to_mend, turn_away
from screening.web import refusals
from screening.web.forms import holding

TEMPLATE = "clinician/qchat/paper.html"


@staff_view(Permission.INVITE)
def paper(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = to_mend(actor, screening_id)
    child = screening.child
    if screening.instrument != responses.KEY:
        raise Http404
    if screening.status == Screening.Status.CANCELLED:
        return turn_away(request, screening)
    with holding(request, child, screening):
        sheet = responses.sheet(screening.pk)
        printed = FORMS.get(request.GET.get("form", "")) or sheet.form
        version = _wording(screening, sheet, request.GET.get("language", ""))
        context = {"screening": screening, "printed": printed, "version": version}
        screenings.audit(actor, screening, "qchat.paper_form_opened")
        if version is None:
            return render(request, TEMPLATE, context)
        stored = {
            str(n): "blank" if a.option is None else a.option for n, a in sheet.answers.items()
        }
        form = PaperForm(
            request.POST or None, form_key=printed.key, wording=version.wording, initial=stored
        )
        if checking.is_ready(request, form):
            if not checking.is_done(request):
                return checking.page(
                    request, form, child, note=f"{printed.name}, aged {screening.age}."
                )
            options = {int(item): option for item, option in form.cleaned_data.items()}
            with refusals.on_form(form):
                type_in(
                    actor=actor,
                    screening=screening,
                    form=printed,
                    wording_id=version.pk,
                    options=options,
                )
                messages.success(request, "The paper form is saved.")
                return redirect("register:child", child.public_id)
    offers = {"form": form, "forms": FORM_CHOICES, "offered": choices.offered()}
    return render(request, TEMPLATE, context | offers)


def _wording(screening: Screening, sheet: Sheet, language: str) -> WordingVersion | None:
    """A correction keeps the wording that was typed in, even if the clinic has replaced it."""
    typed = next((answer.wording for answer in sheet.answers.values()), None)
    if typed and language in ("", typed.language):
        return typed
    return responses.wording_for(screening, language)
