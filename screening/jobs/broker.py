"""The doorbell. A message says only which queue has work, so losing one loses nothing."""

import logging
import time
from functools import cache
from typing import Any

from celery import Celery
from django.conf import settings

from screening.jobs import embedded
from screening.jobs.queues import TERMS, Queue

log = logging.getLogger(__name__)

SWEEP_SECONDS = 5
# After a failure, requests skip the broker for this long rather than each wait for it.
REST_SECONDS = 5
EMBEDDED_OPTIONS = {
    "broker_transport": "screening.jobs.embedded:Transport",
    "broker_url": "localhost",
}

_resting_until = 0.0


@cache
def celery_app() -> Celery:
    app = Celery("earlyscreen")
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        task_default_queue=Queue.QUICK.value,
        # A busy worker takes no ring, which would leave an idle one asleep until the next sweep.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        # Django's own start-up can take this long on a busy machine.
        worker_proc_alive_timeout=60,
        # Otherwise Celery connects to the database afresh for each task. See `tasks.py`.
        CELERY_DB_REUSE_MAX=1000,
        beat_schedule={
            "sweep": {"task": "sweep", "schedule": SWEEP_SECONDS, "options": {"expires": 60}}
        },
        **(_redis_options() if settings.REDIS_URL else EMBEDDED_OPTIONS),
    )
    return app


def ring(queue: Queue) -> None:
    global _resting_until
    if time.monotonic() < _resting_until:
        return
    try:
        limit = TERMS[queue].time_limit
        celery_app().send_task("work", [queue], queue=queue.value, time_limit=limit)
    except Exception as error:
        # Whatever the transport raises, the job is safe in the database and the sweep will ring.
        log.warning("The broker does not answer (%s); jobs will wait", type(error).__name__)
        _resting_until = time.monotonic() + REST_SECONDS


def create_embedded() -> None:
    if not settings.REDIS_URL:
        embedded.create()


def _redis_options() -> dict[str, Any]:
    return {
        "broker_url": settings.REDIS_URL,
        "broker_transport_options": {
            # A ring needs no receipt in Redis. If Redis stopped just before one, the worker
            # would count the ring as still in hand, and never ask for another.
            "ack_emulation": False,
            # Without these, a frozen Redis holds a parent's request for most of a minute.
            "socket_timeout": 1,
            "socket_connect_timeout": 1,
            "max_retries": 0,
        },
    }
