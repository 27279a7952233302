"""A parent changes language half-way through a form, and keeps what they have typed.

The language's button posts the page's own form, which is then drawn again and not saved.
"""

from functools import partial
from typing import Any, TypeVar

from django.forms import Form
from django.http import HttpRequest

from screening.basics import languages
from screening.children.forms import DateOfBirthForm
from screening.web.htmx import wants_json

FIELD = "switch_language"
HELD = "switch_held"  # in its place, while a locked page asks for the date of birth

AnyForm = TypeVar("AnyForm", bound=Form)


def is_plain_post(request: HttpRequest) -> bool:
    """A form that the browser itself sent, and whose body the CSRF check has read already."""
    view = getattr(request.resolver_match, "func", None)
    return request.method == "POST" and not (wants_json(request) or hasattr(view, "csrf_exempt"))


def chosen_language(request: HttpRequest) -> str:
    language = request.POST.get(FIELD, "") if is_plain_post(request) else ""
    return language if language in languages.of_pages() else ""


def is_switch(request: HttpRequest) -> bool:
    return FIELD in request.POST or HELD in request.POST


def form_for(
    request: HttpRequest, form_class: type[AnyForm], bind: bool = True, **options: Any
) -> AnyForm:
    """The form of a page that has the language buttons."""
    if request.method != "POST" or not bind:
        return form_class(**options)
    is_held = HELD in request.POST and form_class is not DateOfBirthForm
    if FIELD not in request.POST and not is_held:
        return form_class(request.POST, **options)
    form = form_class(**options)
    for field in form:
        if field.html_name in request.POST:
            # Not by `initial`, which a `ChangeForm` takes for what is stored.
            vars(field)["value"] = partial(request.POST.get, field.html_name)
    return form
