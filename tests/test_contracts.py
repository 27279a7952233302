"""Agreements between distant parts of the source, which no type can hold."""

import ast
import re
from dataclasses import fields
from datetime import timedelta
from functools import cache
from pathlib import Path

from screening.clinics.audit_actions import Audited
from screening.jobs.kinds import Payload
from screening.jobs.registry import HANDLERS

ROOT = Path(__file__).parent.parent
SOURCE = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for package in ("screening", "qchat", "audio")
    for path in (ROOT / package).rglob("*.py")
    if "migrations" not in path.parts
}


def files_with(pattern):
    return {name for name, text in SOURCE.items() if re.search(pattern, text)}


@cache
def calls_in(name):
    return [node for node in ast.walk(ast.parse(SOURCE[name])) if isinstance(node, ast.Call)]


def test_only_the_named_helpers_get_past_the_clinics_scope():
    ways_past = r"scopes_disabled|base_manager|with_scope\(|\bscope\(clinic=None"
    assert files_with(ways_past) == {"screening/clinics/scoping.py"}


def test_an_audit_action_that_is_read_back_is_written_by_its_name():
    written = {
        argument.attr
        for name in files_with(r"Audited\.")
        for call in calls_in(name)
        if ast.unparse(call.func).endswith(("audit", "event"))
        for argument in call.args
        if isinstance(argument, ast.Attribute) and ast.unparse(argument.value) == "Audited"
    }
    assert written == set(Audited.__members__)
    spelled_out = files_with("|".join(re.escape(f'"{action}"') for action in Audited))
    # Some webhook events happen to be called the same.
    assert spelled_out == {"screening/clinics/audit_actions.py", "screening/webhooks/events.py"}


def test_the_audit_trail_is_never_searched_for_a_plain_string():
    sought = [
        ast.unparse(keyword.value)
        for name in files_with(r"\baction(__\w+)?=")
        for call in calls_in(name)
        if ast.unparse(call.func).endswith(("filter", "exclude", "get", "Q"))
        for keyword in call.keywords
        if (keyword.arg or "").partition("__")[0] == "action"
    ]
    assert "Audited.CHILD_MERGED" in sought
    assert [each for each in sought if "'" in each] == []


def payloads(base=Payload):
    for each in base.__subclasses__():
        yield each
        yield from payloads(each)


def registered_jobs():
    """As the manual's table gives them."""
    carried = {each.kind: fields(each) for each in payloads()}
    for kind, handler in sorted(HANDLERS.items()):
        payload = ", ".join(f"`{field.name}`" for field in carried.get(kind, ()))
        minutes = (handler.every or timedelta()) // timedelta(minutes=1)
        every = f"{minutes} min" if minutes % 60 else f"{minutes // 60} h" if minutes else ""
        yield [f"`{kind}`", handler.queue, payload, every]


def test_the_manual_lists_every_kind_of_job():
    page = (ROOT / "docs/reference/jobs.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`\w+\.\w+` \|.*)\|$", page, flags=re.MULTILINE)
    listed = [[cell.strip() for cell in row.split("|")][:4] for row in rows]
    assert listed == list(registered_jobs())


def test_each_payload_has_a_handler_that_reads_it_through_its_class():
    unscheduled = [kind for kind, handler in HANDLERS.items() if not handler.every]
    assert sorted(each.kind for each in payloads() if each.kind) == sorted(unscheduled)
    assert files_with(r"\.payload\b") == {"screening/jobs/kinds.py"}


def test_every_class_that_a_stylesheet_names_is_in_use():
    """A class that is renamed only in the markup loses its style, and nothing fails."""

    def read(pattern):
        folders = (ROOT / name for name in ("screening", "qchat", "audio", "templates"))
        return "".join(each.read_text("utf-8") for top in folders for each in top.rglob(pattern))

    selectors = re.sub(r"/\*.*?\*/|\{[^{}]*\}", "", read("*.css"), flags=re.DOTALL)
    markup = " ".join(re.findall(r'(?:class|css)="((?:\{%.*?%\}|[^"])*)"', read("*.html")))
    used = set(re.findall(r"[\w-]+", markup + read("*.js")))
    # As in `badge--{{ result }}`, a template may work out the end of a name.
    stems = tuple(name for name in used if re.search(r"\w(--|__)$", name))
    styled = set(re.findall(r"\.([a-z][\w-]+)", selectors))
    unused = {name for name in styled - used if not name.startswith(stems)}
    assert unused == {"errorlist"}  # which Django writes
