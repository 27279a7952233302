"""Checking a paper form, correcting it, and marking it as entered in error."""

import json
from datetime import date, timedelta
from zipfile import ZipFile

import pytest
import time_machine
from django.utils import timezone

from qchat import choices, responses
from screening import instruments, trainers
from screening.api import fhir
from screening.children import screenings, services
from screening.children.models import Child, Purpose, Screening
from screening.clinics.actors import Actor
from screening.errors import Refused
from screening.learning import own_children
from screening.outreach.inviting import due, invitations
from screening.outreach.typing_in import paper
from screening.programme.cohort import Cohort
from screening.records import archive
from screening.review.deciding import worklists
from screening.review.models import Case
from screening.review.reporting import reports
from screening.review.writing.casefile import CaseFile
from tests import factories
from tests.forms import form_in, open_form
from tests.screening.review import steps

HIGH = {str(item): 4 for item in (1, 2, 5, 6, 9, 10, 15, 17, 19)}
LOW = dict.fromkeys(HIGH, 0) | {"25": 4}


@pytest.fixture
def desk(clinic, clinician, front_desk):
    choices.start_trial(actor=Actor.system(clinic.pk))
    return factories.signed_in(front_desk)


@pytest.fixture
def child(clinic):
    return factories.make_child(clinic, months=24)


def type_and_check(browser, address, **typed):
    check = open_form(browser, address).send(browser, **typed)
    assert "Check against the paper" in check.text, steps.words(check)
    response = form_in(check).send(browser, checked="")
    factories.run_jobs()
    return response


def start(child):
    return f"/children/{child.public_id}/paper/"


def opening(child, **changes):
    answers = {"consent": "on", "training": "on", "lost_skills": False, "worried": False}
    return answers | {"filled_in_on": child.clinic.today()} | changes


def type_answers(browser, address, answers):
    check = browser.post(f"{address}?form=10", LOW | answers)
    assert "Check against the paper" in check.text
    browser.post(f"{address}?form=10", form_in(check).values | {"checked": ""})
    factories.run_jobs()


def entered(browser, child, answers=HIGH, **changes):
    type_answers(
        browser, type_and_check(browser, start(child), **opening(child, **changes)).url, answers
    )
    return child.screenings.latest("pk")


def mark(browser, screening, **choice):
    address = f"/paper/{screening.public_id}/in-error/"
    response = browser.post(address, choice or {"why": "wrong_child"}, follow=True)
    screening.refresh_from_db()
    return steps.words(response)


@pytest.mark.parametrize("page", ["/paper/{}/", "/screenings/{}/paper-qchat/"])
def test_an_older_page_of_a_form_in_error_says_that_nothing_was_saved(clinician, desk, child, page):
    screening, browser = entered(desk, child), factories.signed_in(clinician)
    mark(browser, screening)
    reply = browser.post(page.format(screening.public_id), LOW, follow=True)
    assert "Nothing was saved, as this form has been marked as entered in error." in reply.text


def test_nothing_is_saved_until_it_has_been_checked(desk, child):
    last_year = child.clinic.today() - timedelta(days=366)
    typed = opening(child, filled_in_on=last_year, worried=True, worry="<b>Hums</b>")
    check = open_form(desk, start(child)).send(desk, **typed)
    assert "No screen fits that age" in check.text
    assert "&lt;b&gt;Hums" in check.text
    again = form_in(form_in(check).send(desk, change=""))
    assert (again.values["worry"], Screening.objects.count()) == (["<b>Hums</b>"], 0)

    questions = type_and_check(desk, start(child), **opening(child)).url
    assert "Left blank" in desk.post(f"{questions}?form=10", LOW | {"1": "blank"}).text
    assert not responses.sheet(Screening.objects.get().pk).answers


def test_going_back_to_fix_the_date_makes_no_second_screening(desk, child):
    type_and_check(desk, start(child), **opening(child))
    earlier = child.clinic.today() - timedelta(days=45)
    type_answers(desk, type_and_check(desk, start(child), filled_in_on=earlier).url, {})
    assert Screening.objects.values_list("screened_on", "age_months").get() == (earlier, 22)
    assert not Case.objects.exists()


def test_a_wrong_year_that_ended_the_form_is_put_right_in_place(desk, child):
    today = child.clinic.today()
    type_and_check(desk, start(child), **opening(child, filled_in_on=today - timedelta(days=366)))
    screening = Screening.objects.get(status="submitted")
    refused = open_form(desk, start(child)).send(desk, **opening(child), checked="")
    assert "Correct that form" in refused.text

    questions = type_and_check(desk, f"/paper/{screening.public_id}/", filled_in_on=today).url
    type_answers(desk, questions, HIGH)
    assert Screening.objects.values_list("status", "instrument").get() == ("submitted", "qchat")
    assert Case.objects.get().result == "review"


def test_a_second_form_can_be_entered_on_purpose(desk, child):
    assert entered(desk, child) != entered(desk, child, another="on")


def test_slips_are_corrected_and_leave_no_finding(desk, child):
    screening = entered(desk, child, lost_skills=True)
    assert Case.objects.get().result == "urgent"
    type_and_check(desk, f"/paper/{screening.public_id}/", lost_skills=False)
    assert Case.objects.get().result == "review"
    type_and_check(desk, f"/screenings/{screening.public_id}/paper-qchat/", **LOW)
    case = Case.objects.get()
    assert (case.status, case.result, CaseFile(screening).dropped_reasons) == (
        "open",
        "no_flag",
        [],
    )


def test_a_correction_that_flags_opens_a_case_and_one_of_nothing_makes_no_report(desk, child):
    screening = entered(desk, child, LOW)
    questions = f"/screenings/{screening.public_id}/paper-qchat/"
    type_and_check(desk, questions)
    type_and_check(desk, f"/paper/{screening.public_id}/")
    assert (screening.reports.count(), Case.objects.count()) == (1, 0)
    type_and_check(desk, questions, **HIGH)
    assert Case.objects.get().result == "review"


def test_a_no_with_words_is_queried(desk, child):
    typed = opening(child, worry="No, nothing")
    asked = open_form(desk, start(child)).send(desk, **typed)
    assert "chose No but wrote something" in asked.text
    entered(desk, child, LOW, worry="No, nothing", not_a_worry="on")
    assert Screening.objects.values_list("worried", "worry").get() == (False, "No, nothing")
    assert not Case.objects.exists()


def places(clinician, child):
    """Everywhere that a screening counts."""
    clinic = clinician.clinic
    cohort = Cohort(clinic, instruments.by_key("qchat"), date(2000, 1, 1), date(2100, 1, 1))
    trainer = next(each for each in trainers.installed() if each.instrument == "qchat")
    with archive.build(actor=clinician, child=child) as file, ZipFile(file) as copy:
        held = json.loads(copy.read("record.json"))
        readable = copy.read("record.html").decode()
    return {
        "queue": any(each.rows.exists() for each in worklists.cases(clinic.today()).values()),
        "search": bool(worklists.search(clinic, child.given_name).rows),
        "figures and exports": cohort.screenings().exists(),
        "training": any(
            s.screened for s in own_children.shares(trainer, own_children.gather(trainer))
        ),
        "consent to training": Child.objects.get(pk=child.pk).consents_to(Purpose.TRAINING),
        "the family's copy": "qchat.Answer" in held,
        "its page": "Q-CHAT-10" in readable,
        "screened": not Child.objects.filter(due.condition(clinic), pk=child.pk).exists(),
    }


@pytest.mark.parametrize("told_by", [None, "", "phone"])
def test_a_form_in_error_counts_nowhere_until_that_is_undone(clinician, desk, child, told_by):
    screening, browser = entered(desk, child), factories.signed_in(clinician)
    if told_by is not None:
        steps.decide(clinician, Case.objects.get(), told_by=told_by)
    case = Case.objects.values("status", "closed_at", "due_on").get()
    for _ in range(2):
        assert all(places(clinician, child).values())
        mark(browser, screening)
        assert f"entered in error by {clinician.user.name}" in mark(browser, screening)
        assert [place for place, counts in places(clinician, child).items() if counts] == []
        assert "entered in error" in browser.get(steps.url("report", screening)).text
        bundle = fhir.export(actor=clinician, screening=screening)["entry"]
        assert {entry["resource"]["status"] for entry in bundle[1:]} == {"entered-in-error"}
        with pytest.raises(Refused, match="entered in error"):
            steps.decide(clinician, Case.objects.get())

        page = mark(browser, screening, undo="")
        assert "Paper form no longer marked" in page
        assert Case.objects.values("status", "closed_at", "due_on").get() == case
    assert screening.status == "submitted"


def test_a_report_that_comes_after_the_mark_opens_its_case_only_on_undo(front_desk, desk, child):
    answers = opening(child, lost_skills=True)
    answers["training"] = bool(answers.pop("consent"))
    screening = invitations.enter_paper_form(actor=front_desk, child=child, **answers)
    mark(desk, screening)
    factories.run_jobs()
    assert (reports.current(screening).result, Case.objects.count()) == ("urgent", 0)
    invited, _ = invitations.invite_by_link(actor=front_desk, child=child)
    assert "another screening open" in mark(desk, screening, undo="")
    invitations.cancel(actor=front_desk, screening=invited)
    mark(desk, screening, undo="")
    assert (screening.status, Case.objects.get().result) == ("started", "urgent")


def test_another_familys_form_does_not_undo_this_ones_withdrawal(front_desk, desk, child):
    services.record_consent(actor=front_desk, child=child, purpose=Purpose.SCREENING, given=False)
    screening = entered(desk, child)
    assert not child.has_withdrawn
    mark(desk, screening)
    assert child.has_withdrawn


def test_undoing_does_not_give_back_a_consent_that_was_withdrawn_since(front_desk, desk, child):
    screening = entered(desk, child)
    mark(desk, screening)
    services.record_consent(actor=front_desk, child=child, purpose=Purpose.TRAINING, given=False)
    mark(desk, screening, undo="")
    assert not child.consents_to(Purpose.TRAINING)


def test_a_referral_and_a_decision_are_not_swept_away(clinician, desk, child):
    screening = entered(desk, child)
    steps.decide(clinician, Case.objects.get(), kind="refer", services=["audiology"])
    assert "Only a clinician" in mark(desk, screening)
    assert "A referral rests" in mark(factories.signed_in(clinician), screening)
    assert not screening.in_error


def test_the_front_desk_has_a_day_and_never_sees_a_familys_own_answers(
    clinic, clinician, front_desk, desk, child
):
    screening = entered(desk, child)
    with time_machine.travel(timezone.now() + timedelta(hours=25)):
        for actor, status in ((front_desk, 403), (clinician, 200)):
            for page in ("/paper/{}/", "/paper/{}/in-error/", "/screenings/{}/paper-qchat/"):
                browser = factories.signed_in(actor)
                assert browser.get(page.format(screening.public_id)).status_code == status

    older = factories.make_child(clinic, months=72)
    type_and_check(desk, start(older), **opening(older))
    taken_up = older.screenings.get()
    screenings.save_concerns(actor=factories.parent(clinic), screening=taken_up, lost_skills=True)
    assert not paper.may_mend(clinician, taken_up)
