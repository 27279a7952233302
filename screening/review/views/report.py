import hashlib
import json
from collections.abc import Callable
from copy import copy
from http import HTTPStatus
from typing import Any, cast
from uuid import UUID

from dateutil.relativedelta import relativedelta
from django.contrib import messages
from django.db import transaction
from django.db.models import Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.formats import date_format
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.errors import Refused
from screening.instruments import Observing
from screening.review.deciding import cases
from screening.review.forms import AssignForm, ContactForm, DecisionForm, EditForm
from screening.review.models import Case, Letter
from screening.review.reporting import reports
from screening.review.reporting.changes import CORRECTIONS
from screening.review.telling import standing
from screening.review.views import editing
from screening.review.writing import letters, printing
from screening.review.writing.casefile import CaseFile, case_file
from screening.web import pdf, refusals
from screening.web.htmx import is_htmx

USUAL_RESCREEN = relativedelta(months=3)

ACTIONS: dict[str, tuple[type[EditForm], Callable[..., object], str]] = {
    "decide": (DecisionForm, cases.decide, "The decision is recorded."),
    "contact": (ContactForm, cases.log_contact, "The contact is logged."),
    "assign": (AssignForm, cases.assign, "The owner and due date are saved."),
}


@staff_view(Permission.REVIEW)
def report(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    file = case_file(screening_id)
    forms = _forms(request, file.case) if file.case else {}
    action = request.POST.get("action", "")
    observing, refusal = _observing(request, actor, file), None
    observed = observing if _has_observations(request) else None
    if action == "observe" and observed:
        try:
            observed.save()
            return redirect("review:report", screening_id)
        except Refused as error:
            refusal = str(error)
    elif file.case and action in forms:
        _, service, done = ACTIONS[action]

        @transaction.atomic
        def save(**given: Any) -> None:
            service(**given)
            if observed:
                observed.save()

        # The service reloads the case that it is given, and the page must match `file`.
        case = copy(file.case)
        if editing.submit(forms[action], save, case.version, actor=actor, case=case):
            closed = " The case is closed." if case.closed_at else ""
            if "then_next" in request.POST:
                messages.success(request, f"{file.child.name}: {done.lower()}{closed}")
                return redirect("review:next_child", screening_id)
            messages.success(request, done + closed)
            if action == "assign":
                _recall_promise(request, case)
            return redirect("review:report", screening_id)
    screenings.audit(actor, file.screening, "report.viewed", revision=file.revision)
    context = printing.findings(
        file, file.report, request, observing=observing, observing_error=refusal
    ) | {
        "forms": forms,
        "form": forms.get(action),
        "standing": _standing(file),
        "today": actor.clinic.today(),
        "summary": letters.document(file, Letter.Kind.SUMMARY),
    }
    return render(request, "clinician/report/page.html", context)


@staff_view(Permission.REVIEW)
def revision(request: HttpRequest, actor: Actor, screening_id: UUID, number: int) -> HttpResponse:
    file = case_file(screening_id)
    shown = next((report for report in file.reports if report.revision == number), None)
    if shown is None:
        raise Http404
    if shown == file.report:
        return redirect("review:report", screening_id)
    screenings.audit(actor, file.screening, "report.viewed", revision=number)
    context = printing.findings(file, shown, request)
    return render(request, "clinician/report/revision.html", context)


@staff_view(Permission.REVIEW)
def as_pdf(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    if (current := case_file(screening_id).report) is None:
        raise Http404
    with refusals.as_message(request, messages.WARNING):
        content = printing.report_pdf(actor=actor, report=current)
        return pdf.download(content, printing.file_name(current))
    return redirect("review:report", screening_id)


@staff_view(Permission.REVIEW)
def changes(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    """An open report asks whether there is a newer one than it shows."""
    screening = get_object_or_404(Screening, public_id=screening_id)
    if not is_htmx(request):
        # When this request is the one to find the session over, signing in leads back here.
        return redirect("review:report", screening_id)
    latest = screening.reports.aggregate(latest=Max("revision", default=0))["latest"]
    response = HttpResponse(status=HTTPStatus.NO_CONTENT)
    if request.GET.get("revision") == str(latest):
        return response
    return trigger_client_event(response, "report-arrived")


@staff_view(Permission.REVIEW)
@require_POST
def open_case(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    screening = get_object_or_404(Screening, public_id=screening_id)
    with refusals.as_message(request, messages.WARNING):
        cases.open_case(actor=actor, screening=screening)
    return redirect("review:report", screening_id)


def _forms(request: HttpRequest, case: Case) -> dict[str, EditForm]:
    initial = {"version": case.version, "owner": case.owner, "due_on": case.due_on}
    initial["rescreen_on"] = timezone.localdate() + USUAL_RESCREEN
    forms = {
        action: form(
            request.POST if request.POST.get("action") == action else None,
            initial=initial,
            auto_id=f"{action}_%s",
        )
        for action, (form, _, _) in ACTIONS.items()
    }
    cast(AssignForm, forms["assign"]).offer_owners_of(case)
    cast(DecisionForm, forms["decide"]).offer_providers_for(case)
    return forms


def _recall_promise(request: HttpRequest, case: Case) -> None:
    """A family's date is never put off behind their back, so the clinician must know of it."""
    promised = standing.promised_day(case.screening)
    if promised and promised < case.due_on:
        day = date_format(promised, "j F Y")
        messages.warning(
            request, f"The family was promised news by {day}. Call them if it will come later."
        )


def _standing(file: CaseFile) -> str:
    """What a decision rests on. A report that only measures the same answers again leaves it."""
    if not (file.case and file.report) or file.case.report_id != file.report.pk:
        return ""
    edits = file.case.version - sum(each.cause in CORRECTIONS for each in file.reports)
    reasons = sorted((each["code"], each["result"]) for each in file.report.reasons)
    return hashlib.sha256(json.dumps([edits, reasons, file.report.subject]).encode()).hexdigest()


def _observing(request: HttpRequest, actor: Actor, file: CaseFile) -> Observing | None:
    screen = reports.assessed_by(file.report) if file.report else None
    sent = request.POST if _has_observations(request) else None
    return screen.observing(actor, file.screening.pk, sent) if screen else None


def _has_observations(request: HttpRequest) -> bool:
    """A decision that brings them along has their action as well as its own, which comes last."""
    return "observe" in request.POST.getlist("action")
