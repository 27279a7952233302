from django.db import models
from django.utils import timezone


class Job(models.Model):
    """Work to be done. It holds opaque ids, never a name or an answer."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    kind = models.CharField(max_length=80)
    key = models.CharField(max_length=200, unique=True)
    queue = models.CharField(max_length=20)
    payload = models.JSONField(default=dict)
    clinic_id = models.BigIntegerField(null=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    gives_way = models.BooleanField(default=False)
    run_after = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    # New at every claim, so that a worker whose lease ran out can no longer change the row.
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    progress = models.FloatField(default=0)
    step = models.CharField(max_length=200, blank=True)
    waiting_for = models.CharField(max_length=500, blank=True)
    error = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue", "gives_way", "run_after"], name="job_due")
        ]


class Worker(models.Model):
    """A worker process, and when it last gave a sign of life."""

    # The row of the sweep, which runs only while beat, the broker and a quick worker all do.
    SWEEP = "sweep"
    # The row that the health check writes, to learn whether the database still saves.
    PROBE = "probe"

    name = models.CharField(max_length=200, unique=True)
    queues = models.JSONField(default=list)
    seen_at = models.DateTimeField()
