"""Every few seconds: recover what a dead worker held, and queue what is scheduled."""

from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import F, QuerySet, Value
from django.utils import timezone

from screening.jobs import broker, runner
from screening.jobs.kinds import Scheduled
from screening.jobs.models import Job, Worker
from screening.jobs.queues import Queue
from screening.jobs.registry import HANDLERS
from screening.jobs.services import enqueue


def sweep() -> None:
    now = timezone.now()
    if Worker.objects.filter(name=Worker.SWEEP, seen_at__gt=now + runner.LEASE).exists():
        _follow_the_clock_back(now)
    Worker.objects.update_or_create(name=Worker.SWEEP, defaults={"seen_at": now})
    for job in Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now):
        runner.spend_attempt(job, "The worker stopped")
    _queue_scheduled(now)
    for queue in Queue:
        if runner.due_in(queue).exists():
            broker.ring(queue)


def sweep_if_overdue() -> None:
    """Beat's call for a sweep waits its turn, which can be behind a thousand slow mails."""
    if not seen_within(timedelta(seconds=2 * broker.SWEEP_SECONDS)).filter(name=Worker.SWEEP):
        sweep()


def seen_within(span: timedelta) -> QuerySet[Worker]:
    """A sign of life dated far ahead was given before the clock stepped back, and is none now."""
    now = timezone.now()
    return Worker.objects.filter(seen_at__gt=now - span, seen_at__lt=now + span)


@transaction.atomic
def _follow_the_clock_back(now: datetime) -> None:
    """Otherwise all that is dated before the step would wait for the clock to catch up."""
    # Their keys would mark the periods to come as done already.
    Job.objects.filter(kind__in=_schedule(), created_at__gt=now).delete()
    held = Job.objects.filter(state=Job.State.RUNNING, lease_until__gt=now + runner.LEASE)
    held.update(lease_until=now + runner.LEASE)
    waiting = Job.objects.filter(state=Job.State.QUEUED)
    waiting.filter(started_at__gt=now).update(run_after=now)
    # One that was put off on purpose keeps its delay.
    delay = F("run_after") - F("created_at")
    waiting.filter(started_at=None, created_at__gt=now).update(
        run_after=Value(now) + delay, created_at=now
    )


def _schedule() -> dict[str, timedelta]:
    return {kind: handler.every for kind, handler in HANDLERS.items() if handler.every}


def _queue_scheduled(now: datetime) -> None:
    scheduled = _schedule()
    unfinished = Job.objects.filter(state__in=Job.UNFINISHED, kind__in=scheduled, clinic_id=None)
    # Otherwise a job that is held up would be joined by a copy of itself every period.
    held_up = set(unfinished.values_list("kind", flat=True))
    for kind, every in scheduled.items():
        if kind not in held_up:
            period = int(now.timestamp() // every.total_seconds())
            enqueue(Scheduled(kind), clinic_id=None, key=str(period), run_after=now)
