from datetime import datetime
from functools import partial
from uuid import uuid4

from django.db import transaction
from django.utils import timezone

from screening.jobs import broker
from screening.jobs.kinds import Payload, Scheduled
from screening.jobs.models import Job
from screening.jobs.queues import Queue
from screening.jobs.registry import HANDLERS


def enqueue(
    asked: Payload | Scheduled,
    *,
    clinic_id: int | None,
    key: str | None = None,
    run_after: datetime | None = None,
) -> Job:
    """Queue a job as part of the current transaction. A kind and key are queued only once."""
    kind, payload = (asked, {}) if isinstance(asked, str) else (asked.kind, vars(asked))
    handler = HANDLERS[kind]
    job, created = Job.objects.get_or_create(
        key=f"{kind}:{key or uuid4()}",
        defaults={
            "kind": kind,
            "queue": handler.queue,
            "gives_way": handler.gives_way,
            "payload": payload,
            "clinic_id": clinic_id,
            "run_after": run_after or timezone.now(),
        },
    )
    if created and not run_after:
        transaction.on_commit(partial(broker.ring, handler.queue))
    return job


def cancel(job: Job) -> bool:
    """A running job stops when it next reports progress. False if it had already ended."""
    unfinished = Job.objects.filter(pk=job.pk, state__in=Job.UNFINISHED)
    return bool(unfinished.update(state=Job.State.CANCELLED, finished_at=timezone.now()))


def retry(job: Job) -> bool:
    """Give a failed job its attempts again. False if it has not failed."""
    retried = Job.objects.filter(pk=job.pk, state=Job.State.FAILED).update(
        state=Job.State.QUEUED, attempts=0, run_after=timezone.now(), finished_at=None, error=""
    )
    if retried:
        transaction.on_commit(partial(broker.ring, Queue(job.queue)))
    return bool(retried)
