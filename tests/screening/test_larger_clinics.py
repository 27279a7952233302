"""Work on a few children costs the same however many others the clinic has."""

import json

import pytest
from django.db import connection
from django.urls import reverse

from screening.api import credentials
from screening.children.models import Child
from screening.clinics.models import AuditEvent
from screening.learning import samples
from tests import factories
from tests.routes.walker import undone
from tests.screening.learning.builders import QCHAT
from tests.screening.review import crowd, steps

LATER = "?changed_since=2999-01-01T00:00:00Z"


def steps_of(request):
    taken = []
    with undone():
        connection.connection.set_progress_handler(lambda: taken.append(1), 10)
        try:
            assert getattr(request(), "status_code", 200) < 400
        finally:
            connection.connection.set_progress_handler(None, 0)
    return len(taken)


@pytest.mark.sqlite_only  # It counts the steps of SQLite's engine.
def test_nothing_done_for_a_few_children_reads_the_whole_clinic(clinic, clinic_admin):
    browser, api = factories.signed_in(clinic_admin), factories.Browser()
    token = credentials.issue(actor=clinic_admin, name="Records", can_write=True)
    api.defaults["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    details = {"record_number": "101", "group": "Owls", "site": clinic.main_site}
    child = factories.make_child(clinic, months=72, **details)
    reports = [factories.reported(clinic).reports.get().pk for _ in range(12)]
    decided = steps.refer(clinic_admin).case.screening

    def page(name):
        return reverse(name, args=[child.public_id])

    requests = {
        "child": lambda: browser.get(page("register:child")),
        "invite": lambda: browser.post(page("outreach:invite_by_message")),
        "paper": lambda: browser.get(page("outreach:paper")),
        "class": lambda: browser.get(page("retell:class")),
        "folder": lambda: browser.post(
            page("retell:class_folder"), {"names": json.dumps(["101.wav", "102 a.wav"])}
        ),
        "release": lambda: browser.get(reverse("outreach:release", args=[decided.public_id])),
        "find": lambda: api.post(
            reverse("api:children-find"), {"record_number": "101"}, "application/json"
        ),
        "sample": lambda: list(samples._that_can_count(QCHAT, reports)),
    }
    for name in ("reports", "diagnoses", "removed-children"):
        requests[name] = lambda name=name: api.get(reverse(f"api:{name}-list") + LATER)

    def work_after_adding(number):
        crowd.add(clinic_admin, number)
        Child.objects.filter(site=None).update(site=clinic.main_site)
        AuditEvent.objects.bulk_create(clinic_admin.event("child.viewed") for _ in range(number))
        return {name: steps_of(request) for name, request in requests.items()}

    small, large = work_after_adding(100), work_after_adding(900)
    assert [name for name in requests if large[name] > 1.3 * small[name]] == []
