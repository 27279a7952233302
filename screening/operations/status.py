"""What the status page shows. Jobs hold no child's details, so neither does this."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Max, Min, Q, QuerySet
from django.utils import timezone

from screening.clinics.actors import Actor, Permission
from screening.clinics.models import ActorKind, Clinic, User
from screening.clinics.scoping import across_clinics
from screening.errors import Refused
from screening.jobs import services
from screening.jobs.models import Job
from screening.jobs.queues import TERMS, Queue
from screening.operations import health
from screening.outreach.sending import messaging

MOST_ROWS = 50


@dataclass(frozen=True)
class QueueState:
    name: str
    workers: int
    running: int
    due: int
    oldest: datetime | None

    @property
    def guest_of(self) -> Queue | None:
        """Its processes are that queue's, and are counted there."""
        return TERMS[Queue(self.name)].guest_of


@dataclass(frozen=True)
class Overseer:
    """A clinic's admin, who sees that clinic's work, or a system admin, who sees all."""

    user: User
    clinic: Clinic | None

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(**self._only("clinic_id"))

    def queues(self) -> list[QueueState]:
        due = Q(state=Job.State.QUEUED, run_after__lte=timezone.now())
        unfinished = self.jobs.filter(state__in=Job.UNFINISHED)
        counts = unfinished.values_list("queue").annotate(
            running=Count("pk", filter=Q(state=Job.State.RUNNING)),
            due=Count("pk", filter=due),
            oldest=Min("run_after", filter=due),
        )
        figures = {queue: rest for queue, *rest in counts}
        served = [queue for worker in health.alive() for queue in worker.queues]
        return [QueueState(q, served.count(q), *figures.get(q, (0, 0, None))) for q in Queue]

    def held_up(self) -> list[dict[str, object]]:
        """Jobs that were postponed or will be tried again, grouped by kind and cause."""
        waiting = self.jobs.filter(state=Job.State.QUEUED).exclude(waiting_for="", error="")
        groups = waiting.values("kind", "waiting_for", "error").annotate(
            count=Count("pk"), since=Min("created_at"), next_try=Min("run_after")
        )
        return [dict(group) for group in groups.order_by("since")[:MOST_ROWS]]

    def failed(self) -> QuerySet[Job]:
        return self.jobs.filter(state=Job.State.FAILED).order_by("-finished_at", "-pk")

    def mail_failures(self) -> list[dict[str, object]]:
        with across_clinics():
            failures = messaging.failures().filter(**self._only("screening__clinic"))
            groups = failures.values("screening__clinic__name", "problem").annotate(
                count=Count("pk"), latest=Max("created_at")
            )
            return [dict(group) for group in groups.order_by("-latest")[:MOST_ROWS]]

    def _only(self, path: str) -> dict[str, int]:
        return {path: self.clinic.pk} if self.clinic else {}


@transaction.atomic
def retry(*, overseer: Overseer, job_id: int | None) -> int:
    """Retry one failed job, or all of them. Returns how many."""
    failed = overseer.failed() if job_id is None else overseer.failed().filter(pk=job_id)
    retried = [job for job in failed if services.retry(job)]
    if not retried:
        raise Refused("There is no such failed job. Someone may have retried it already.")
    clinics = Clinic.objects.in_bulk({job.clinic_id for job in retried})
    for job in retried:
        if clinic := clinics.get(job.clinic_id):
            actor = Actor(clinic, ActorKind.STAFF, frozenset({Permission.MANAGE}), overseer.user)
            with actor.in_clinic():
                actor.audit("job.retried", job=job.pk, kind=job.kind)
    return len(retried)
