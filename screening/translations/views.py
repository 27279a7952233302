from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from screening import instruments
from screening.basics import languages
from screening.children.forms import ConsentForm, DetailsForm
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.previews.steps import Step
from screening.tables.table import TableError
from screening.translations import checking, forms, services, table
from screening.translations.models import Translation
from screening.web import downloads, refusals

PURPOSE = "translation"


@staff_view(Permission.MANAGE)
def overview(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = forms.LanguageForm(request.GET or None)
    if form.is_valid():
        return redirect("translations:language", form.cleaned_data["language"])
    begun = Translation.objects.values_list("language", flat=True)
    codes = dict.fromkeys([*languages.of_pages()[1:], *sorted(set(begun))])
    context = {"form": form, "standing": [table.standing(code) for code in codes]}
    return render(request, "admin/languages/overview.html", context)


@staff_view(Permission.MANAGE)
def language(request: HttpRequest, actor: Actor, code: str) -> HttpResponse:
    if code not in forms.translatable():
        raise Http404
    if "download" in request.GET:
        return _download(code)
    is_back = "step" in request.POST
    is_new = request.method == "POST" and not is_back
    form = forms.UploadForm(*((request.POST, request.FILES) if is_new else ()))
    if is_back or form.is_valid():
        try:
            return _preview(request, actor, code)
        except TableError as error:
            messages.error(request, str(error))
            return redirect(request.path)
    uploads = Translation.objects.filter(language=code).select_related("user").defer("texts")
    context = {"form": form, "standing": table.standing(code), "uploads": uploads.order_by("-pk")}
    return render(request, "admin/languages/language.html", context | {"code": code})


def _preview(request: HttpRequest, actor: Actor, code: str) -> HttpResponse:
    step = Step.of(request, actor, f"{PURPOSE} {code}", checking.is_expected, checking.MOST_ROWS)
    checked, obstacle = None, ""
    try:
        checked = checking.check(step.reading, actor.clinic, code)
    except TableError as error:
        obstacle = str(error)
    if checked and "save" in request.POST and not (checked.faults or step.changed):
        saved = services.add(actor=actor, language=code, texts=checked.texts)
        step.finish()
        return redirect("translations:upload", saved.public_id)
    context = {"code": code, "checked": checked, "obstacle": obstacle, **step.context()}
    return render(request, "admin/languages/preview.html", context)


@staff_view(Permission.MANAGE)
def upload(request: HttpRequest, actor: Actor, upload_id: UUID) -> HttpResponse:
    saved = get_object_or_404(Translation, public_id=upload_id)
    code = saved.language
    if "download" in request.GET:
        return _download(code, saved)
    form = forms.UseForm(request.POST or None, initial={"seen": languages.uploaded(code)})
    if form.is_valid():
        with refusals.as_message(request):
            services.use(actor=actor, upload=saved, seen=form.cleaned_data["seen"])
            messages.success(request, f"Parents now get this {languages.english_name(code)}.")
            return redirect("translations:language", code)
        return redirect(request.path)
    asked = {row.key for screen in instruments.installed() for row in screen.texts(code)}
    rows = table.rows(code, saved)
    context = {"upload": saved, "code": code, "form": form}
    context["missing"] = sum(not row.translated for row in rows)
    context["questions"] = [row for row in rows if row.key in asked and row.translated]
    return render(request, "admin/languages/upload.html", context)


@require_POST
@staff_view(Permission.MANAGE)
def take_back(request: HttpRequest, actor: Actor, upload_id: UUID) -> HttpResponse:
    saved = get_object_or_404(Translation, public_id=upload_id)
    with refusals.as_message(request, done="Parents no longer get that translation."):
        services.take_back(actor=actor, upload=saved)
    return redirect("translations:language", saved.language)


@staff_view(Permission.MANAGE)
def sample(request: HttpRequest, actor: Actor, upload_id: UUID) -> HttpResponse:
    """A parent's first two pages. Their buttons lead on, and save nothing."""
    saved = get_object_or_404(Translation, public_id=upload_id)
    is_second = "details" in request.GET
    if request.method == "POST" and is_second:
        return redirect("translations:upload", upload_id)
    if request.method == "POST":
        return redirect(f"{request.path}?details")
    clinic = actor.clinic.at(None)
    clinic.translations = {saved.language: saved.public_id.hex}
    with clinic.speaking(saved.language):
        context = {
            "page": "parent/details.html" if is_second else "parent/welcome.html",
            "form": DetailsForm(clinic=clinic) if is_second else ConsentForm(),
            "clinic": clinic,
            "upload": saved,
        }
        return render(request, "admin/languages/sample.html", context)


def _download(code: str, saved: Translation | None = None) -> HttpResponse:
    return downloads.file(f"parents-texts-{code}.csv", "".join(table.lines(code, saved)))
