"""A parent's pages for recording, sending, and hearing whether it worked."""

from datetime import timedelta
from http import HTTPStatus
from uuid import UUID, uuid4

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import get_language
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from audio.dsp.problems import MAX_BYTES, MAX_SECONDS, Problem
from audio.models import Recording
from audio.recording import problems, services
from audio.recording.forms import NoRetellForm, RecordingForm
from audio.recording.services import KEY
from screening.basics import languages
from screening.children.switching import form_for
from screening.children.visits import Visit, instrument_view
from screening.errors import Refused
from screening.storage.files import StorageFailing
from screening.web import bodies
from screening.web.htmx import is_htmx, wants_json

FORM_OVERHEAD = 100_000  # bytes
LARGEST_BODY = MAX_BYTES + FORM_OVERHEAD
SLOW_AFTER = timedelta(seconds=15)


@instrument_view(KEY, after_submit=True)
def record(visit: Visit) -> HttpResponse:
    """Open after the screening is finished too, to send or clear what is still on the phone."""
    story = services.story_of(visit.screening)
    told_in = services.retell_language(visit.screening)
    line_language = told_in if told_in in languages.of_pages() else get_language()
    return visit.render(
        "parent/retell/record.html",
        story=story,
        line_languages=[line_language],
        line_in_own_language=line_language == told_in,
        max_seconds=MAX_SECONDS,
    )


@bodies.largest(lambda token: LARGEST_BODY)
# The CSRF middleware would read the body before the link or the size had been looked at.
@csrf_exempt
@instrument_view(KEY, after_submit=True)
def upload(visit: Visit) -> HttpResponse:
    if is_too_large(visit.request):
        too_large = problems.advice(Problem.TOO_LARGE)
        return _not_stored(visit, too_large, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    view = _receive if visit.request.method == "POST" else _upload_page
    return csrf_protect(lambda request: view(visit))(visit.request)


def is_too_large(request: HttpRequest) -> bool:
    length = request.headers.get("Content-Length", "")
    return length.isdecimal() and int(length) > LARGEST_BODY


def _receive(visit: Visit) -> HttpResponse:
    form = RecordingForm(visit.request.POST, visit.request.FILES)
    if not form.is_valid():
        first_error = next(iter(form.errors.values()))[0]
        return _not_stored(visit, str(first_error), HTTPStatus.BAD_REQUEST)
    try:
        recording = services.add_recording(
            actor=visit.actor, screening=visit.screening, **form.cleaned_data
        )
    except Refused as refusal:
        return _not_stored(visit, str(refusal), HTTPStatus.CONFLICT)
    except StorageFailing:
        message = _("We could not save it just now. Please send it again in a minute.")
        return _not_stored(visit, message, HTTPStatus.SERVICE_UNAVAILABLE)
    if wants_json(visit.request):
        next_page = reverse("retell:attempt", args=[visit.token, recording.public_id])
        return JsonResponse({"next": next_page}, status=HTTPStatus.CREATED)
    return visit.redirect("retell:attempt", recording.public_id)


def _not_stored(visit: Visit, error: str, status: int) -> HttpResponse:
    if wants_json(visit.request):
        return JsonResponse({"error": error}, status=status)
    return _upload_page(visit, error, status)


def _upload_page(visit: Visit, error: str = "", status: int = HTTPStatus.OK) -> HttpResponse:
    if not (visit.screening.is_open or error):
        return visit.redirect("children:resume")
    initial = {"upload_id": uuid4(), "story": services.story_of(visit.screening).key}
    return visit.render(
        "parent/retell/upload.html",
        status,
        form=RecordingForm(initial=initial),
        error=error,
        limits=problems.LIMITS,
        max_bytes=MAX_BYTES,
        too_large=problems.advice(Problem.TOO_LARGE),
    )


@instrument_view(KEY)
def attempt(visit: Visit, recording_id: UUID) -> HttpResponse:
    recording = get_object_or_404(visit.screening.recordings, public_id=recording_id)
    if not visit.gave(str(recording_id)):  # What was heard in it is for the browser that sent it.
        return visit.redirect("retell:instructions")
    if recording.is_whole:
        # The worker has finished the screening since this request read it.
        return visit.redirect("children:resume")
    waiting = recording.state == Recording.State.WAITING
    slow = waiting and timezone.now() - recording.created_at > SLOW_AFTER
    polling = is_htmx(visit.request)
    if polling and waiting and slow == ("slow" in visit.request.GET):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    return visit.render(
        "parent/retell/outcome.html" if polling else "parent/retell/attempt.html",
        recording=recording,
        waiting=waiting,
        polling=polling,
        slow=slow,
        advice=[problems.advice(problem) for problem in recording.problems],
    )


@instrument_view(KEY)
def no_retell(visit: Visit) -> HttpResponse:
    form = form_for(visit.request, NoRetellForm)
    if form.is_valid():
        services.finish_without_retell(
            actor=visit.actor, screening=visit.screening, **form.cleaned_data
        )
        return visit.redirect("children:resume")
    return visit.render("parent/retell/no_retell.html", form=form)
