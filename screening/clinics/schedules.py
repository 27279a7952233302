"""Scheduled work that is done for every clinic."""

from collections.abc import Callable
from datetime import timedelta

from screening.clinics.actors import Actor
from screening.clinics.models import Clinic
from screening.jobs.kinds import Scheduled
from screening.jobs.models import Job
from screening.jobs.registry import scheduled
from screening.jobs.services import enqueue

Work = Callable[[Actor], None]


def in_each_clinic(kind: str, *, every: timedelta) -> Callable[[Work], Work]:
    """Register `work(actor)`, which runs on this schedule as a job of each clinic's own.

    So a fault, a crash or a time limit in one clinic stops no other, and shows on its status page.
    """

    def register(work: Work) -> Work:
        @scheduled(kind, every=every, gives_way=True)
        def run(job: Job) -> None:
            if job.clinic_id is None:
                _share_out(job)
                return
            actor = Actor.system(job.clinic_id)
            with actor.in_clinic():
                work(actor)

        return work

    return register


def _share_out(job: Job) -> None:
    unfinished = Job.objects.filter(kind=job.kind, state__in=Job.UNFINISHED)
    held_up = set(unfinished.values_list("clinic_id", flat=True))
    for clinic_id in Clinic.objects.order_by("pk").values_list("pk", flat=True):
        if clinic_id not in held_up:
            enqueue(Scheduled(job.kind), clinic_id=clinic_id)
