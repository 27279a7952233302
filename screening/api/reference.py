"""The OpenAPI schema, arranged for a page that needs no script.

Redoc is the nearest library, but on a narrow or zoomed screen its menu's button has no name, and no
keyboard can reach it. Swagger UI, Scalar, RapiDoc and Elements have unnamed controls too.
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from drf_spectacular.generators import SchemaGenerator

from screening.api import retries
from screening.api.errors import ERRORS
from screening.api.pagination import OVERLAP
from screening.webhooks import events, openapi

Json = dict[str, Any]
MOST_CHOICES = 12
LARGE = 1000  # a maximum from here up is only that of a database column
PAGE_PREFIX = "Paginated"  # as in PaginatedChildList


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    required: bool
    description: SafeString
    choices: list[str]
    more_choices: int
    record: str  # the name of its own table, if it is an object


@cache
def schema() -> Json:
    ours = {"servers": [{"url": settings.SITE_URL}], "x-webhooks": openapi.webhooks()}
    return SchemaGenerator().get_schema(public=True) | ours


@cache
def contents() -> Json:
    sections: dict[str, list[Json]] = {}
    for path, methods in schema()["paths"].items():
        for method, operation in methods.items():
            sections.setdefault(operation["tags"][0], []).append(_call(path, method, operation))
    bodies = {call["body_name"] for calls in sections.values() for call in calls}
    return {
        "sections": sections,
        "records": {
            name: _fields(name)
            for name in _components()
            if name not in bodies and not name.startswith(PAGE_PREFIX)
        },
        "events": events.ALL,
        "errors": [(status, code, _prose(meaning)) for status, (code, meaning) in ERRORS.items()],
        "per_minute": settings.API_REQUESTS_PER_MINUTE,
        "key_days": retries.KEPT_FOR.days,
        "overlap_minutes": OVERLAP.seconds // 60,
    }


def _call(path: str, method: str, operation: Json) -> Json:
    status, reply = min(operation["responses"].items())
    [(body_type, body)] = operation.get("requestBody", {"content": {"": {}}})["content"].items()
    body_name = _record(body.get("schema", {}))
    reply_type, content = next(iter(reply["content"].items()))
    reply_name = _record(content["schema"])
    is_page = reply_name.startswith(PAGE_PREFIX)
    return {
        "id": operation["operationId"],
        "method": method.upper(),
        "path": path,
        "summary": operation["summary"],
        "description": _prose(operation.get("description", "")),
        "query": [
            _field(each["name"], each["schema"] | each, required=False)
            for each in operation.get("parameters", [])
            if each["in"] == "query"
        ],
        "body_type": body_type,
        "body_name": body_name,
        "body": _fields(body_name) if body_name else [],
        "status": status,
        "reply_type": reply_type,
        "reply": _record(_properties(reply_name)["results"]["items"]) if is_page else reply_name,
        "is_page": is_page,
    }


def _components() -> Json:
    return schema()["components"]["schemas"]


def _properties(name: str) -> Json:
    return _components()[name]["properties"]


def _fields(name: str) -> list[Field]:
    needed = _components()[name].get("required", []) if name.endswith("Request") else []
    return [_field(key, value, key in needed) for key, value in _properties(name).items()]


def _field(name: str, about: Json, required: bool) -> Field:
    # A field that may be blank is `oneOf` its own kind and the empty string.
    each = about.get("items") or about.get("oneOf", [about])[0]
    choices = [str(choice) for choice in each.get("enum", []) if choice not in (None, "")]
    kind = each.get("format") or each.get("type", "object")
    kind = {"binary": "file", "double": "number", "int64": "integer"}.get(kind, kind)
    if "minimum" in each and each.get("maximum", LARGE) < LARGE:
        kind += f", {each['minimum']} to {each['maximum']}"
    return Field(
        name=name,
        kind=("list of " if "items" in about else "")
        + kind
        + (" or null" if about.get("nullable") else ""),
        required=required,
        description=_prose(about.get("description", "")),
        choices=choices[:MOST_CHOICES],
        more_choices=len(choices[MOST_CHOICES:]),
        record=_record(each),
    )


def _record(about: Json) -> str:
    return about.get("allOf", [about])[0].get("$ref", "").rpartition("/")[2]


def _prose(markdown: str) -> SafeString:
    """Descriptions use no Markdown but `code`."""
    parts = enumerate(markdown.split("`"))
    marked = (format_html("<code>{}</code>", part) if n % 2 else part for n, part in parts)
    return format_html_join("", "{}", zip(marked))
