from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from audio import job_kinds
from audio.dsp.problems import DetectorsUnavailable
from audio.models import Recording
from audio.processing import measuring, transcripts
from audio.recording import expiry
from audio.words.problems import TranscriberUnavailable
from screening.clinics.actors import Actor
from screening.clinics.schedules import in_each_clinic
from screening.jobs.models import Job
from screening.jobs.queues import Queue
from screening.jobs.registry import Postpone, handler, scheduled
from screening.jobs.runner import report_progress
from screening.jobs.services import enqueue
from screening.storage import files

# A missing file may be on a disk that is not mounted yet. After this long, it is lost.
MISSING_FOR_GOOD = timedelta(hours=1)
DOWNLOADING = "Downloading the transcriber"


def record_failure(job: Job, asked: job_kinds.Measure) -> None:
    if recording := _recording(asked):
        measuring.record_failure(actor=Actor.system(job.clinic_id), recording=recording)


@handler(job_kinds.Measure, queue=Queue.RECORDINGS, max_attempts=3, on_failure=record_failure)
def measure(job: Job, asked: job_kinds.Measure) -> None:
    if recording := _recording(asked):
        with _waiting_out_faults(job):
            measuring.measure(actor=Actor.system(job.clinic_id), recording=recording)


@handler(job_kinds.JudgeAgain, queue=Queue.RECORDINGS)
def judge_again(job: Job, asked: job_kinds.JudgeAgain) -> None:
    if recording := _recording(asked):
        with _waiting_out_faults(job):
            measuring.judge_again(actor=Actor.system(job.clinic_id), recording=recording)


@scheduled("retell.fetch_detectors", queue=Queue.RECORDINGS, every=timedelta(hours=1))
def fetch_detectors(job: Job) -> None:
    """So that the first family does not wait for the download, and staff hear of a fault first."""
    from audio.dsp import detector_files

    with _waiting_out_faults(job):
        detector_files.fetch_detectors()


def record_no_words(job: Job, asked: job_kinds.Transcribe) -> None:
    if recording := _recording(asked):
        transcripts.record_fault(recording, "An admin can retry it from the status page.")


@handler(job_kinds.Transcribe, queue=Queue.TRANSCRIPTS, max_attempts=3, on_failure=record_no_words)
def transcribe(job: Job, asked: job_kinds.Transcribe) -> None:
    if recording := _recording(asked):
        with _waiting_out_faults(job):
            try:
                _fetch_transcriber(job)
                transcripts.transcribe(
                    actor=Actor.system(job.clinic_id),
                    recording=recording,
                    on_progress=lambda share: report_progress(job, share, "Transcribing"),
                )
            except TranscriberUnavailable as fault:
                transcripts.record_fault(recording, f"It is tried again by itself. {fault}")
                raise


@scheduled("retell.fetch_transcriber", queue=Queue.TRANSCRIPTS, every=timedelta(hours=1))
def fetch_transcriber(job: Job) -> None:
    with _waiting_out_faults(job):
        _fetch_transcriber(job)


@handler(job_kinds.CompareWaiting, gives_way=True)
def compare_waiting(job: Job, asked: job_kinds.CompareWaiting) -> None:
    from audio.reporting import comparing

    comparing.compare_waiting()


@in_each_clinic("retell.compare_daily", every=timedelta(days=1))
def compare_daily(actor: Actor) -> None:
    """Enough children also come by a corrected age or a consent, or while a report is written."""
    enqueue(job_kinds.CompareWaiting(), clinic_id=actor.clinic.pk)


@in_each_clinic("retell.escalate_unheard", every=timedelta(hours=1))
def escalate_unheard(actor: Actor) -> None:
    expiry.escalate(actor=actor)


@in_each_clinic("retell.delete_old_audio", every=timedelta(hours=1))
def delete_old_audio(actor: Actor) -> None:
    measuring.delete_old_audio(actor=actor)


def _fetch_transcriber(job: Job) -> None:
    from audio.words.model_files import fetch_model

    if settings.TRANSCRIBE:
        fetch_model(lambda share: report_progress(job, share, DOWNLOADING))
        report_progress(job, 0, "")


def _recording(asked: job_kinds.OfRecording) -> Recording | None:
    """None if the child has been erased since."""
    return Recording.objects.select_related("screening").filter(pk=asked.recording).first()


@contextmanager
def _waiting_out_faults(job: Job) -> Iterator[None]:
    try:
        yield
    except DetectorsUnavailable as fault:
        raise Postpone(str(fault), timedelta(minutes=1)) from fault
    except TranscriberUnavailable as fault:
        raise Postpone(str(fault), timedelta(minutes=5)) from fault
    except files.FileMissing as fault:
        if timezone.now() - job.created_at > MISSING_FOR_GOOD:
            raise FileNotFoundError from fault
        raise
