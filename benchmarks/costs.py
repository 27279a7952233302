"""Processor time for a parent's Q-CHAT, against the release's, a staff page and a recording."""

import re
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from benchmarks import versions
from benchmarks.clinicians import Clinician, Page
from benchmarks.drill.families import HIDDEN_INPUT
from benchmarks.figures import Figure, in_turns
from benchmarks.inputs import RETELL_SECONDS
from benchmarks.parents import Parent
from benchmarks.set_ups import NewSite, ProbedSite
from screening.jobs.broker import SWEEP_SECONDS

ROUNDS = 7
QCHATS = 6  # in each round
STATIC_FILE = re.compile(r'"(/static/[^"]+)"')
REPORT = re.compile(r'href="(/screenings/[^/"]+/)"')


class Browser(Parent):
    """Asks for what Chromium does: each page, each static file once, and each answer saved once.

    A question that came with the reply to a save needs no page.
    """

    def __init__(self, site: ProbedSite) -> None:
        self.cached: set[str] = set()
        super().__init__(site)

    def open(self, page: str) -> str:
        reply = self.request("GET", page, follow_redirects=True)
        for file in set(STATIC_FILE.findall(reply.text)) - self.cached:
            self.cached.add(self.request("GET", file).url.path)
        self.page = reply.url.path
        return reply.text

    def hidden_fields(self, page: str) -> dict[str, str]:
        return dict(HIDDEN_INPUT.findall(self.open(page)))

    def take_qchat(self) -> None:
        self.begin().open(self.link)
        page, as_script = self.first_question(), {"Accept": "application/json"}
        fields: dict[str, str] = {}
        reply: dict[str, str] = {}
        while not page.endswith("/check/"):
            fields |= HIDDEN_INPUT.findall(reply.get("question") or self.open(page))
            answer = fields | {"option": self.chance.randrange(5)}
            reply = self.request("POST", page, data=answer, headers=as_script).json()
            page = reply["next"]
        self.open(self.fill(page))
        if self.page.endswith("/examples/"):  # It offers follow-up questions, which are declined.
            self.open(self.link)
        self.phone.close()


class Meter:
    """What some work adds to the processor time of a site, its database and its broker."""

    def __init__(self, site: ProbedSite) -> None:
        self.site = site
        with ThreadPoolExecutor(8) as together:  # so that each process has loaded what it needs
            list(together.map(take_qchat, [site] * 8))
        site.wait_until_idle()
        self.idle = 0.0
        self.idle = self.each(lambda site: time.sleep(SWEEP_SECONDS), 1) / SWEEP_SECONDS

    def each(self, work: Callable[[ProbedSite], object], times: int) -> float:
        used, start = self.site.processor_seconds(), time.monotonic()
        for _ in range(times):
            work(self.site)
        self.site.wait_until_idle()
        used = self.site.processor_seconds() - used
        return (used - self.idle * (time.monotonic() - start)) / times


def measure(site: ProbedSite, new_site: NewSite) -> Iterator[Figure]:
    with new_site(code=versions.released()) as released:
        meters = [Meter(site), Meter(released)]
        now, then = in_turns([partial(each.each, take_qchat, QCHATS) for each in meters], ROUNDS)
    today = meters[0]
    yield versions.share("A parent's whole Q-CHAT", now, then, at_most=0.5)
    yield Figure("Processor time for a parent's Q-CHAT", now, "s", detail="pages, saves and report")
    yield Figure("Processor time for a staff page", staff_page(today), "s", detail="queue, report")
    send_recording(site)
    site.wait_until_idle()
    detail = f"of {RETELL_SECONDS} s, with its pages and report, and no transcript"
    yield Figure(
        "Processor time for a recording", today.each(send_recording, 3), "s", detail=detail
    )
    detail = f"{100 * meters[1].idle:.1f}% at {versions.RELEASE}"
    yield Figure("Share of a core while idle", 100 * today.idle, "%", detail=detail)


def take_qchat(site: ProbedSite) -> None:
    Browser(site).take_qchat()


def send_recording(site: ProbedSite) -> None:
    Parent(site, retells=True).reach_last_page().submit()


def staff_page(meter: Meter) -> float:
    clinician, queue = Clinician(meter.site), Page("/queue/", "/screenings/")
    with closing(clinician.browser):
        pages = [queue, Page(REPORT.findall(clinician.open(queue).text)[0], "Q-CHAT")]
        clinician.open(pages[1])
        return meter.each(lambda site: list(map(clinician.open, pages)), 15) / len(pages)
