import re
from datetime import date, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django_scopes import scope

from qchat import choices
from screening.children import services
from screening.children.models import Child, Link, Screening
from screening.clinics.actors import Actor
from screening.clinics.models import AuditEvent
from screening.outreach.inviting import due, invitations
from screening.outreach.models import Message
from screening.outreach.sending import messaging
from screening.review.models import Case, Decision
from tests import factories
from tests.forms import open_form


@pytest.fixture
def desk(front_desk):
    return factories.signed_in(front_desk)


def names(response):
    return [line.child.given_name for line in response.context["lines"]]


def test_each_list_holds_its_children(clinic, desk):
    factories.make_child(clinic, given_name="Due", months=19)
    factories.invited(clinic, given_name="Invited")
    factories.started(clinic, given_name="Unfinished")
    factories.reported(clinic, given_name="Finished")
    due.refresh(clinic)
    for which in ("due", "invited", "unfinished"):
        assert names(desk.get("/children/", {"show": which})) == [which.title()]
    assert len(names(desk.get("/children/", {"show": "nonsense", "page": "-x"}))) == 4


@pytest.mark.parametrize(
    "words", ["zoe", "pena zo", "ab-12", "25/06/2025", "6/25/25", "25 June 2025", "Z@example.org"]
)
def test_search(clinic, desk, words):
    factories.make_child(clinic)
    factories.make_child(
        clinic,
        given_name="Zoë",
        family_name="Peña",
        record_number="AB123",
        date_of_birth=date(2025, 6, 25),
        email="z@example.org",
    )
    assert names(desk.post("/children/", {"search": words})) == ["Zoë"]
    assert AuditEvent.objects.get(action="children.searched").detail == {}


def test_a_search_for_punctuation_finds_nobody(clinic, desk):
    factories.make_child(clinic)
    assert names(desk.post("/children/", {"search": "%"})) == []


def test_the_list_is_paged_and_its_queries_do_not_grow(clinic, desk):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            desk.get("/children/")
        return len(captured)

    factories.started(clinic)
    queries()
    few = queries()
    for number in range(27):
        factories.invited(clinic, given_name=f"Z{number:02}")
    assert queries() == few
    assert names(desk.get("/children/?page=2")) == ["Z24", "Z25", "Z26"]
    assert "This is the end of the list." in desk.get("/children/?page=3").text


def test_the_front_desk_sees_the_same_whatever_was_found(clinic, clinician, desk):
    clear = factories.reported(clinic, hours=12)
    flagged = factories.reported(clinic, hours=3, lost_skills=True, worried=True)
    Decision.objects.create(
        case=flagged.case,
        report=flagged.case.report,
        kind="rescreen",
        rescreen_on=clinic.today() + timedelta(days=30),
        **clinician.attribution,
    )

    def page(browser, screening):
        text = browser.get(f"/children/{screening.child.public_id}/").text
        return re.sub(r"[0-9a-f-]{36}|\w{64}", "", text)

    assert page(desk, clear) == page(desk, flagged)
    assert "See the report" not in page(desk, flagged)
    assert "See the report" in page(factories.signed_in(clinician), flagged)
    rows = re.findall(r"<tr[^>]*>\s*<th scope.*?</tr>", desk.get("/children/").text, re.DOTALL)
    first, second = (re.sub(r"[0-9a-f-]{36}", "", row) for row in rows)
    assert first == second


def test_the_childs_page_gives_the_corrected_age_and_is_audited(clinic, desk):
    child = factories.make_child(clinic, months=18, gestation_weeks=28, home_language="pl")
    page = desk.get(f"/children/{child.public_id}/").text
    assert "18 months (15 months corrected)" in page
    assert "Polish" in page
    assert AuditEvent.objects.filter(action="child.viewed", child_id=child.public_id).exists()


def test_another_clinics_child_cannot_be_seen_or_invited(desk):
    other = factories.make_clinic()
    with scope(clinic=other.pk):
        screening = factories.invited(other)
    child = screening.child
    for end in ("", "edit/", "email/", "link/", "tablet/", "paper/", "email-wishes/"):
        assert desk.post(f"/children/{child.public_id}/{end}").status_code == 404
    assert desk.post(f"/invitations/{screening.public_id}/cancel/").status_code == 404
    ticked = desk.post("/children/invite/", {"child": child.public_id, "action": "print"})
    assert ticked.status_code == 302
    assert names(desk.get("/children/")) == []


def test_adding_a_likely_duplicate_needs_a_second_look(clinic, desk):
    born = factories.make_child(clinic, months=19).date_of_birth
    twin = {"given_name": "Kit", "family_name": "EXAMPLE", "date_of_birth": born, "sex": "male"}
    warned = desk.post("/children/add/", twin)
    assert "Pip Example" in warned.text
    assert Child.objects.count() == 1
    for _ in range(2):
        desk.post("/children/add/", twin | {"differs_from": warned.context["differs_from"]})
    assert Child.objects.count() == 2
    assert names(desk.get("/children/?show=due")) == ["Kit"]


def test_a_record_number_cannot_be_given_twice(clinic, desk):
    factories.make_child(clinic, record_number="7")
    details = {"given_name": "Kit", "date_of_birth": "2025-01-01", "sex": "male"}
    assert "already has this" in desk.post("/children/add/", details | {"record_number": "7"}).text


def test_an_edit_corrects_the_report_and_keeps_a_change_made_meanwhile(clinic, desk):
    screening = factories.reported(clinic)
    url = f"/children/{screening.child.public_id}/edit/"
    stale = open_form(desk, url)
    Child.objects.update(email="newer@example.org")
    born = screening.child.date_of_birth - timedelta(days=31)
    stale.send(desk, date_of_birth=born)
    factories.run_jobs()
    assert screening.reports.latest("revision").subject["age_months"] == 10
    assert Child.objects.get().email == "newer@example.org"


def test_bulk_email_says_who_was_left_out(clinic, desk):
    children = [factories.make_child(clinic), factories.make_child(clinic, email="")]
    ticked = {"child": [child.public_id for child in children], "action": "email"}
    page = desk.post("/children/invite/", ticked, follow=True).text
    assert "1 invitation is waiting" in page
    assert "1 family cannot be reached" in page
    assert (Message.objects.count(), Screening.objects.count()) == (1, 1)


def test_a_shared_link_works_until_it_is_revoked(clinic, desk, client):
    child = factories.make_child(clinic)
    assert desk.get(f"/children/{child.public_id}/link/").status_code == 405
    address = desk.post(f"/children/{child.public_id}/link/").context["address"]
    assert client.get(address).status_code == 302
    desk.post(f"/invitations/{Screening.objects.get().public_id}/revoke/")
    closed = client.get(address)
    assert closed.status_code == 410
    assert "Get a new link" not in closed.text


def test_a_new_link_goes_on_with_the_same_screening_at_the_same_age(
    clinic, front_desk, time_machine
):
    screening = factories.started(clinic, months=11)
    time_machine.shift(timedelta(days=45))
    again, token = invitations.invite_by_link(actor=front_desk, child=screening.child)
    born = {"date_of_birth": screening.child.date_of_birth}
    page = factories.Browser().post(f"/p/{token}/unlock/", born, follow=True)
    assert "One question about sleep" in page.text
    assert (again, again.age_months) == (screening, 11)


def test_months_later_a_new_invitation_starts_afresh(clinic, front_desk, time_machine):
    old = factories.started(clinic)
    time_machine.shift(timedelta(days=100))
    new, _ = invitations.invite_by_link(actor=front_desk, child=old.child)
    old.refresh_from_db()
    assert (old.status, new.status) == ("cancelled", "invited")


def test_cancelling_keeps_a_concern_and_cannot_undo_a_finished_screen(clinic, desk):
    unfinished = factories.started(clinic, lost_skills=True)
    finished = factories.reported(clinic, hours=12)
    for screening in (unfinished, finished):
        desk.post(f"/invitations/{screening.public_id}/cancel/")
        screening.refresh_from_db()
    factories.run_jobs()
    assert (unfinished.status, finished.status) == ("cancelled", "submitted")
    assert Case.objects.get().report.result == "urgent"


def paper(desk, child, on, **fields):
    form = {"filled_in_on": on, "consent": "on", "lost_skills": False, "worried": False}
    return desk.post(f"/children/{child.public_id}/paper/", form | {"checked": ""} | fields)


def test_a_paper_form_takes_the_age_on_its_own_date(clinic, front_desk, desk):
    child = factories.make_child(clinic, months=20)
    screening, _ = invitations.invite_by_link(actor=front_desk, child=child)
    for _ in range(2):
        response = paper(desk, child, clinic.today() - timedelta(days=20))
    assert Screening.objects.values_list("source", "age_months").get() == ("paper", 19)
    assert str(screening.public_id) in response.url
    assert not Link.objects.get().works


@pytest.mark.parametrize(("months", "status"), [(3, "submitted"), (9, "started")])
def test_a_concern_on_paper_reaches_a_clinician_with_no_paper_screen(clinic, desk, months, status):
    paper(desk, factories.make_child(clinic, months=months), clinic.today(), lost_skills=True)
    factories.run_jobs()
    assert Screening.objects.get().status == status
    assert Case.objects.get().report.result == "urgent"


def test_a_refused_paper_form_changes_nothing(clinic, desk):
    screening = factories.started(clinic)
    assert "without consent" in paper(desk, screening.child, clinic.today(), consent="").text
    assert "birth and today" in paper(desk, screening.child, date(2099, 1, 1)).text
    assert Screening.objects.get().status == "started"


def hand_over(browser, actor, child):
    browser.force_login(actor.user)
    return browser.post(f"/children/{child.public_id}/tablet/").url


def test_a_tablet_holds_no_staff_session_and_one_family_at_a_time(clinic, front_desk, client):
    first = hand_over(client, front_desk, factories.make_child(clinic))
    assert client.get(first).url.endswith("/consent/")
    assert "/accounts/login/" in client.get("/children/").url

    second = hand_over(client, front_desk, factories.make_child(clinic, given_name="Kit"))
    assert client.get(first).url.endswith("/unlock/")
    client.get(second + "hand-back/")
    assert client.get(second).url.endswith("/consent/")
    client.post(second + "hand-back/")
    assert client.get(second).status_code == 410


def test_a_tablet_stays_open_in_use_and_closes_soon_after_the_end(
    clinic, front_desk, client, time_machine
):
    url = hand_over(client, front_desk, factories.started(clinic).child)
    time_machine.shift(timedelta(minutes=19))
    client.post(url + "worry/", {"worried": False})
    time_machine.shift(timedelta(minutes=19))
    assert "Thank you" in client.post(url + "sleep/", {"hours": 12}, follow=True).text
    time_machine.shift(timedelta(minutes=4))
    assert "hand the tablet back" in client.get(url + "next/").text


@pytest.mark.parametrize("change", ["grown", "corrected"])
def test_a_new_invitation_starts_afresh_once_another_screen_fits(
    clinic, front_desk, time_machine, change
):
    unfinished = factories.started(clinic, months=17 if change == "grown" else 60)
    child = unfinished.child
    if change == "grown":
        time_machine.shift(timedelta(days=31))
    else:
        services.update_child(actor=front_desk, child=child, date_of_birth=date(2025, 6, 1))
    fresh, _ = invitations.invite_by_link(actor=front_desk, child=child)
    assert (fresh.status, Screening.objects.get(pk=unfinished.pk).status) == (
        "invited",
        "cancelled",
    )


def test_the_list_shows_a_family_whose_links_have_run_out(clinic, front_desk, time_machine):
    invitations.invite_by_link(actor=front_desk, child=factories.make_child(clinic, months=60))
    for days, shown in ((29, False), (2, True)):
        time_machine.shift(timedelta(days=days))
        page = factories.signed_in(front_desk).get("/children/?show=invited")
        assert ("No working link" in page.text) == shown


def test_the_poster_warns_of_an_address_that_no_phone_can_open(desk, settings):
    for address, warned in (("http://127.0.0.1:8000", True), ("https://example.org", False)):
        settings.SITE_URL = address
        assert ("not on a family’s phone" in desk.get("/children/poster/").text) == warned


def test_reading_keeps_a_tablet_open_but_polling_does_not(clinic, front_desk, client, time_machine):
    url = hand_over(client, front_desk, factories.started(clinic).child)
    for headers, status in (({}, 200), ({}, 200), ({"HX-Request": "true"}, 200), ({}, 410)):
        time_machine.shift(timedelta(minutes=19))
        assert client.get(url + "sleep/", headers=headers).status_code == status


def test_staff_cannot_type_over_a_family_who_took_up_a_paper_entry(clinic, front_desk, desk):
    choices.start_trial(actor=Actor.system(clinic.pk))
    child = factories.make_child(clinic, months=20)
    entry = paper(desk, child, clinic.today()).url
    messaging.send_lost_links(actor=Actor.system(clinic.pk), address=child.email)
    assert not Message.objects.exists()
    assert "Go on entering" in desk.get(f"/children/{child.public_id}/").text

    invitations.invite_by_message(actor=front_desk, child=child)
    assert "Go on entering" not in desk.get(f"/children/{child.public_id}/").text
    assert desk.post(entry).status_code == 404
    assert paper(desk, child, clinic.today()).url != entry


def test_revoking_takes_the_childs_row_before_the_screenings(clinic, front_desk):
    screening = factories.invited(clinic)
    with CaptureQueriesContext(connection) as queries:
        invitations.revoke_links(actor=front_desk, screening=screening)
    tables = re.findall(r'FROM "children_(\w+)"', " ".join(query["sql"] for query in queries))
    assert tables[:2] == ["child", "screening"]


def test_a_family_who_withdrew_is_invited_only_if_they_ask(clinic, front_desk, desk):
    child = factories.make_child(clinic)
    services.record_consent(actor=front_desk, child=child, purpose="screening", given=False)
    page = f"/children/{child.public_id}/"
    for action in ("email", "print"):
        ticked = {"child": child.public_id, "action": action}
        assert "who withdrew" in desk.post("/children/invite/", ticked, follow=True).text
    assert "so they are sent nothing" in desk.post(page + "email/", follow=True).text
    assert not Screening.objects.exists()
    assert "Invite the family" not in desk.get(page).text
    desk.post(page + "email/", {"family_asked": "on"})
    assert Message.objects.count() == 1
