"""A backlog of recordings, transcription included, with two workers against one."""

import time
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.figures import Figure
from benchmarks.inputs import RETELL_SECONDS
from benchmarks.inside.apps import MODELS_LOADED
from benchmarks.parents import Parent
from benchmarks.set_ups import NewSite, ProbedSite, processor_seconds
from screening.config import processes
from screening.jobs.queues import Queue
from tests.programs import eventually
from tests.services import Server

BACKLOG = 4
SHORT = 30  # seconds of recording, which are enough to load the models
PATIENCE = 1800  # The first transcript may have to download its model.


def measure(site: ProbedSite, new_site: NewSite) -> Iterator[Figure]:
    """A worker is what `serve` starts: a process that measures, and one that transcribes."""
    with new_site(EARLYSCREEN_TRANSCRIBE="true") as transcribing, ExitStack() as stack:
        seconds_for(transcribing, 1, SHORT)
        transcribers = transcribing.processes(f"--queues={Queue.TRANSCRIPTS}")
        before = transcribing.processor_seconds()
        one, cost_alone = backlog(transcribing, transcribers)
        cores = (transcribing.processor_seconds() - before) / one

        environment = processes.ENVIRONMENT | transcribing.environment
        measurer, transcriber = (
            stack.enter_context(Server([*processes.worker(each), "--hostname=2@%h"], environment))
            for each in (Queue.RECORDINGS, Queue.TRANSCRIPTS)
        )
        eventually(lambda: measurer.processes() and transcriber.processes())
        loaded = (measurer.folder / MODELS_LOADED).exists
        eventually(lambda: seconds_for(transcribing, 2, SHORT) and loaded(), PATIENCE)
        two, cost_together = backlog(transcribing, [*transcribers, *transcriber.processes()])
    yield Figure(f"Recordings of {RETELL_SECONDS} s, one worker", 3600 * BACKLOG / one, "/h")
    detail = f"{one:.1f} s, then {two:.1f} s"
    yield Figure("Two workers over one", one / two, "×", at_least=1.8, detail=detail)
    detail = f"so two cores allow at most {2 / cores:.2f} times as much"
    yield Figure("Cores that the site keeps busy with one worker", cores, detail=detail)
    detail = f"{cost_together:.3g} s with two at once"
    yield Figure("Processor time for a transcript", cost_alone, "s", detail=detail)


def backlog(site: ProbedSite, transcribers: list[int]) -> tuple[float, float]:
    """The seconds that it takes, and the processor time for each transcript."""
    before = processor_seconds(transcribers)
    seconds = seconds_for(site, BACKLOG, RETELL_SECONDS)
    return seconds, (processor_seconds(transcribers) - before) / BACKLOG


def seconds_for(site: ProbedSite, recordings: int, length: int) -> float:
    """From the first upload to the last report that has the words."""
    parents = [Parent(site, retells=True).reach_last_page() for _ in range(recordings)]
    for parent in parents:
        parent.submit(length)

    def finished() -> bool:
        time.sleep(1)  # to leave the cores to the workers. The jobs note their own times.
        return not any(site.probe(f"unfinished/{each}") for each in ("recordings", "transcripts"))

    eventually(finished, PATIENCE)
    return max(parent.outcome().jobs[-1][1] for parent in parents) - parents[0].sent
