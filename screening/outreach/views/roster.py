from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from screening.clinics.access import staff_view
from screening.clinics.actors import Actor, Permission
from screening.outreach.forms import RosterFileForm
from screening.outreach.roster import fields, importing, planning, previewing, reading
from screening.previews import steps
from screening.tables.asking import listed_rows
from screening.tables.table import TableError
from screening.tables.writing import csv_lines
from screening.web import downloads, paging, refusals

ROWS_PER_PAGE = 200


@staff_view(Permission.INVITE)
def roster(request: HttpRequest, actor: Actor) -> HttpResponse:
    """Choose a file; check how it is read and what each row will do; import."""
    is_back = "step" in request.POST
    form = RosterFileForm(None if is_back else request.POST or None, request.FILES or None)
    if is_back or form.is_valid():
        try:
            step = steps.Step.of(request, actor, "roster", reading.is_expected, reading.MAX_ROWS)
            return _preview_or_import(request, actor, step)
        except TableError as error:
            if is_back:
                messages.error(request, str(error))
                return redirect("outreach:roster")
            form.add_error("file", str(error))
    return render(request, "clinician/roster/upload.html", {"form": form})


@staff_view(Permission.INVITE)
def blank_roster(request: HttpRequest, actor: Actor) -> HttpResponse:
    header = [each.label.replace("’s", "") for each in fields.of(actor.clinic) if not each.group]
    return downloads.file("roster.csv", "".join(csv_lines(header, [])))


def _preview_or_import(request: HttpRequest, actor: Actor, step: steps.Step) -> HttpResponse:
    read = reading.interpret(step.reading, actor.clinic)
    read.leave_out(_ticks(request, step, read))
    replace = "replace_contacts" in request.POST
    cancel = request.POST.get("cancel_unlisted", "")
    if "import" in request.POST and step.changed:
        messages.info(request, "You changed an answer. Check the new preview, then import.")
    elif "import" in request.POST and not step.reading.obstacle:
        with refusals.as_message(request):
            done = importing.import_roster(
                actor=actor, roster=read, replace_contacts=replace, cancel_unlisted=cancel
            )
            step.finish()
            _announce(request, read, done, len(done.bookings.agreed(cancel)))
            return redirect("register:list")
    actor.audit("roster.previewed", rows=len(step.reading.table.rows))
    plan = planning.plan(read)
    lines = previewing.lines(read, plan)
    page = paging.numbered(request.POST, lines, ROWS_PER_PAGE)
    step.state["shown"] = [[line.entry.row, line.entry.left_out] for line in page]
    context = {
        "roster": read,
        "plan": plan,
        "page": page,
        "replace_contacts": replace,
        "bookings": plan.bookings,
        "cancel_unlisted": cancel,
        "bad_rows": sum(line.status == "bad" for line in lines),
        "left_out": sum(line.status in ("left-out", "disagrees") for line in lines),
        "to_look_at": sum(line.needs_a_look for line in lines),
    }
    return render(request, "clinician/roster/preview.html", context | step.context())


def _ticks(request: HttpRequest, step: steps.Step, read: reading.Roster) -> dict[int, bool]:
    """The rows that staff have left out or put back, on any page of this sheet."""
    ticks: dict[int, bool] = dict(step.state.get("ticks", []))
    ticked = request.POST.getlist("left_out")
    for row, was_ticked in step.state.get("shown", []):
        if (str(row) in ticked) != was_ticked:
            ticks[row] = not was_ticked
    if "leave_out_bad" in request.POST and not step.changed:
        ticks |= {problem.row: True for problem in read.problems}
    ticks = {} if "sheet" in step.changed else ticks
    step.state["ticks"] = list(ticks.items())
    return ticks


def _announce(request: HttpRequest, read: reading.Roster, done: planning.Plan, visits: int) -> None:
    added = len(done.new)
    text = f"Added {added:,} child{pluralize(added, 'ren')}."
    if done.known:
        text += f" The clinic already had {len(done.known):,}."
    if visits:
        text += f" Visits booked, moved or cancelled: {visits:,}."
    if rows := [entry.row for entry in read.rows if entry.left_out]:
        text += f" Left out: {listed_rows(rows)}."
    messages.success(request, text)
    if rows := [match.row for match in done.disagreements]:
        text = f"Left out, as the record number is another child’s: {listed_rows(rows)}."
        messages.warning(request, text)
