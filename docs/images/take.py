"""Take the manual's screenshots again, from a demo that has finished transcribing its retells.

python -m docs.images.take http://127.0.0.1:8000 [front_desk clinician ...]
"""

import io
import re
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests import programs

LAPTOP, PHONE = {"width": 1280, "height": 900}, {"width": 360, "height": 720}
FAKE_MICROPHONE = ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream"]
DEMO_BANNER = 30  # pixels
GAP = 16


def press(page: Page, *names: str) -> None:
    """Each name is how a button or link starts, after the count that a list's tab has."""
    for name in names:
        label = re.compile(rf"^(\d+ )?{re.escape(name)}")
        page.get_by_role("button", name=label).or_(
            page.get_by_role("link", name=label)
        ).first.click()
        page.wait_for_load_state()


def enter(page: Page, *names: str, viewport: dict[str, int] = LAPTOP) -> None:
    page.set_viewport_size(viewport)
    page.goto("/")
    press(page, *names)
    if page.locator("html").get_attribute("lang") == "es":  # as every sixth new child's is
        page.goto("/")
        press(page, *names)


def open_row(page: Page, text: str) -> None:
    page.get_by_role("row").filter(has_text=text).last.get_by_role("link").first.click()


def picture(page: Page, height: int = 690) -> Image.Image:
    page.mouse.move(0, 0)
    page.wait_for_timeout(1500)  # for the waveform and the pictures
    page.evaluate("scrollTo(0, 0)")
    clip = {"x": 0, "y": DEMO_BANNER, "width": page.viewport_size["width"], "height": height}
    return Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True)))


def save(name: str, *pictures: Image.Image) -> None:
    """Several pictures go side by side."""
    step = pictures[0].width + GAP
    sheet = Image.new("RGB", (step * len(pictures) - GAP, pictures[0].height), "lightgrey")
    for number, each in enumerate(pictures):
        sheet.paste(each, (number * step, 0))
    sheet.save(Path(__file__).with_name(f"{name}.webp"), quality=80)


def front_desk(page: Page) -> None:
    enter(page, "Front desk", "Visits")
    save("visits", picture(page, 572))
    press(page, "Children", "Due")
    save("due", picture(page, 760))
    open_row(page, "DEMO-")
    save("child", picture(page, 560))


def clinician(page: Page) -> None:
    enter(page, "Clinician")
    save("queue", picture(page, 592))
    open_row(page, "Strong")
    page.get_by_label("Refer", exact=True).check()
    save("report", picture(page, 1000))
    press(page, "Queue")
    open_row(page, "Measured")
    save("retell-report", picture(page, 800))


def coordinator(page: Page) -> None:
    enter(page, "Referral coordinator", "To send")
    save("referrals", picture(page, 468))
    press(page, "Stalled")
    open_row(page, "Sent")
    save("referral", picture(page))


def examiner(page: Page) -> None:
    enter(page, "Clinician", "Classes", "Dormouse class")
    save("class", picture(page, 548))
    page.set_viewport_size(PHONE)
    press(page, "Record")
    pupil = picture(page, 560)
    press(page, "The family consented on paper", "Start recording")
    opening = picture(page, 560)
    press(page, "I have said it")
    save("examiner", pupil, opening, picture(page, 560))


def admin(page: Page) -> None:
    enter(page, "Admin panel")
    save("getting-started", picture(page, 800))
    press(page, "Data sets")
    save("data-sets", picture(page, 470))
    press(page, "API tokens")
    save("api-tokens", picture(page, 800))
    press(page, "Status")
    save("status", picture(page))


def tap(page: Page, answer: str) -> None:
    page.wait_for_timeout(600)  # a new page ignores taps
    with page.expect_navigation():
        page.get_by_label(answer, exact=True).click()


def begin(page: Page) -> None:
    page.get_by_label("I agree to this check").check()
    press(page, "Start", "Continue")
    tap(page, "No")
    tap(page, "No")
    press(page, "Continue")


def family(page: Page) -> None:
    enter(page, "Q-CHAT", viewport=PHONE)
    consent = picture(page, 720)
    begin(page)
    question = picture(page, 720)
    enter(page, "Story retell", viewport=PHONE)
    begin(page)
    for answer in ("No", "No", "One"):
        page.get_by_label(answer, exact=True).check()
        press(page, "Continue")
    page.get_by_label("Which language").select_option("en")
    press(page, "Continue", "We are ready", "Go to the story", "We have heard the story")
    press(page, "Start recording", "I have said it")
    save("family", consent, question, picture(page, 720))
    enter(page, "Read a released letter", viewport=PHONE)
    save("letter", picture(page))


if __name__ == "__main__":
    address, *chosen = sys.argv[1:]
    path = programs.find("chromium-headless-shell", "chromium", how_to_get="apt install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FAKE_MICROPHONE)
        for role in (front_desk, coordinator, examiner, admin, clinician, family):
            if role.__name__ in chosen or not chosen:
                role(browser.new_page(base_url=address))
