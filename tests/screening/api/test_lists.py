from datetime import timedelta

import pytest
import time_machine
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from screening.children.models import Child, Screening
from screening.clinics import details, sites
from screening.clinics.models import AuditEvent
from screening.outreach.sending import delivery, releasing
from screening.records import erasure, merging
from tests import factories
from tests.screening.api.callers import CONSENT
from tests.screening.review import steps

LISTS = ["children/", "screenings/", "reports/", "cases/", "referrals/", "diagnoses/"]


def diagnose(api, child):
    finding = {"condition": "autism", "present": False, "assessed_on": str(api.clinic.today())}
    return api.post("diagnoses/", {"child": child, **finding})


def followed_up(api):
    case = api.referred()
    contact = {"version": case["version"], "method": "phone", "outcome": "no_answer"}
    diagnose(api, case["child"])
    return api.post(f"cases/{case['id']}/contacts/", contact)


def test_a_list_costs_the_same_queries_for_one_child_as_for_many(api):
    def queries(path):
        with CaptureQueriesContext(connection) as captured:
            rows = api.get(path)["results"]
        return len(rows), len(captured)

    with time_machine.travel(timezone.now(), tick=False):  # or a rate limit's period may end
        followed_up(api)
        one = {path: queries(path) for path in LISTS}
        for _ in range(3):
            followed_up(api)
        assert {path: queries(path) for path in LISTS} == {p: (4, one[p][1]) for p in LISTS}


def test_each_child_in_a_reply_is_audited_as_read(api):
    children = {followed_up(api)["child"] for _ in range(2)}
    for path in LISTS:
        later = AuditEvent.objects.filter(pk__gt=AuditEvent.objects.latest("pk").pk)
        first = api.ids(path)[0]
        assert {str(event.child_id) for event in later.filter(action="api.read")} == children
        api.get(f"{path}{first}/")
        assert later.count() == 3


def test_paging_skips_and_repeats_nothing_while_rows_come_and_go(api, clinic):
    children = [factories.make_child(clinic) for _ in range(5)]
    page = first = api.get("children/", page_size=2)
    seen = [row["id"] for row in page["results"]]

    Child.objects.filter(pk=children[0].pk).delete()
    api.patch(f"children/{seen[1]}/", {"given_name": "Kit"})
    children.append(factories.make_child(clinic))
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        while page["next"]:
            page = api.get(page["next"])
            seen += [row["id"] for row in page["results"]]

    assert seen == [str(child.public_id) for child in children]
    assert seen[1] in api.ids("children/", changed_since=page["next_changed_since"])
    assert page["next_changed_since"] == first["next_changed_since"]


def test_a_change_that_commits_after_a_listing_is_in_the_next(api, clinic):
    since = api.get("children/")["next_changed_since"]
    with time_machine.travel(timezone.now() - timedelta(seconds=40)):
        slow = factories.make_child(clinic)

    assert api.ids("children/", changed_since=since) == [str(slow.public_id)]


def read(api, **query):
    return {(p, row["id"]): row for p in LISTS for row in api.get(p, **query)["results"]}


def follow(api, changes):
    """Make each change, and yield what a client that polls then gets. Its copy must stay true."""
    copy = read(api)
    with time_machine.travel(timezone.now()) as clock:
        for change in changes:
            clock.shift(timedelta(hours=1))
            since = api.get("children/")["next_changed_since"]
            change()
            changed = read(api, changed_since=since)
            assert copy != copy | changed == read(api)
            copy |= changed
            yield changed


def test_a_copy_follows_new_names_and_a_message_that_fails(api, clinic, clinic_admin, clinician):
    site, user = factories.make_site(clinic, "North"), clinician.user
    child = factories.make_child(clinic, site=site, usual_clinician=user)
    case = steps.refer(clinician, child=child).case
    Screening.objects.update(examiner=user)
    address = {"address": child.email, "version": case.version}
    message = releasing.release(actor=clinician, case=case, **address).message
    untouched = factories.make_child(clinic)
    changes = [
        lambda: sites.change(actor=clinic_admin, site=site, name="North Street"),
        lambda: details.correct_own(user=user, name=user.name, email="new@example.org"),
        lambda: details.correct_own(user=user, name="New Name", email=user.email),
        lambda: delivery.give_up(message),
    ]
    for changed in follow(api, changes):
        assert str(untouched.public_id) not in str(changed)


def test_a_copy_kept_by_changed_since_stays_the_same_as_the_original(api, clinic):
    case, untouched = followed_up(api), followed_up(api)
    child, referral = api.add_child(months=factories.BABY_MONTHS)["id"], case["referrals"][0]
    id = api.post("screenings/", {"child": child})["id"]
    attempt = {"version": 1, "method": "phone", "outcome": "no_answer"}
    decision = {"version": case["version"], "kind": "refer", "services": ["paediatrics"]}
    changes = [
        lambda: api.patch(f"children/{child}/", {"phone": "07700 900001"}),
        lambda: api.post(f"children/{child}/consents/", {"purpose": "training", "given": True}),
        lambda: api.post(f"screenings/{id}/start/", CONSENT),
        lambda: api.post(f"screenings/{id}/concerns/", {"lost_skills": True, "worried": False}),
        factories.run_jobs,
        lambda: api.post(f"cases/{case['id']}/contacts/", attempt),
        lambda: api.post(f"cases/{case['id']}/decisions/", decision),
        lambda: api.post(f"referrals/{referral}/updates/", {"version": 1, "status": "sent"}),
        lambda: diagnose(api, child),
        lambda: api.patch(f"children/{case['child']}/", {"sex": "male"}),
        factories.run_jobs,
    ]
    for changed in follow(api, changes):
        assert untouched["child"] not in str(changed)


def test_a_client_that_polls_hears_of_a_merge_and_of_an_erasure(api, clinic, clinic_admin):
    moved, erased = followed_up(api), factories.make_child(clinic)
    duplicate = Child.objects.get(public_id=moved["child"])
    kept = factories.make_child(clinic)
    with time_machine.travel(timezone.now() + timedelta(hours=1)):
        since = api.get("children/")["next_changed_since"]
        merging.merge(actor=clinic_admin, kept=kept, duplicate=duplicate)
        erasure.erase(actor=clinic_admin, child=erased, typed_name=erased.name)
        changed = {path: api.get(path, changed_since=since)["results"] for path in LISTS}
        removed = api.get("removed-children/", changed_since=since)["results"]

    for path, rows in changed.items():
        assert {row.get("child", row["id"]) for row in rows} == {str(kept.public_id)}, path
    assert [(row["child"], row["merged_into"]) for row in removed] == [
        (moved["child"], str(kept.public_id)),
        (str(erased.public_id), None),
    ]


def test_filters_narrow_a_list(api, clinic):
    case, other = followed_up(api), factories.reported(clinic, hours=12)
    api.add_child()
    mine = {"child": case["child"]}

    assert api.ids("screenings/", **mine) == api.ids("cases/", **mine) == [case["id"]]
    assert api.ids("screenings/", status="invited") == api.ids("cases/", status="open") == []
    assert len(api.ids("screenings/", instrument="sleep")) == 2
    assert api.ids("reports/", result="review") == [case["report"]]
    assert api.ids("reports/", screening=other.public_id) == api.ids("reports/", result="no_flag")
    assert api.ids("referrals/", case=case["id"], service="audiology") == case["referrals"]
    assert api.ids("diagnoses/", condition="dld") == []


@pytest.mark.parametrize(
    "query",
    [
        "changedsince=2027-01-01T00:00:00Z",
        "changed_since=03/04/2027",
        "changed_since=2027-01-01T00:00:00",
        "changed_since=2027-01-01T00:00:00+01:00",
        "child=",
        "child=7",
        "status=open&status=closed",
        "status=Open",
        "status=open&changed_since=2027-01-01T00:00:00Z",
        "cursor=abc",
        "page_size=101",
    ],
)
def test_a_query_that_is_not_understood_is_refused_by_name(api, query):
    assert list(api.get(f"cases/?{query}", expect=400)["fields"]) == [query.partition("=")[0]]
