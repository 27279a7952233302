"""The pages of a class: its pupils, its results and its letters."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize

from audio.examining import classes, results
from audio.examining.classes import Pupil
from screening.children.models import Child
from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.clinics.models import AuditEvent


def open_class(actor: Actor, child_id: UUID) -> tuple[list[Pupil], dict[str, Any]]:
    """The child's class, and what each of its pages shows."""
    named_by = get_object_or_404(Child.objects.select_related("site"), public_id=child_id)
    pupils = classes.pupils(actor.clinic, named_by)
    seen = (actor.event("class.viewed", each.child.public_id) for each in pupils)
    AuditEvent.objects.bulk_create(seen)
    return pupils, {"named_by": named_by, "pupils": pupils}


@staff_view(Permission.INVITE)
def index(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.audit("classes.listed")
    return render(request, "clinician/classes/index.html", {"classes": classes.every_class()})


@staff_view(Permission.INVITE)
def pupils(request: HttpRequest, actor: Actor, child_id: UUID) -> HttpResponse:
    everyone, context = open_class(actor, child_id)
    context["recorded"] = sum(each.is_recorded for each in everyone)
    return render(request, "clinician/classes/pupils.html", context)


@staff_view(Permission.REVIEW)
def ranking(request: HttpRequest, actor: Actor, child_id: UUID) -> HttpResponse:
    everyone, context = open_class(actor, child_id)
    ranked = results.ranked(everyone)
    if request.method == "POST":
        _close(request, actor, ranked)
        return redirect(request.path)
    reported = [each.pupil for each in ranked]
    context |= {
        "ranked": ranked,
        "unreported": [each for each in everyone if each not in reported],
        "has_index": any(each.place for each in ranked),
        "may_close": any(not each.obstacle for each in ranked),
    }
    return render(request, "clinician/classes/ranking.html", context)


def _close(request: HttpRequest, actor: Actor, ranked: list[results.Standing]) -> None:
    """Each ticked box holds a screening's id, and the version of its case that the page showed."""
    ticked = dict(each.partition(":")[::2] for each in request.POST.getlist("close"))
    versions = ((each, ticked.get(str(each.file.screening.public_id), "")) for each in ranked)
    seen = [(each, int(version[:9])) for each, version in versions if version.isdecimal()]
    if not seen:
        messages.warning(request, "Tick at least one pupil.")
        return
    done = results.close(actor=actor, seen=seen)
    if closed := len(done.cases):
        messages.success(
            request, f"Closed {closed} case{pluralize(closed)}. Now print the letters."
        )
    for case, why in done.left:
        messages.warning(request, f"{case.screening.child.name} was not closed. {why}")


@staff_view(Permission.REVIEW)
def letters(request: HttpRequest, actor: Actor, child_id: UUID) -> HttpResponse:
    everyone, context = open_class(actor, child_id)
    sheets = results.letters_home(everyone)
    AuditEvent.objects.bulk_create(
        actor.event(
            "letter.viewed",
            each.file.child.public_id,
            screening=str(each.file.screening.public_id),
            kind=each.kind,
        )
        for each in sheets
    )
    return render(request, "clinician/classes/letters.html", context | {"sheets": sheets})
