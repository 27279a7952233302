"""How long a member of staff stays signed in."""

import time
from datetime import timedelta
from urllib.parse import urlsplit

from django.contrib import auth, messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.utils.http import url_has_allowed_host_and_scheme

from screening.clinics.actors import audit_account
from screening.clinics.models import User
from screening.web.htmx import is_htmx, wants_json

IDLE_LIMIT = timedelta(minutes=30)
TOTAL_LIMIT = timedelta(hours=12)
# Activity is noted this rarely, so that most pages write nothing.
PRECISION = timedelta(minutes=1)

STARTED, ACTIVE = "started_at", "active_at"


def start(request: HttpRequest) -> None:
    request.session[STARTED] = request.session[ACTIVE] = time.time()


def age(request: HttpRequest) -> timedelta:
    return _time_since(request, STARTED)


def time_out_or_extend(request: HttpRequest) -> None:
    if not isinstance(user := request.user, User):
        return
    idle = _time_since(request, ACTIVE)
    # A page that polls must not keep an empty desk signed in.
    polling = request.method == "GET" and is_htmx(request)
    if idle > IDLE_LIMIT or age(request) > TOTAL_LIMIT:
        audit_account(user, "account.timed_out")
        auth.logout(request)
        messages.info(request, "Your session timed out. Sign in to carry on.")
    elif idle > PRECISION and not polling:
        request.session[ACTIVE] = time.time()


def redirect_to_sign_in(request: HttpRequest) -> HttpResponse:
    """Signing in leads back to the page that was open, not to a fragment or a form's target."""
    if is_htmx(request):
        return redirect_to_login(own_page(request, "HX-Current-URL"))
    if request.method == "POST":
        # A script that sends a recording keeps it, and tries again and again.
        if not wants_json(request):
            messages.warning(request, "You were signed out, so your last change was not saved.")
        return redirect_to_login(own_page(request, "Referer"))
    return redirect_to_login(request.get_full_path())


def own_page(request: HttpRequest, header: str) -> str:
    address = request.headers.get(header, "")
    if not url_has_allowed_host_and_scheme(address, request.get_host()):
        return "/"
    return urlsplit(address)._replace(scheme="", netloc="", fragment="").geturl() or "/"


def _time_since(request: HttpRequest, moment: str) -> timedelta:
    return timedelta(seconds=time.time() - request.session.get(moment, 0))
