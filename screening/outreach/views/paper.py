from collections.abc import Callable
from uuid import UUID

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from screening.children import screenings
from screening.children.models import Child, Purpose, Screening
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.outreach.inviting import invitations
from screening.outreach.typing_in import checking, paper
from screening.outreach.typing_in.paper_forms import ErrorForm, PaperForm
from screening.web import refusals
from screening.web.forms import holding

TEMPLATE = "clinician/paper/opening.html"


@staff_view(Permission.INVITE)
def enter(request: HttpRequest, actor: Actor, child_id: UUID) -> HttpResponse:
    child = get_object_or_404(Child, public_id=child_id)
    with holding(request, child):
        earlier = paper.entered_lately(child)
        if earlier and earlier.is_being_typed_in:  # as after going back from its questions
            return _correct(request, actor, earlier)
        form = PaperForm(request.POST or None, child=child, may_repeat=earlier is not None)
        if checking.is_ready(request, form):
            if not checking.is_done(request):
                return _check(request, form)
            with refusals.on_form(form):
                screening = invitations.enter_paper_form(actor=actor, child=child, **form.answers)
                return _go_on(request, screening)
    actor.audit("child.viewed", child.public_id)
    context = {"earlier": earlier, "may_mend": earlier and paper.may_mend(actor, earlier)}
    return render(request, TEMPLATE, context | {"form": form, "child": child})


@staff_view(Permission.INVITE)
def correct(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = to_mend(actor, screening_id)
    if screening.status == Screening.Status.CANCELLED:
        return turn_away(request, screening)
    with holding(request, screening.child, screening):
        return _correct(request, actor, screening)


@staff_view(Permission.INVITE)
def in_error(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = to_mend(actor, screening_id, paper.is_by_staff)
    back = redirect("register:child", screening.child.public_id)
    form = ErrorForm(request.POST if request.method == "POST" else None)
    with refusals.as_message(request):
        if "undo" in request.POST:
            paper.undo_mark(actor=actor, screening=screening)
            messages.success(request, "The form counts again.")
        elif form.is_valid():
            paper.mark_in_error(actor=actor, screening=screening, **form.cleaned_data)
            messages.success(request, "The form is marked as entered in error.")
        elif not screening.in_error:
            actor.audit("child.viewed", screening.child.public_id)
            context = {"form": form, "screening": screening, "child": screening.child}
            return render(request, "clinician/paper/in_error.html", context)
    return back


def to_mend(
    actor: Actor, screening_id: UUID, fits: Callable[[Screening], bool] = paper.is_typed
) -> Screening:
    screening = get_object_or_404(Screening, public_id=screening_id)
    if not fits(screening):
        raise Http404
    if not paper.may_mend(actor, screening):
        raise PermissionDenied
    return screening


def turn_away(request: HttpRequest, screening: Screening) -> HttpResponse:
    """From a cancelled form. Whoever typed it into an older page must not think it saved."""
    if request.method == "POST":
        state = "marked as entered in error" if screening.in_error else "cancelled"
        messages.error(request, f"Nothing was saved, as this form has been {state}.")
    return redirect("register:child", screening.child.public_id)


def _correct(request: HttpRequest, actor: Actor, screening: Screening) -> HttpResponse:
    child = screening.child
    stored = {name: getattr(screening, name) for name in ("lost_skills", "worried", "worry")}
    stored |= {"filled_in_on": screening.screened_on, "consent": True}
    stored["training"] = child.consents_to(Purpose.TRAINING)
    form = PaperForm(request.POST or None, child=child, initial=stored)
    if checking.is_ready(request, form):
        if not checking.is_done(request):
            return _check(request, form)
        with refusals.on_form(form):
            paper.correct(actor=actor, screening=screening, **form.answers)
            return _go_on(request, screening)
    screenings.audit(actor, screening, "paper.viewed")
    return render(request, TEMPLATE, {"form": form, "child": child, "screening": screening})


def _check(request: HttpRequest, form: PaperForm) -> HttpResponse:
    """The age and its screen make a mistyped year plain."""
    child, day = form.child, form.cleaned_data["filled_in_on"]
    screen = child.screen_for(day)
    fits = f"The screen for that age: {screen.name}." if screen else "No screen fits that age."
    note = f"On that date the child was aged {child.age_on(day)}. {fits}"
    return checking.page(request, form, child, note=note)


def _go_on(request: HttpRequest, screening: Screening) -> HttpResponse:
    screen, saved = screening.screen, "The two answers have been saved."
    if screen and screen.paper_page and screening.is_open:
        return redirect(screen.paper_page.url_name, screening.public_id)
    if screen is None:
        rest = "No screen fits the child’s age on that date, so there is nothing more to enter."
        messages.warning(request, f"{saved} {rest}")
    elif screening.is_open:
        rest = "The screen for this age has no paper form. Invite the family to do the rest."
        messages.warning(request, f"{saved} {rest}")
    else:
        messages.success(request, "The paper form is saved.")
    return redirect("register:child", screening.child.public_id)
