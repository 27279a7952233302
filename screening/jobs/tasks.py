"""The only Celery tasks, and the pulse that shows a worker process to be alive."""

import fcntl
import logging
import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from celery.signals import task_postrun, task_prerun, worker_process_init
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.utils import timezone

from screening.jobs import broker, runner, sweep
from screening.jobs.models import Worker
from screening.jobs.queues import TERMS, Queue

log = logging.getLogger(__name__)
app = broker.celery_app()

# After this long a worker starts no more jobs on one ring, which keeps time limits per job.
SHIFT_SECONDS = 2

app.task(name="sweep", time_limit=60)(sweep.sweep)


@app.task(name="work")
def work(queue_name: str) -> None:
    queue = Queue(queue_name)
    with _turn(queue) as ours:
        if not ours:
            return
        shift_ends = time.monotonic() + SHIFT_SECONDS
        while job := runner.claim(queue):
            runner.run(job)
            if time.monotonic() > shift_ends:
                break
    # Only now, as a ring that came during the turn may have been turned away.
    if runner.due_in(queue).exists():
        broker.ring(queue)
        if queue is Queue.QUICK:
            sweep.sweep_if_overdue()


@contextmanager
def _turn(queue: Queue) -> Iterator[bool]:
    """False if the queue is a guest, and already has its one process on this host."""
    if not TERMS[queue].guest_of:
        yield True
        return
    # A lock on a file ends with its process, however that dies.
    with (settings.DATA_DIR / f"{queue}.lock").open("a") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield False
        else:
            yield True


@task_prerun.connect
def check_connection(**details: Any) -> None:
    """As before a request: one that is old, or that the database has dropped, is replaced."""
    close_old_connections()


@task_prerun.connect
def die_at_once_if_timed_out(task: Any, **details: Any) -> None:
    """Celery's own way out can die holding a lock of the pool's, which stops it for good."""
    task.request.on_sigterm = signal.signal(signal.SIGTERM, signal.SIG_DFL)


@task_postrun.connect
def stop_as_usual(task: Any, **details: Any) -> None:
    signal.signal(signal.SIGTERM, task.request.on_sigterm)


@worker_process_init.connect
def start_pulse(**details: Any) -> None:
    threading.Thread(target=_pulse, daemon=True).start()


def _pulse() -> NoReturn:
    name = f"{socket.gethostname()}:{os.getpid()}"
    queues = sorted(app.amqp.queues.consume_from)
    while True:
        try:
            close_old_connections()
            runner.renew_leases()
            Worker.objects.update_or_create(
                name=name, defaults={"queues": queues, "seen_at": timezone.now()}
            )
        except DatabaseError as error:
            log.warning("The database does not answer (%s)", type(error).__name__)
        time.sleep(runner.LEASE.total_seconds() / 4)
