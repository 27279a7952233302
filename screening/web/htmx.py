from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails


def is_htmx(request: HttpRequest) -> bool:
    """Whether an open page asks, as when it polls. Unlike `request.htmx`, this has a type."""
    return bool(HtmxDetails(request))


def wants_json(request: HttpRequest) -> bool:
    """Whether one of our own scripts asks, as when it saves an answer or sends a recording."""
    return request.headers.get("Accept") == "application/json"
