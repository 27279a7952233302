import os
import re
from itertools import cycle

import hypothesis
import pytest
import schemathesis
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.core.signals import request_finished, request_started
from django.db import close_old_connections, transaction
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from qchat import choices
from screening.api import reference
from screening.clinics.actors import Actor
from screening.review.models import Case, Referral
from tests import factories

# For each operation, valid and invalid alike. Raise it for a longer search.
EXAMPLES = int(os.environ.get("EARLYSCREEN_FUZZ_EXAMPLES", "4"))
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


def test_the_schema_is_valid_and_gives_no_warning(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", file=tmp_path / "schema.yaml")

    assert "/api/v1/qchat/wordings/" in (tmp_path / "schema.yaml").read_text()


def test_a_write_is_described_by_what_it_takes_and_not_by_its_reply():
    schema = reference.schema()
    body = schema["paths"]["/api/v1/children/{id}/consents/"]["post"]["requestBody"]
    name = body["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    consent = schema["components"]["schemas"][name]

    assert (list(consent["properties"]), consent["additionalProperties"]) == (
        ["purpose", "given"],
        False,
    )
    assert "description" not in consent  # a base class's docstring is not for the reader
    assert "requestBody" not in schema["paths"]["/api/v1/screenings/{id}/submit/"]["post"]


def test_anyone_can_read_the_schema_and_a_page_of_all_its_operations(client):
    paths, page = client.get("/api/v1/schema/").json()["paths"], client.get("/api/v1/").text

    for path, methods in paths.items():
        assert path in page
        assert all(operation["summary"] in page for operation in methods.values())
    assert page.index("/start/") < page.index("/submit/") < page.index("/cancel/")
    assert re.search(r"<code>email</code> <[^>]+>email<", page)
    assert 'a page of <a href="#Child">' in page
    assert re.search(r"child\.merged<.*<code>child, merged_into<", page)
    assert set(re.findall(r'href="#([\w-]+)"', page)) <= set(re.findall(r'id="([\w-]+)"', page))


@pytest.fixture
def application(real_ids):  # after them, as Django's test client connects these signals again
    """The site as a server calls it, but inside the test's transaction."""
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)
    site = WSGIHandler()
    yield lambda *request: factories.outside_any_clinic(site, *request)
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture
def real_ids(api, clinic):
    """Records in each state, by the address that takes their ids."""
    choices.start_trial(actor=Actor.system(clinic.pk))
    case, toddler, pupil = api.referred(record_number="A1"), api.started(), api.started(months=72)
    unflagged = str(factories.reported(clinic, hours=12).public_id)
    invited = str(factories.invited(clinic).public_id)
    finding = {"condition": "dld", "present": False, "assessed_on": str(clinic.today())}
    return {
        "children": [case["child"], api.add_child()["id"]],
        "invitations": [invited, case["id"]],
        "screenings": [unflagged, invited, toddler, pupil, case["id"]],
        "qchat/wordings": api.ids("qchat/wordings/"),
        "qchat/screenings": [toddler],
        "retell/screenings": [pupil],
        "reports": api.ids("reports/"),
        "cases": [case["id"]],
        "referrals": case["referrals"],
        "directory": [api.post("directory/", {"service": "audiology", "name": "Ears"})["id"]],
        "diagnoses": [api.post("diagnoses/", {"child": case["child"], **finding})["id"]],
    }


def fuzz(operation, mode, send):
    @hypothesis.settings(
        max_examples=EXAMPLES,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(operation.as_strategy(generation_mode=mode))
    def run(case):
        send(case, mode)

    run()


def test_generated_requests_meet_no_server_error_and_get_the_replies_described(
    api, application, real_ids, settings
):
    settings.API_REQUESTS_PER_MINUTE = settings.API_BAD_TOKENS_PER_MINUTE = 10**6
    schema = schemathesis.openapi.from_dict(reference.schema())
    references = {
        "child": cycle(real_ids["children"]),
        "screening": cycle(real_ids["screenings"]),
        "wording": cycle(real_ids["qchat/wordings"]),
    }
    statuses = {}

    def send(case, mode):
        if case.path_parameters:
            ids = real_ids[case.path.removeprefix("/api/v1/").partition("/{id}")[0]]
            case.path_parameters["id"] = ids[len(statuses[case.operation.label]) % len(ids)]
        if isinstance(case.body, dict) and mode is GenerationMode.POSITIVE:
            case.body |= {name: next(ids) for name, ids in references.items() if name in case.body}
            if case.path.endswith("/find/"):
                case.body["record_number"] = "A1"
            if "file" in case.body:
                case.body["file"] = b"Never empty, which a schema cannot say of a file."
            if "version" in case.body:
                model = Case if "/cases/" in case.path else Referral
                case.body["version"] = model.objects.get().version
        if mode is GenerationMode.POSITIVE:
            case.query.pop("cursor", None)
        with transaction.atomic():  # Each request meets the same records.
            response = case.call(app=application, headers=api.headers)
            transaction.set_rollback(True)
        case.validate_response(response, checks=CHECKS)
        statuses[case.operation.label].append(response.status_code)

    for result in schema.get_all_operations():
        operation = result.ok()
        statuses[operation.label] = []
        for mode in GenerationMode:
            fuzz(operation, mode, send)

    never_reached = [label for label, seen in statuses.items() if set(seen) <= {400, 401, 404}]
    assert never_reached == []
