from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from screening import trainers
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.errors import Conflict
from screening.learning import cards, datasets, erasure, folders, own_children, studies
from screening.learning.forms import TrainForm, UploadForm
from screening.learning.models import DataSet, Study
from screening.learning.views.common import progress, trainer_or_404
from screening.previews.forms import PreviewForm, answers
from screening.tables.questions import revised
from screening.trainers import Trainer
from screening.web import bodies, paging, refusals
from screening.web.htmx import is_htmx

PROBLEMS_PER_PAGE = 50


@staff_view(Permission.MANAGE)
def index(request: HttpRequest, actor: Actor) -> HttpResponse:
    listed = DataSet.objects.defer(*DataSet.BULKY).select_related("user").order_by("-pk")
    context = {"trainers": trainers.installed(), "page": paging.numbered(request.GET, listed)}
    return render(request, "admin/learning/datasets.html", context)


@bodies.largest(lambda instrument: trainer_or_404(instrument).max_upload_bytes + 2**20)
@staff_view(Permission.MANAGE)
def upload(request: HttpRequest, actor: Actor, instrument: str) -> HttpResponse:
    trainer = trainer_or_404(instrument)
    form = UploadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        given = form.cleaned_data
        with refusals.on_form(form, "file"), folders.zipped(given.pop("file")) as file:
            dataset = datasets.upload(actor=actor, trainer=trainer, file=file, **given)
            return redirect("learning:preview", dataset.public_id)
    return render(request, "admin/learning/upload.html", {"form": form, "trainer": trainer})


@staff_view(Permission.MANAGE)
def preview(request: HttpRequest, actor: Actor, dataset_id: UUID) -> HttpResponse:
    dataset = _find(dataset_id)
    if dataset.state != DataSet.State.DRAFT:
        return redirect(dataset)
    try:
        shown = datasets.preview(actor=actor, dataset=dataset)
    except Conflict:  # imported or deleted a moment ago
        return redirect(dataset)
    if shown is None:
        if request.method == "POST":
            messages.info(request, "Nothing was changed, as a newer preview is on its way.")
            return redirect("learning:preview", dataset_id)
        return render(request, "admin/learning/reading.html", {"dataset": dataset})
    form = PreviewForm(shown.questions)
    if request.method != "POST":
        problems = shown.account.problems if shown.account else []
        context = {"dataset": dataset, "preview": shown, "account": shown.account, "form": form}
        context["page"] = paging.numbered(request.GET, problems, PROBLEMS_PER_PAGE)
        return render(request, "admin/learning/preview.html", context)

    sent = answers(form.initial, request.POST)
    choices = revised(dataset.choices, form.initial, sent)
    with refusals.as_message(request):
        datasets.choose(actor=actor, dataset=dataset, choices=choices)
        if "import" in request.POST and sent != form.initial:
            messages.info(request, "You changed an answer. Check the new preview, then import.")
        elif "import" in request.POST:
            datasets.start_import(actor=actor, dataset=dataset)
    return redirect("learning:preview", dataset_id)


@staff_view(Permission.MANAGE)
def detail(request: HttpRequest, actor: Actor, dataset_id: UUID) -> HttpResponse:
    dataset = _find(dataset_id)
    if is_htmx(request):
        previewing = dataset.state == DataSet.State.DRAFT and datasets.is_being_read(dataset)
        importing = dataset.state == DataSet.State.IMPORTING
        return progress(request, dataset, busy=previewing or importing)
    if dataset.state == DataSet.State.DRAFT:
        return redirect("learning:preview", dataset_id)
    if dataset.state == DataSet.State.IMPORTING:
        return render(request, "admin/learning/importing.html", {"dataset": dataset})
    context = {
        "account": dataset.account,
        "page": paging.numbered(request.GET, dataset.account["problems"], PROBLEMS_PER_PAGE),
        "studies": dataset.studies.defer(*Study.BULKY).select_related("user").order_by("-pk")[:10],
    }
    return _train(request, actor, dataset.trainer, dataset, "admin/learning/dataset.html", context)


@staff_view(Permission.MANAGE)
def own(request: HttpRequest, actor: Actor, instrument: str) -> HttpResponse:
    trainer = trainer_or_404(instrument)
    cohort = own_children.gather(trainer)
    flagged, unflagged = own_children.shares(trainer, cohort)
    context = {
        "cohort": cohort,
        "left_out": cohort.left_out.most_common(),
        "shares": (flagged, unflagged),
        "lopsided": (flagged.fraction or 0) > 2 * (unflagged.fraction or 0),
        "simulated": settings.DEMO,
    }
    return _train(request, actor, trainer, None, "admin/learning/own_children.html", context)


@require_POST
@staff_view(Permission.MANAGE)
def stop(request: HttpRequest, actor: Actor, dataset_id: UUID) -> HttpResponse:
    dataset = _find(dataset_id)
    with refusals.as_message(request):
        datasets.stop_import(actor=actor, dataset=dataset)
    return redirect(dataset)


@staff_view(Permission.MANAGE)
def mark(request: HttpRequest, actor: Actor, dataset_id: UUID) -> HttpResponse:
    dataset = _find(dataset_id)
    if request.method != "POST":
        return render(request, "admin/learning/mark_simulated.html", {"dataset": dataset})
    datasets.mark_simulated(actor=actor, dataset=dataset)
    return redirect(dataset)


@staff_view(Permission.MANAGE)
def delete(request: HttpRequest, actor: Actor, dataset_id: UUID) -> HttpResponse:
    dataset = _find(dataset_id)
    if request.method != "POST":
        holding = erasure.models_holding_answers(dataset.studies.all())
        emptied = cards.cards(holding, cards.slots(dataset.trainer))
        context = {"dataset": dataset, "emptied": emptied}
        return render(request, "admin/learning/delete_dataset.html", context)
    datasets.delete(actor=actor, dataset=dataset)
    messages.success(request, "The data set is deleted.")
    return redirect("learning:datasets")


def _find(dataset_id: UUID) -> DataSet:
    return get_object_or_404(DataSet.objects.defer(*DataSet.BULKY), public_id=dataset_id)


def _train(
    request: HttpRequest,
    actor: Actor,
    trainer: Trainer,
    dataset: DataSet | None,
    template: str,
    context: dict[str, Any],
) -> HttpResponse:
    """A page with a Train button."""
    form = TrainForm(request.POST or None, trainer, actor.clinic.prevalence)
    if form.is_valid():
        with refusals.as_message(request):
            return redirect(
                studies.start(actor=actor, trainer=trainer, dataset=dataset, options=form.options())
            )
    context |= {"form": form, "trainer": trainer, "dataset": dataset}
    return render(request, template, context)
