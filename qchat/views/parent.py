from contextlib import suppress
from http import HTTPStatus
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import get_language
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_POST

from qchat import choices, responses
from qchat.forms import QuestionForm, drawn
from qchat.models import WordingVersion
from qchat.responses import Sheet
from qchat.scoring.forms import STEP_UP, TEN, THREE
from qchat.scoring.items import ITEMS
from qchat.scoring.rules import too_telling_to_skip
from qchat.showing import ShownSheet, shown
from screening.basics import languages
from screening.children import screenings, switching
from screening.children.visits import Visit, instrument_view
from screening.clinics import repeats
from screening.web.htmx import wants_json

qchat_view = instrument_view(responses.KEY)


@qchat_view
def start(visit: Visit) -> HttpResponse:
    item = shown(visit).next_item
    return visit.redirect("qchat:question", item) if item else visit.redirect("qchat:check")


@repeats.harmless
@instrument_view(responses.KEY, after_submit=True)
def question(visit: Visit, item: int) -> HttpResponse:
    posted = visit.request.POST
    if "option" in posted:  # A stale tab must not be thanked for an answer that does not count.
        screenings.refuse_if_closed(visit.screening)
    if not visit.screening.is_open:
        return visit.redirect("children:resume")
    offered = choices.list_offered()
    # An answer is stored against the words that were on the page, even if they changed since.
    version = _shown(posted.get("wording", ""), offered)
    saved = _save_ticked(visit, version, item) if version and "skip" not in posted else None
    if switching.is_switch(visit.request):
        return _switch(visit)
    if saved:
        return _move_on(visit, saved, item, offered)
    sheet = shown(visit)
    if item not in (sheet.form.items if posted else sheet.items):
        return visit.redirect("qchat:start")
    version = version or responses.wording_for(visit.screening, sheet.language, among=offered)
    if version is None:
        return visit.render("parent/qchat/not_ready.html")
    if "skip" in posted or (item in sheet.hidden and posted and "option" not in posted):
        # A page that shows no answer must not wipe out one given since, in another tab.
        unseen = item in sheet.answers.keys() - sheet.hidden and "option" not in posted
        saved = _save(visit, version, {} if unseen else {item: None})
    else:
        saved = _save_ticked(visit, version, item)
    if saved:
        return _move_on(visit, saved, item, offered)
    context = _asked(visit, sheet, version, item)
    if posted:
        form = QuestionForm(posted, question=version.wording.question(item))
        context |= {"form": form, "field": form.as_question()}
    return _page(visit.request, visit, other_wordings=_other_wordings(version, offered), **context)


@qchat_view
def check(visit: Visit) -> HttpResponse:
    sheet = shown(visit)
    if sheet.next_item:
        return visit.redirect("qchat:start")
    if visit.request.method == "POST":
        screenings.submit(actor=visit.actor, screening=visit.screening)
        return visit.redirect("qchat:follow_up_offer")
    answers = [sheet.answers[item] for item in sheet.items]
    versions = WordingVersion.objects.in_bulk({answer.wording_id for answer in answers})
    rows = []
    for answer in answers:
        version = versions[answer.wording_id]
        asked = version.wording.question(answer.item)
        elsewhere = answer.item in sheet.hidden
        chosen = None if elsewhere or answer.option is None else asked.options[answer.option]
        rows.append((asked, chosen, version.language, elsewhere))
    needed = sheet.form.answers_needed(sheet.scores)
    if telling := too_telling_to_skip(sheet.form, sheet.scores):
        needed = max(needed, TEN.answers_needed(sheet.scores))
    return visit.render(
        "parent/qchat/check.html", rows=rows, needed=needed, telling=telling, last=sheet.items[-1]
    )


@require_POST
@qchat_view
def choose_language(visit: Visit) -> HttpResponse:
    language = visit.request.POST.get("language", "")
    if language in choices.offered().values_list("language", flat=True):
        responses.choose_language(actor=visit.actor, screening=visit.screening, language=language)
    item = visit.request.POST.get("item", "")
    if item in map(str, ITEMS):
        return visit.redirect("qchat:question", item)
    return visit.redirect("qchat:start")


def _other_wordings(version: WordingVersion, offered: list[WordingVersion]) -> list[WordingVersion]:
    """Those to which the page's own language buttons do not lead."""
    reached = languages.of_pages() if version.language == get_language() else [version.language]
    return [other for other in offered if other.language not in reached]


def _switch(visit: Visit) -> HttpResponse:
    """The questions follow the page's new language."""
    if responses.sheet(visit.screening.pk).language:
        responses.choose_language(actor=visit.actor, screening=visit.screening, language="")
    return redirect(visit.request.get_full_path())


def _shown(wording_id: str, offered: list[WordingVersion]) -> WordingVersion | None:
    if not (wording_id.isdecimal() and len(wording_id) < 18):
        return None
    current = {version.pk: version for version in offered}
    return current.get(int(wording_id)) or WordingVersion.objects.filter(pk=wording_id).first()


def _save_ticked(visit: Visit, version: WordingVersion, item: int) -> ShownSheet | None:
    if item in ITEMS and "option" in visit.request.POST:
        form = QuestionForm(visit.request.POST, question=version.wording.question(item))
        if form.is_valid():
            with suppress(responses.NotOnForm):
                return _save(visit, version, {item: form.cleaned_data["option"]})
    return None


def _save(visit: Visit, version: WordingVersion, options: dict[int, int | None]) -> ShownSheet:
    sheet = responses.save(
        actor=visit.actor, screening=visit.screening, wording_id=version.pk, options=options
    )
    return shown(visit, sheet)


def _move_on(
    visit: Visit, sheet: ShownSheet, item: int, offered: list[WordingVersion]
) -> HttpResponse:
    """The page's script is sent the next question too, which spares it a request."""
    following = _following(sheet, item, checking="check" in visit.request.GET)
    url = _address(visit, following)
    if not wants_json(visit.request):
        return HttpResponse(status=HTTPStatus.SEE_OTHER, headers={"Location": url})
    reply = {"next": url}
    version = responses.wording_for(visit.screening, sheet.language, among=offered)
    if following and version:
        context = _asked(visit, sheet, version, following)
        reply["question"] = render_to_string("parent/qchat/asked.html", context)
    return JsonResponse(reply)


def _asked(visit: Visit, sheet: ShownSheet, version: WordingVersion, item: int) -> dict[str, Any]:
    elsewhere = item in sheet.hidden
    earlier = None if elsewhere else sheet.answers.get(item)
    family_reads = (sheet.language, visit.screening.language, visit.screening.child.home_language)
    position = sheet.form.items.index(item)
    return {
        "field": drawn(version.wording.question(item), earlier.option if earlier else None),
        "version": version,
        "item": item,
        "given_elsewhere": elsewhere,
        "number": position + 1,
        # The first three answers settle how long a step-up form is.
        "count": None if sheet.form is STEP_UP and item in THREE.items else len(sheet.items),
        "back": (
            _address(visit, sheet.form.items[position - 1])
            if position
            else reverse("children:introduction", args=[visit.token])
        ),
        "is_foreign": version.language not in family_reads,
    }


# It shows nothing that a visitor chose, so its compressed size gives no secret away.
@gzip_page
def _page(request: HttpRequest, visit: Visit, **context: Any) -> HttpResponse:
    if "check" in request.GET:
        context["back"] = _address(visit, None)
    status = HTTPStatus.BAD_REQUEST if request.POST else HTTPStatus.OK
    return visit.render("parent/qchat/question.html", status, **context)


def _address(visit: Visit, item: int | None) -> str:
    """Of a question or, after the last one, of the page on which the answers are checked."""
    if item:
        return reverse("qchat:question", args=[visit.token, item])
    return reverse("qchat:check", args=[visit.token])


def _following(sheet: Sheet, item: int, checking: bool) -> int | None:
    """Continue goes on in order after Back, but returns a parent who was checking answers."""
    if checking or item not in sheet.items[:-1]:
        return sheet.next_item
    return sheet.items[sheet.items.index(item) + 1]
