"""A tap on an answer moves on, and does no more than that."""

from dateutil.relativedelta import relativedelta
from playwright.sync_api import expect

from qchat import choices, responses
from qchat.scoring.forms import THREE
from qchat.wording.practice import PRACTICE
from screening.children.models import Screening
from tests import programs
from tests.journeys import steps
from tests.journeys.test_qchat import open_link
from tests.qchat.builders import toddler

MOST_TAPS = 42


def test_a_parent_goes_from_the_poster_to_a_sent_form_in_few_taps(clinic, clinic_admin, phone):
    """Every optional field is filled in. The page counts the taps, and typing is not counted."""
    choices.start_trial(actor=clinic_admin)
    taps, saves = [], []
    phone.on("console", lambda said: said.text == "tap" and taps.append(phone.url))
    phone.add_init_script("addEventListener('pointerdown', () => console.log('tap'), true)")
    phone.on("request", lambda sent: sent.method == "POST" and saves.append(sent.url))

    def tap_button(name):
        with phone.expect_navigation():
            phone.get_by_role("button", name=name).or_(
                phone.get_by_role("link", name=name, exact=True)
            ).first.tap()

    def tap_answer(radio):
        expect(phone.locator(".tap-note")).to_be_visible()
        with phone.expect_navigation():
            radio.tap()

    phone.goto(f"/c/{clinic.slug}/")
    phone.get_by_label("I agree to this check").tap()
    tap_button("Start")
    for label, typed in {
        "Child’s first name": "Pip",
        "Child’s last name": "Example",
        "Child’s date of birth": str(clinic.today() - relativedelta(months=22)),
        "weeks of pregnancy": "39",
        "Your name": "Sam Example",
        "Your phone number": "07700 900000",
        "Your email address": "sam@example.org",
    }.items():
        phone.get_by_label(label).tap()
        phone.get_by_label(label).fill(typed)
    phone.get_by_label("Female").tap()
    phone.get_by_label("Main language at home").tap()
    phone.keyboard.press("Escape")
    phone.get_by_label("Main language at home").select_option("en")
    taps.append("in the browser's own list of languages, which the page cannot see")
    tap_button("Continue")
    for _ in ("lost skills", "worry"):
        tap_answer(phone.get_by_label("No", exact=True))
    tap_button("Continue")
    for _ in range(25):
        tap_answer(phone.get_by_role("radio").nth(1))
    tap_button("Send to the clinic")

    screening = Screening.objects.get()
    assert screening.status == "submitted"
    assert len(responses.sheet(screening.pk).scores) == 25
    assert len(taps) == MOST_TAPS
    assert len([url for url in saves if url.split("/")[-2].isdecimal()]) == 25


def test_only_one_tap_by_hand_moves_on(clinic, clinic_admin, phone):
    choices.choose_form(actor=clinic_admin, form=THREE)
    screening = toddler(clinic)
    open_link(phone, screening)
    phone.wait_for_url("**/questions/1/")
    radios = phone.get_by_role("radio")

    def scores():
        return responses.sheet(screening.pk).scores

    def stays_on(number):
        phone.wait_for_timeout(700)  # over twice the time after which a tap moves on
        assert phone.locator(".step-count").inner_text() == f"Question {number} of 3"

    # A second tap that lands just as the next page is drawn answers nothing
    phone.add_init_script(
        """addEventListener("animationstart", () => {
          if (window.name === "hold") document.getAnimations().forEach((it) => it.pause());
        })"""
    )
    phone.evaluate("window.name = 'hold'")
    with phone.expect_navigation():
        radios.nth(2).dblclick()
    box = radios.nth(2).bounding_box()
    phone.touchscreen.tap(box["x"] + 5, box["y"] + 5)
    stays_on(2)
    assert scores() == {1: 2}
    phone.evaluate("window.name = ''")

    # After Back, the same answer moves on again
    phone.go_back()
    expect(radios.nth(2)).to_be_checked()
    with phone.expect_navigation():
        radios.nth(2).tap()

    # Arrow keys, and a press with no size or force as a screen reader makes, wait for Continue
    radios.first.press("ArrowDown")
    programs.eventually(lambda: phone.title() and scores() == {1: 2, 2: 1})
    stays_on(2)
    radios.nth(3).dispatch_event("pointerdown", {"pointerType": "mouse", "pressure": 0})
    radios.nth(3).dispatch_event("click")
    stays_on(2)

    # And so does a tap, on this page and the next, once the parent has turned that off
    phone.get_by_label("Move on when I tap").tap()
    steps.choose(phone, radios.nth(4))
    radios.first.tap()
    stays_on(3)
    programs.eventually(lambda: scores() == {1: 2, 2: 4, 19: 0})


def test_the_next_question_comes_with_the_save_and_each_answer_goes_to_its_own(
    clinic, clinic_admin, phone
):
    screening = toddler(clinic)
    choices.install(actor=clinic_admin, wording=PRACTICE["es"], title="Invented", language="pl")
    open_link(phone, screening)
    phone.wait_for_url("**/questions/1/")
    radios, held, pages = phone.get_by_role("radio"), [], []
    phone.on("request", lambda sent: sent.is_navigation_request() and pages.append(sent.url))
    phone.route("**/questions/*/", lambda route: held.append(route))

    def let_through(number):
        programs.eventually(lambda: phone.title() and len(held) == number)
        held[-1].continue_()

    # A parent on a slow line changes their mind while the first tap is on its way
    radios.nth(1).tap()
    expect(phone.get_by_role("button", name="Saving…")).to_be_visible()
    radios.nth(3).tap()
    let_through(1)
    let_through(2)
    expect(phone.get_by_role("heading", name=PRACTICE["en"].question(2).text)).to_be_focused()
    assert phone.title() == f"Question 2 of 25 – {clinic.name}"
    assert phone.url.endswith("/questions/2/")
    assert responses.sheet(screening.pk).scores == {1: 3}
    assert not pages

    # They press Back, and answer the question that is still on show before its page has gone
    phone.evaluate(
        """() => {
          const answer = () => document.querySelector("[type=radio]").click();
          addEventListener("popstate", answer, { capture: true, once: true });
        }"""
    )
    phone.unroute("**/questions/*/")
    phone.go_back()
    expect(radios.nth(3)).to_be_checked()
    programs.eventually(lambda: responses.sheet(screening.pk).scores == {1: 3, 2: 0})
    phone.go_forward()
    expect(phone.get_by_text("Question 2 of 25")).to_be_visible()
    expect(radios.first).to_be_checked()

    # Another wording begins at the question that they have reached
    steps.choose(phone, radios.first)
    phone.get_by_text("Questions in another language").tap()
    steps.check_page(phone, "qchat-question-without-a-load")
    steps.press(phone, "Polski")
    expect(phone.get_by_role("heading", name=PRACTICE["es"].question(3).text)).to_be_visible()


def test_back_never_shows_one_questions_tick_on_another(clinic, phone):
    screening = toddler(clinic)
    open_link(phone, screening)
    phone.wait_for_url("**/questions/1/")
    first, radios = phone.url, phone.get_by_role("radio")
    for option in (2, 4):
        steps.choose(phone, radios.nth(option))
    phone.goto(first)
    for option in (1, 3):
        steps.choose(phone, radios.nth(option))

    # From another page, the browser itself goes back, and may restore what it saw in the form
    phone.goto(first.replace("/1/", "/9/"))
    phone.evaluate("history.go(-3)")
    expect(phone.get_by_text("Question 1 of 25")).to_be_visible()
    phone.wait_for_load_state()
    assert phone.evaluate("document.querySelector('[type=radio]:checked')?.value") == "1"
