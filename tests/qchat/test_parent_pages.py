from datetime import timedelta

import pytest

from qchat import choices, responses
from qchat.models import Answer
from qchat.scoring.forms import STEP_UP, TEN, THREE
from qchat.wording.practice import PRACTICE
from screening.children.models import Screening
from screening.clinics.models import AuditEvent
from screening.jobs.services import enqueue
from tests import factories
from tests.qchat.builders import answer, toddler


def parent_of(screening):
    browser, token = factories.as_parent(screening)
    return browser, f"/p/{token}/questions/"


def test_an_answer_is_saved_at_once_and_the_next_link_resumes(clinic):
    screening = toddler(clinic)
    browser, url = parent_of(screening)
    browser.post(f"{url}1/", {"option": 0})
    browser.post(f"{url}2/", {"option": 3, "skip": ""})
    browser.post(f"{url}3/", {"option": 0})

    later, url = parent_of(screening)
    assert later.get(url).url == f"{url}4/"
    assert responses.sheet(screening.pk).scores == {1: 0, 3: 4}
    assert 'value="0" required id="id_option_0" checked' in later.get(f"{url}1/").text


def test_a_save_by_script_brings_the_next_question_with_only_this_browsers_answer(clinic):
    screening = toddler(clinic)
    browser, url = parent_of(screening)
    browser.post(f"{url}2/", {"option": 3})

    def save(browser, address):
        return browser.post(address, {"option": 0}, headers={"Accept": "application/json"}).json()

    own = save(browser, f"{url}1/")
    assert own["next"] == f"{url}2/"
    assert own["question"] in browser.get(own["next"]).text
    assert 'id="id_option_3" checked' in own["question"]

    browser.cookies.pop("browser")
    stranger = save(browser, f"{url}1/")["question"]
    assert " checked" not in stranger
    assert "answered on another device" in stranger


def test_looking_at_a_question_stores_and_preselects_nothing(clinic):
    browser, url = parent_of(toddler(clinic))
    events = AuditEvent.objects.count()
    assert " checked" not in browser.get(url, follow=True).text
    assert (Answer.objects.count(), AuditEvent.objects.count()) == (0, events)


@pytest.mark.parametrize("posted", [{"wording": "1"}, {"option": 5}, {"option": "x"}])
def test_continue_without_a_real_option_is_not_a_skip(clinic, posted):
    browser, url = parent_of(toddler(clinic))
    assert browser.post(f"{url}1/", posted).status_code == 400
    assert not Answer.objects.exists()


@pytest.mark.parametrize(
    ("skipped", "message", "marked"),
    [
        ({3, 4, 5, 6, 7, 8}, "You have answered enough", 0),
        ({3, 4, 5, 6, 7, 8, 11}, "need 1 more answer ", 0),
        ({5, 6, 17}, "need 1 more answer ", 3),
        (set(range(1, 11)), "need 4 more answers", 6),
    ],
)
def test_the_check_page_says_how_many_more_answers_are_needed(clinic, skipped, message, marked):
    screening = toddler(clinic)
    answer(screening, {item: None if item in skipped else 0 for item in range(1, 26)})
    browser, url = parent_of(screening)
    page = browser.get(f"{url}check/").text
    assert message in page
    assert page.count(">Please answer<") == marked

    browser.post(f"{url}check/")
    factories.run_jobs()
    assert (screening.reports.get().result == "no_flag") == ("enough" in message)


def test_a_form_cannot_be_sent_before_its_end_or_changed_after_it(clinic, clinic_admin):
    choices.choose_form(actor=clinic_admin, form=THREE)
    screening = toddler(clinic)
    browser, url = parent_of(screening)
    browser.post(f"{url}check/")
    assert Screening.objects.get().is_open

    answer(screening, {1: 0, 2: 0, 19: 0})
    browser.post(f"{url}check/")
    assert "That was not saved" in browser.post(f"{url}1/", {"option": 4}).text
    assert browser.get(f"{url}1/").status_code == 302
    assert not Screening.objects.get().is_open
    assert responses.sheet(screening.pk).scores[1] == 0


@pytest.mark.parametrize(("third_option", "following"), [(1, "check/"), (2, "5/")])
def test_the_step_up_form_goes_on_unless_three_answers_are_unremarkable(
    clinic, clinic_admin, third_option, following
):
    choices.choose_form(actor=clinic_admin, form=STEP_UP)
    screening = toddler(clinic)
    answer(screening, {1: 0, 2: 0})
    browser, url = parent_of(screening)
    assert browser.post(f"{url}19/", {"option": third_option})["Location"] == url + following


def test_a_begun_form_outlasts_the_clinics_change_of_form(clinic, clinic_admin):
    screening = toddler(clinic)
    answer(screening, {1: 0})
    choices.choose_form(actor=clinic_admin, form=TEN)
    assert len(responses.sheet(screening.pk).items) == 25


def test_no_parent_sees_practice_wording_until_an_admin_chooses_it(clinic, clinic_admin):
    browser, url = parent_of(factories.started(clinic, months=22))
    question = PRACTICE["en"].question(1).text
    assert "not ready yet" in browser.get(f"{url}1/").text

    factories.signed_in(clinic_admin).post("/admin/qchat/trial/", {"understood": "on"})
    assert question in browser.get(f"{url}1/").text
    on_record = AuditEvent.objects.filter(action="qchat.practice_wording_chosen")
    assert {event.user for event in on_record} == {clinic_admin.user}


def test_a_parent_gets_the_wording_of_their_home_language_and_can_leave_it(clinic, clinic_admin):
    choices.install(actor=clinic_admin, wording=PRACTICE["es"], title="Ours", language="gl")
    browser, url = parent_of(toddler(clinic, home_language="gl"))
    assert browser.get(f"{url}1/").context["version"].language == "gl"
    browser.post(f"{url}language/", {"language": "en"})
    assert browser.get(f"{url}1/").context["version"].language == "en"


def test_an_answer_keeps_the_wording_that_was_on_the_page(clinic, clinic_admin):
    browser, url = parent_of(toddler(clinic))
    shown = browser.get(f"{url}1/").context["version"]
    choices.install(actor=clinic_admin, wording=PRACTICE["es"], title="Newer", language="en")
    browser.post(f"{url}1/", {"option": 1, "wording": shown.pk})
    assert Answer.objects.get().wording == shown


def test_a_skip_from_a_stale_page_keeps_the_answer_given_on_a_later_one(clinic):
    screening = toddler(clinic)
    browser, url = parent_of(screening)
    answer(screening, {1: 4, 2: 4})
    browser.post(f"{url}1/", {"skip": ""})
    browser.post(f"{url}2/", {"skip": "", "option": 4})
    assert responses.sheet(screening.pk).scores == {1: 4}


def test_answers_added_to_an_abandoned_form_are_assessed_if_it_is_left_again(clinic, time_machine):
    def answers_reported_after(**time):
        time_machine.shift(timedelta(**time))
        enqueue("children.assess_abandoned", clinic_id=None)
        factories.run_jobs()
        return len(screening.reports.latest("revision").inputs["answers"])

    time_machine.move_to("2027-03-15 12:00Z")
    screening = toddler(clinic)
    answer(screening, {3: 0})
    assert answers_reported_after(days=15) == 1
    answer(screening, {1: 4, 2: 4, 5: 4})
    assert answers_reported_after(hours=1) == 1
    assert answers_reported_after(days=1) == 4


def test_a_parent_is_told_when_the_questions_are_not_in_their_language(clinic, clinic_admin):
    screening = factories.started(clinic, months=22, home_language="es")
    browser, url = parent_of(screening)
    for language, told in (("en", True), ("es", False)):
        choices.install(
            actor=clinic_admin, wording=PRACTICE[language], title="A", language=language
        )
        page = browser.get(f"{url}1/").text
        assert PRACTICE[language].question(1).text in page
        assert ("aún no tiene estas preguntas en su idioma" in page) == told


def test_a_wording_in_an_unlisted_language_is_offered_by_its_title(clinic, clinic_admin):
    choices.install(actor=clinic_admin, wording=PRACTICE["es"], title="Hmoob", language="und")
    browser, url = parent_of(toddler(clinic, home_language="und"))
    page = browser.get(f"{url}2/")
    assert (page.context["version"].language, "Hmoob" in page.text) == ("en", True)
    browser.post(f"{url}language/", {"language": "und"})
    assert browser.get(f"{url}2/").context["version"].title == "Hmoob"


def test_saving_an_answer_takes_few_queries(clinic, django_assert_max_num_queries):
    screening = toddler(clinic)
    answer(screening, {1: 0})
    browser, url = parent_of(screening)
    shown = browser.get(f"{url}2/").context["version"]
    # Five reads, the answer, who gave it, its audit row, and the two ends of the transaction.
    with django_assert_max_num_queries(10):
        browser.post(f"{url}2/", {"option": 0, "wording": shown.pk})
    assert list(responses.sheet(screening.pk).answers) == [1, 2]


@pytest.mark.parametrize("item", [3, 0, 26])
def test_an_answer_to_an_item_that_the_form_lacks_leads_to_its_start(clinic, clinic_admin, item):
    browser, url = parent_of(toddler(clinic))
    shown = browser.get(f"{url}1/").context["version"]
    choices.choose_form(actor=clinic_admin, form=THREE)
    assert browser.post(f"{url}{item}/", {"option": 0, "wording": shown.pk}).url == url
    assert not Answer.objects.exists()


def test_the_step_up_form_names_no_total_until_it_knows_one(clinic, clinic_admin):
    choices.choose_form(actor=clinic_admin, form=STEP_UP)
    screening = toddler(clinic)
    browser, url = parent_of(screening)
    for number, item in enumerate(THREE.items, start=1):
        page = browser.get(f"{url}{item}/").text
        assert f">Question {number}<" in page
        assert "<progress" not in page
        answer(screening, {item: 2})
    assert ">Question 4 of 10<" in browser.get(f"{url}5/").text
