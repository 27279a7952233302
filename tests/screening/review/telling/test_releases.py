"""Releasing a letter, who can open it, and what staff see when nobody does."""

from datetime import date

import pytest
from django.core.exceptions import PermissionDenied
from django.core.mail import EmailMessage
from django.db import connection
from django.test.utils import CaptureQueriesContext

from screening.children import screenings, services
from screening.children.models import Link
from screening.errors import Conflict, Refused
from screening.outreach.inviting import invitations
from screening.outreach.models import Message
from screening.outreach.sending import messaging, releasing
from screening.records import merging
from screening.review.models import Release
from screening.review.telling import meanwhile, releases, unopened
from screening.review.writing import letters as documents
from tests import factories
from tests.gateway import Gateway
from tests.screening.children.test_locking import hidden_fields
from tests.screening.locale.words import english_in
from tests.screening.outreach import test_texts
from tests.screening.review import steps
from tests.screening.review.telling.letters import (
    last_path,
    lists_with,
    reads,
    release,
    released,
    unlocked,
)
from tests.screening.review.test_bulk import ticks
from tests.screening.review.test_forgotten import days_on
from tests.screening.translations import tables


def edit(actor, case, text):
    letter = releasing.letter_of(case)
    documents.save(
        actor=actor,
        document=letter,
        version=letter.version,
        draft_digest=letter.draft_digest,
        text=text,
    )


def page_for(case, name="release"):
    return f"/screenings/{case.screening.public_id}/{name}/"


def test_only_the_date_of_birth_opens_it_and_that_tells_the_family(clinician, mailoutbox):
    case, path = released(clinician)
    message = mailoutbox[-1]
    assert not any(word in message.subject + message.body for word in ("Pip", "hearing", "closer"))
    scanner = factories.Browser()
    for reply in (scanner.get(path, follow=True), scanner.post(f"{path}letter/open/")):
        assert "date of birth" in reply.text
        assert "Pip" not in reply.text
    assert lists_with(case) == {"unopened"}

    assert "A hearing clinic" in reads(case, path)
    assert "A hearing clinic" in reads(case, path)
    assert lists_with(case) == {"closed"}
    assert list(case.contacts.values_list("outcome", "actor_kind")) == [("told", "parent")]


def test_a_stranger_has_five_tries_and_staff_then_see_it(clinician):
    case, path = released(clinician)
    for day in range(1, 6):
        factories.Browser().post(f"{path}letter/open/", {"date_of_birth": date(2020, 1, day)})
    assert "no longer works" in reads(case, path)
    assert lists_with(case) == {"tell"}


def test_no_other_link_opens_it(clinician, front_desk):
    case, _ = released(clinician)
    browser, token = factories.as_parent(case.screening)
    referral = case.referrals.get().public_id
    assert browser.get(f"/p/{token}/letter/").status_code == 404
    assert browser.get(f"/p/{token}/letter/{referral}/").status_code == 404
    assert Release.objects.get().opened_at is None
    with pytest.raises(PermissionDenied):
        release(front_desk, case)


@pytest.mark.parametrize("fails", [False, True])
def test_the_front_desk_sees_no_sign_of_it(clinic, clinician, front_desk, monkeypatch, fails):
    screening = factories.started(clinic, worried=True)  # still open, so that its links are shown
    factories.run_jobs()
    steps.decide(clinician, screening.case)
    desk, pages = factories.signed_in(front_desk), [f"/children/{screening.child.public_id}/"]
    pages += ["/children/", "/visits/"]
    before = [steps.words(desk.get(page)) for page in pages]
    if fails:
        monkeypatch.setattr(EmailMessage, "send", cut_off)
    queue(clinician, screening.case)
    factories.run_jobs()
    assert Message.objects.get(kind="news").state == ("uncertain" if fails else "sent")
    assert [steps.words(desk.get(page)) for page in pages] == before


def cut_off(message):
    raise ConnectionResetError


def queue(actor, case):
    address = case.screening.child.email
    return releasing.release(actor=actor, case=case, version=case.version, address=address)


def test_it_never_follows_a_changed_address(clinic, clinician, front_desk, mailoutbox, monkeypatch):
    waiting, failed = (steps.refer(clinician, given_name=name).case for name in ("Ash", "Bo"))
    with monkeypatch.context() as patch:
        patch.setattr(EmailMessage, "send", cut_off)
        message = queue(clinician, failed).message
        factories.run_jobs()
    assert lists_with(failed) == {"tell"}
    queue(clinician, waiting)
    for case in (waiting, failed):
        services.update_child(
            actor=front_desk, child=case.screening.child, email="desk@example.org"
        )
    with pytest.raises(Refused, match="address has changed"):
        messaging.retry(actor=front_desk, message=Message.objects.get(pk=message.pk))
    messaging.ask_for_lost_links(actor=front_desk, channel="email", address="desk@example.org")
    factories.run_jobs()
    assert (mailoutbox, lists_with(waiting)) == ([], {"tell"})


@pytest.mark.parametrize("by_merge", [False, True])
def test_an_address_that_changed_must_be_checked_first(clinic, clinician, front_desk, by_merge):
    case, theirs = steps.refer(clinician).case, "desk@example.org"
    browser = factories.signed_in(clinician)
    stale = hidden_fields(browser.get(page_for(case))) | {"address": "parent@example.org"}
    if by_merge:
        kept = factories.make_child(clinic, email=theirs)
        merging.merge(actor=front_desk, kept=kept, duplicate=case.screening.child)
    else:
        services.update_child(actor=front_desk, child=case.screening.child, email=theirs)
    page = browser.post(page_for(case), stale, follow=True)
    assert "Nothing was released" in page.text
    form = hidden_fields(page) | {"address": theirs}
    assert "Check them with the family" in browser.post(page_for(case), form, follow=True).text
    assert "have changed" in browser.post("/queue/release/", ticks(case), follow=True).text
    assert not Release.objects.exists()
    browser.post(page_for(case), form | {"address_checked": "on"})
    assert Release.objects.get().message.address == theirs


def test_the_text_is_frozen_until_it_is_released_again(clinician):
    case = steps.refer(clinician).case
    seen = documents.digest(releasing.letter_of(case).text)
    edit(clinician, case, "First <b>words</b>.")
    with pytest.raises(Conflict):
        release(clinician, case, text_digest=seen)
    first = release(clinician, case)
    edit(clinician, case, "Second words.")
    assert "First &lt;b&gt;words" in unlocked(case, first).get(f"{first}letter/").text
    assert (
        "still shows the text" in factories.signed_in(clinician).get(page_for(case, "letter")).text
    )
    second = release(clinician, case)
    assert lists_with(case) == {"unopened"}
    assert "Second words." in reads(case, second)
    release(clinician, case)  # as for a lost link
    assert lists_with(case) == {"closed"}
    assert "newer message" in reads(case, first)


def test_what_may_be_wrong_is_not_released(clinician):
    case = steps.flagged(clinician)
    with pytest.raises(Refused, match="decision first"):
        release(clinician, case)
    steps.decide(clinician, case)
    edit(clinician, case, "All is well.")
    steps.decide(clinician, case, kind="refer", services=["audiology"])
    with pytest.raises(Refused, match="since this text was edited"):
        release(clinician, case)


def test_a_message_is_not_sent_once_its_decision_is_revised(clinician, mailoutbox):
    case = steps.refer(clinician).case
    queue(clinician, case)
    steps.decide(clinician, case)
    factories.run_jobs()
    assert (mailoutbox, lists_with(case)) == ([], {"tell"})


def test_taking_back_what_was_read_means_telling_them_again(clinician):
    case, path = released(clinician)
    phone = unlocked(case, path)
    browser = factories.signed_in(clinician)
    browser.post(page_for(case, "take-back"), {"version": case.version - 1})
    assert lists_with(case) == {"closed"}
    browser.post(page_for(case, "take-back"), {"version": case.version})
    assert (lists_with(case), phone.get(f"{path}letter/").status_code) == ({"tell"}, 410)


@pytest.mark.parametrize("is_corrected", [False, True])
def test_a_second_link_does_not_hide_that_a_wrong_letter_was_read(clinician, is_corrected):
    case, path = released(clinician)
    unlocked(case, path)
    release(clinician, case)  # as when they have lost the message
    assert lists_with(case) == {"closed"}
    if is_corrected:
        edit(clinician, case, "Please come in tomorrow.")
        release(clinician, case)
    else:
        releases.take_back(actor=clinician, case=case, version=case.version)
    assert lists_with(case) == {"unopened" if is_corrected else "tell"}


def test_an_invitation_does_not_stop_the_news_of_a_letter(clinic, clinician, front_desk):
    screening = factories.started(clinic, worried=True)
    factories.run_jobs()
    steps.decide(clinician, screening.case)
    queue(clinician, screening.case)
    invitations.invite_by_message(actor=front_desk, child=screening.child)
    factories.run_jobs()
    assert Message.objects.get(kind="news").state == "sent"


def test_a_letter_outlasts_its_unfinished_screening_until_the_family_withdraws(clinic, clinician):
    screening = factories.started(clinic, worried=True)
    factories.run_jobs()
    steps.decide(clinician, screening.case)
    path = release(clinician, screening.case)
    with days_on(100):
        assert invitations.invite_by_message(actor=clinician, child=screening.child) != screening
        assert "Your letter" in reads(screening.case, path)
        invitations.stop_screening(clinician, screening.child)
        assert "no longer works" in reads(screening.case, path)


def test_the_news_for_twins_says_whose_it_is(clinician, mailoutbox):
    factories.make_child(clinician.clinic, given_name="Bo")
    released(clinician, given_name="Ash")
    assert "This link is for Ash." in mailoutbox[-1].body


def test_an_unopened_letter_comes_back_to_staff(clinician, front_desk):
    late, revoked, urgent = (released(clinician, lost_skills=n == 2)[0] for n in range(3))
    invitations.revoke_links(actor=front_desk, screening=revoked.screening)
    assert [lists_with(each) for each in (revoked, urgent)] == [{"tell"}, {"tell"}]
    with days_on(3):
        assert lists_with(late) == {"unopened"}
    with days_on(4):
        assert lists_with(late) == {"tell"}
        browser = factories.signed_in(clinician)
        assert browser.get("/queue/?show=tell").text.count("has not been opened") == 3
        assert "It has not been opened" in browser.get(steps.url("report", late.screening)).text


def test_a_text_that_is_not_delivered_comes_back_at_once(clinic, clinician, settings):
    case = steps.refer(clinician, email="", phone="+44 7700 900123", may_text=True).case
    with Gateway(test_texts.post) as gateway:
        gateway.configure(settings)
        releasing.release(actor=clinician, case=case, version=case.version, address="+447700900123")
        factories.run_jobs()
        assert lists_with(case) == {"unopened"}
        gateway.report(gateway.texts[-1], "undelivered", 30005)
    assert lists_with(case) == {"tell"}


def test_a_spanish_speaking_family_reads_no_english(clinician):
    page = reads(*released(clinician, home_language="es"))
    assert "Ideas para hacer en casa" in page
    assert english_in(page.replace("English", "")) == []


def test_a_parent_who_switches_language_is_told_why_the_letter_does_not(clinician):
    case, path = released(clinician)
    phone = unlocked(case, path)
    assert "help to read it" not in phone.get(f"{path}letter/").text
    screenings.set_language(actor=clinician, screening=case.screening, language="es")
    page = phone.get(f"{path}letter/").text
    assert "Esta carta está en el idioma en que se envió." in page
    assert "A hearing clinic" in page


def test_every_state_of_a_message_is_classed():
    on_its_way = {"queued", "sending", "sent", "delivered"}
    assert set(Message.State.values) - on_its_way == set(unopened.NOT_DELIVERED)


@pytest.mark.parametrize("whole_list", [False, True])
def test_in_bulk_each_is_released_as_it_would_be_alone(clinician, whole_list):
    options = [{}, {"lost_skills": True}, {"email": ""}, {}]
    plain, *others, changed = (steps.refer(clinician, **each).case for each in options)
    browser = factories.signed_in(clinician)
    page = browser.get("/queue/release/")
    assert all(each in page.text for each in ("parent@example.org", "It is urgent", "no email"))
    form = {"all_as_of": page.context["as_of"]} if whole_list else ticks(plain, *others, changed)
    steps.decide(clinician, changed)
    browser.post("/queue/release/", form)
    factories.run_jobs()
    assert [(each.case, each.user) for each in Release.objects.all()] == [(plain, clinician.user)]
    assert Link.objects.exclude(letter=None).count() == 1
    assert "A hearing clinic" in reads(plain, last_path())


def test_the_list_reads_its_letters_together(clinician):
    """Each row still asks whether the family has opted out, and who set their address."""
    browser, counts = factories.signed_in(clinician), []
    for _ in range(3):
        steps.refer(clinician)
        with CaptureQueriesContext(connection) as queries:
            assert "Refer" in browser.get("/queue/release/").text.partition("<tbody>")[2]
        counts.append(len(queries))
    assert counts[2] - counts[1] == 3


def test_in_bulk_a_letter_goes_only_in_a_language_that_the_family_reads(clinic_admin):
    tables.install(clinic_admin, "ar")
    clinic_admin.clinic.refresh_from_db()
    arabic, other = (steps.refer(clinic_admin, home_language=code).case for code in ("ar", "vi"))
    browser = factories.signed_in(clinic_admin)
    browser.post("/queue/release/", {"all_as_of": browser.get("/queue/release/").context["as_of"]})
    factories.run_jobs()
    assert [(each.case, each.language) for each in Release.objects.all()] == [(arabic, "ar")]
    assert "may need it translated" in browser.get(page_for(other)).text
    assert "may need it translated" not in browser.get(page_for(arabic)).text


def test_things_to_do_go_by_screen_and_age(clinic):
    ages = {9: "baby", 20: "peekaboo", 36: "big car", 45: "ten minutes", 60: "picture", 96: "film"}
    for months, word in ages.items():
        assert word in " ".join(meanwhile.things_to_do(factories.started(clinic, months=months)))
