"""A form that arrives twice is carried out once, and both arrivals get the same reply.

This holds for every form that has `{% csrf_token %}`. Django masks that token afresh for each page,
so the same token with the same values is a second tap, a reload or a browser's own retry.

The reply may hold a secret or a child's name. It is stored under a key made from the form itself,
which only the browser has, so not even the database and SECRET_KEY together can open it.
"""

import hashlib
import json
import logging
import time
from base64 import urlsafe_b64encode
from collections.abc import Callable
from datetime import timedelta
from http import HTTPStatus
from http.cookies import SimpleCookie
from typing import Any, TypeVar

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.files import File
from django.db import DatabaseError, IntegrityError, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.urls import Resolver404, resolve
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.module_loading import import_string

from screening.clinics import sessions
from screening.clinics.models import SentForm
from screening.web import connections
from screening.web.htmx import is_htmx

Handler = Callable[[HttpRequest], HttpResponseBase]
View = TypeVar("View", bound=Callable[..., Any])

log = logging.getLogger(__name__)

# Long enough for a phone that lost the reply to find its signal again.
REMEMBERED_FOR = timedelta(minutes=15)
# A page stays in the browser's history, where a reload sends its form again. It is shown again
# only briefly, as the next person at the desk could reload it too, but never carried out again.
PAGE_SHOWN_FOR = timedelta(minutes=2)
PAGE_REMEMBERED_FOR = sessions.TOTAL_LIMIT
# Longer than a request waits for the database. By then the first arrival's process has died, and
# the second takes its place, as to lose the form would be worse than the chance of repeating it.
LONGEST_WAIT = timedelta(seconds=35)
POLL_SECONDS = 0.05


def harmless(view: View) -> View:
    """Spare a view the guard's two writes, if it only reads or only sets what it is sent."""
    vars(view)["is_harmless_to_repeat"] = True
    return view


def once(get_response: Handler) -> Handler:
    """Comes before the session and CSRF middleware, as the first arrival may replace both keys."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not _is_guarded(request):
            return get_response(request)
        arrival = Arrival(request)
        while True:
            first = arrival.row.first()
            if first is None or first.expires_at <= timezone.now():
                if arrival.claim():
                    return arrival.keep(get_response(request))
            elif first.reply is not None:
                return arrival.reply_as(first)
            else:
                connections.release()
                time.sleep(POLL_SECONDS)

    return middleware


def forget_old() -> None:
    now = timezone.now()
    SentForm.objects.filter(expires_at__lte=now).delete()
    old_pages = SentForm.objects.filter(is_page=True, sent_at__lte=now - PAGE_SHOWN_FOR)
    old_pages.exclude(reply=b"").update(reply=b"")


class Arrival:
    def __init__(self, request: HttpRequest) -> None:
        self.request, self.cookies = request, dict(request.COOKIES)
        files = [(name, list(map(file_digest, each))) for name, each in request.FILES.lists()]
        content = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
        self.digest = _digest("form", content).hex()
        self.cipher = Fernet(urlsafe_b64encode(_digest("key", content)))
        self.row = SentForm.objects.filter(pk=self.digest)

    def claim(self) -> bool:
        """Of arrivals at the same moment, in whichever processes, one inserts the row."""
        now, browser = timezone.now(), _browser(self.cookies)
        # This browser has moved on: to send an earlier form again now is to change one's mind
        # back. And after signing out or handing a tablet back, no page must be left to reload.
        earlier = SentForm.objects.filter(browser=browser, reply__isnull=False)
        earlier = earlier.exclude(pk=self.digest)
        try:
            with transaction.atomic():
                self.row.filter(expires_at__lte=now).delete()
                SentForm.objects.create(
                    pk=self.digest, browser=browser, sent_at=now, expires_at=now + LONGEST_WAIT
                )
                earlier.filter(is_page=False).delete()
                earlier.exclude(reply=b"").update(reply=b"")
        except IntegrityError:
            return False
        return True

    def keep(self, response: HttpResponseBase) -> HttpResponseBase:
        try:
            # A refusal or a fault may be tried again, and a download should be fresh.
            done = response.status_code < HTTPStatus.BAD_REQUEST
            if done and isinstance(response, HttpResponse) and not _is_download(response):
                self._store(response)
            else:
                self.row.delete()
        except DatabaseError:
            # The form has been carried out, so its sender must still hear of it.
            log.exception("The reply to a form could not be kept")
        return response

    def reply_as(self, first: SentForm) -> HttpResponse:
        too_late = first.is_page and first.sent_at + PAGE_SHOWN_FOR <= timezone.now()
        if first.reply and not too_late:
            head, _, body = self.cipher.decrypt(bytes(first.reply)).partition(b"\n")
            kept = json.loads(head)
            if _identity(self.cookies) in kept["senders"]:
                response = HttpResponse(body, status=kept["status"], headers=kept["headers"])
                response.cookies = SimpleCookie(kept["cookies"])
                return response
        return self._sent_already()

    def _store(self, response: HttpResponse) -> None:
        after = self.cookies | {name: cookie.value for name, cookie in response.cookies.items()}
        kept = {
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": response.cookies.output(header=""),
            # A second tap may come before or after the browser has taken the reply's cookies.
            "senders": [_identity(self.cookies), _identity(after)],
        }
        is_page = (
            response.status_code == HTTPStatus.OK
            and response.get("Content-Type", "").startswith("text/html")
            and not is_htmx(self.request)
        )
        self.row.update(
            reply=self.cipher.encrypt(json.dumps(kept).encode() + b"\n" + response.content),
            browser=_browser(after),
            is_page=is_page,
            expires_at=timezone.now() + (PAGE_REMEMBERED_FOR if is_page else REMEMBERED_FOR),
        )

    def _sent_already(self) -> HttpResponse:
        # A parent's browser names no page, and their forms are sent to the page that they are on.
        back = sessions.own_page(self.request, "Referer")
        view: Callable[..., HttpResponse] = import_string(settings.SENT_ALREADY_VIEW)
        return view(self.request, back=self.request.path if back == "/" else back)


def _is_guarded(request: HttpRequest) -> bool:
    if request.method != "POST" or settings.CSRF_COOKIE_NAME not in request.COOKIES:
        return False
    try:
        view = resolve(request.path_info).func
    except Resolver404:
        return False
    # An exempt view reads its own body, and has its own way of knowing a repeat.
    if getattr(view, "csrf_exempt", False) or getattr(view, "is_harmless_to_repeat", False):
        return False
    return "csrfmiddlewaretoken" in request.POST


def _is_download(response: HttpResponse) -> bool:
    return response.get("Content-Disposition", "").startswith("attachment")


def _identity(cookies: dict[str, str]) -> list[str]:
    names = settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME
    return [cookies.get(name, "") for name in names]


def _browser(cookies: dict[str, str]) -> str:
    return _digest("browser", cookies[settings.CSRF_COOKIE_NAME]).hex()


def file_digest(upload: File) -> str:
    upload.seek(0)
    digest = hashlib.file_digest(upload, "sha256")
    upload.seek(0)
    return digest.hexdigest()


def _digest(purpose: str, text: str) -> bytes:
    return salted_hmac(f"repeats.{purpose}", text, algorithm="sha256").digest()
