from datetime import timedelta
from typing import Any

from django.http import QueryDict
from django.utils import timezone, translation
from django.utils.translation import gettext_lazy as _

from audio import meanwhile
from audio.jobs import DOWNLOADING
from audio.models import NoRetell, Recording
from audio.processing import listening
from audio.recording import history
from audio.recording.services import KEY
from audio.reporting import given, report
from audio.reporting.observing import Listening
from audio.training import research
from screening.basics import languages
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.instruments import (
    Answered,
    Assessment,
    DemoProfile,
    Instrument,
    Notice,
    Subject,
)
from screening.jobs.models import Job
from screening.jobs.queues import Queue

OVERDUE_AFTER = timedelta(minutes=15)


class StoryRetell(Instrument):
    key = KEY
    name = "Story retell"
    ages = range(4 * 12, 18 * 12)
    urls = "audio.urls"
    introduction = _(
        "First we ask four short questions. Then your child hears a picture story, and tells it "
        "back while you record. It takes about 10 minutes. You need your child and a quiet room."
    )
    report_template = "clinician/retell/report.html"
    unshared_reasons = ("retell_index", "speech_model")
    demo_ages = range(62, 75)
    demo_extra_children = 8

    things_to_do = staticmethod(meanwhile.things_to_do)
    gather = staticmethod(given.gather)
    research_columns = staticmethod(research.columns)
    research_values = staticmethod(research.values)

    def progress(self, screening_id: int) -> str:
        if sent := Recording.objects.filter(screening=screening_id).count():
            return f"{sent} recording{'s' if sent > 1 else ''} sent"
        answered = sum(map(bool, history.answers(screening_id).values()))
        return f"{answered} of {len(history.QUESTIONS)} questions answered, no recording"

    def is_begun(self, screening_id: int) -> bool:
        return any(history.answers(screening_id).values())

    def assess(self, subject: Subject) -> Assessment:
        from audio.reporting.assessment import assess  # NumPy is for the worker

        return assess(subject)

    def recall_values(self, code: str, assessment: Assessment) -> dict[str, Any]:
        from audio.reporting.assessment import values_of

        return values_of(code, [each["state"] for each in assessment.details.get("attempts", [])])

    def answers(self, assessment: Assessment) -> list[Answered]:
        said, no_retell = assessment.inputs.get("history", {}), assessment.inputs.get("no_retell")
        with translation.override(languages.for_pages(assessment.inputs.get("page_language", ""))):
            answers = [
                Answered(each.code, str(each.text), each.label(said.get(each.code, "")))
                for each in history.QUESTIONS
            ]
            if no_retell:
                why = no_retell.get("examiner_says") or NoRetell.Why(no_retell["why"]).label
                answers.append(Answered("no_retell", str(_("What happened?")), str(why)))
        return answers

    def fill_for_demo(self, screening_id: int, profile: DemoProfile) -> None:
        from audio.demo import family

        family.fill(Screening.objects.get(pk=screening_id), profile)

    def report_context(self, screening_id: int, assessment: Assessment) -> dict[str, Any]:
        return {"retell": report.present(screening_id, assessment)}

    def observing(self, actor: Actor, screening_id: int, sent: QueryDict | None) -> Listening:
        return Listening(actor, Screening.objects.get(pk=screening_id), sent)

    def clinical_notes(self, screening_id: int) -> list[str]:
        notes = []
        for checklist in listening.standing_checklists(screening_id):
            heard = [f"{item}: {finding.lower()}." for item, finding in checklist.findings]
            notes.append(
                " ".join([f"Heard by {checklist.author}.", *heard, checklist.note]).strip()
            )
        return notes

    def model_scope(self, slot: str) -> str:
        return "The active model scores new retells of a site, story and language that it knows."

    def notices(self) -> list[Notice]:
        return [*_measuring_notices(), *_transcribing_notices()]


def _measuring_notices() -> list[Notice]:
    queued = Job.objects.filter(state=Job.State.QUEUED, queue=Queue.RECORDINGS)
    postponed = queued.filter(kind__startswith=f"{KEY}.").exclude(waiting_for="")
    if job := postponed.order_by("run_after").last():
        return [Notice(f"Recordings cannot be measured for now. {job.waiting_for}")]
    waiting = Recording.objects.filter(state=Recording.State.WAITING)
    if overdue := waiting.filter(created_at__lt=timezone.now() - OVERDUE_AFTER).count():
        text = f"Recordings that have waited over {OVERDUE_AFTER.seconds // 60} minutes"
        return [Notice(f"{text} to be measured: {overdue}. Check that the worker is running.")]
    return []


def _transcribing_notices() -> list[Notice]:
    jobs = Job.objects.filter(queue=Queue.TRANSCRIPTS)
    meanwhile = "Retells are measured meanwhile, and their words will follow."
    if job := jobs.filter(state=Job.State.RUNNING, step=DOWNLOADING).first():
        return [Notice(f"The transcriber is being downloaded: {job.progress:.0%}. {meanwhile}")]
    postponed = jobs.filter(state=Job.State.QUEUED).exclude(waiting_for="")
    if job := postponed.order_by("run_after").last():
        return [Notice(f"Nothing can be transcribed for now. {meanwhile} {job.waiting_for}")]
    return []
