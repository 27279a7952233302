from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from screening.children import screenings
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.review.forms import LetterForm
from screening.review.models import Letter, Referral
from screening.review.views import editing
from screening.review.writing import letters, printing
from screening.review.writing.casefile import CaseFile, case_file
from screening.web import pdf, refusals


@staff_view(Permission.REVIEW)
def summary(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    return _page(request, actor, letters.document(case_file(screening_id), Letter.Kind.SUMMARY))


@staff_view(Permission.FOLLOW)
def parent_letter(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    file = _readable_file(actor, screening_id)
    return _page(request, actor, letters.document(file, Letter.Kind.PARENT))


@staff_view(Permission.FOLLOW)
def referral_letter(request: HttpRequest, actor: Actor, referral_id: UUID) -> HttpResponse:
    referral = get_object_or_404(Referral, public_id=referral_id)
    file = CaseFile(referral.case.screening)
    return _page(request, actor, letters.document(file, Letter.Kind.REFERRAL, referral))


@staff_view(Permission.FOLLOW)
def all_letters(request: HttpRequest, actor: Actor, screening_id: UUID) -> HttpResponse:
    file = _readable_file(actor, screening_id)
    documents = letters.to_send(file)
    if not documents:
        raise Http404
    if "pdf" in request.GET:
        return _download(request, actor, documents, "letters")
    for document in documents:
        screenings.audit(actor, file.screening, "letter.viewed", kind=document.kind)
    context = {"file": file, "screening": file.screening, "child": file.child}
    return render(request, "clinician/letters/all.html", context | {"documents": documents})


def _readable_file(actor: Actor, screening_id: UUID) -> CaseFile:
    """A letter gives a result away, so a coordinator reads only those of a child's referral."""
    file = case_file(screening_id)
    if Permission.REVIEW not in actor.permissions and not file.referrals:
        raise Http404
    return file


def _download(
    request: HttpRequest, actor: Actor, documents: list[letters.Document], name: str
) -> HttpResponse:
    with refusals.as_message(request, messages.WARNING):
        content = printing.letters_pdf(actor=actor, documents=documents)
        return pdf.download(content, f"{name}-{documents[0].file.screening.public_id.hex[:8]}")
    return redirect(request.path)


def _page(request: HttpRequest, actor: Actor, document: letters.Document | None) -> HttpResponse:
    if document is None:
        raise Http404
    if request.method == "POST" or "edit" in request.GET:
        actor.require(Permission.REVIEW)
    elif "pdf" in request.GET:
        name = document.referral.service if document.referral else document.kind
        return _download(request, actor, [document], name)
    initial = {name: getattr(document, name) for name in LetterForm.base_fields}
    if request.GET.get("edit") == "draft":
        initial["text"] = document.draft
    form = LetterForm(request.POST or None, initial=initial)
    if editing.submit(form, letters.save, document.version, actor=actor, document=document):
        return redirect(request.path)
    screening = document.file.screening
    screenings.audit(actor, screening, "letter.viewed", kind=document.kind)
    form.fields["text"].widget.attrs["lang"] = document.language
    context = {
        "document": document,
        "file": document.file,
        "this_referral": [document.referral],
        "screening": screening,
        "child": screening.child,
        "form": form,
    }
    is_editing = form.is_bound or "edit" in request.GET
    return render(request, f"clinician/letters/{'edit' if is_editing else 'page'}.html", context)
