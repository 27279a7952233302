import os
import signal
import time

import pytest
from celery.fixups.django import DjangoWorkerFixup
from django.db import connection as database

from screening.jobs import broker, embedded, tasks
from screening.jobs.models import Job
from screening.jobs.queues import Queue
from tests.services import Redis


@pytest.fixture
def redis(settings, monkeypatch):
    with Redis() as server:
        settings.REDIS_URL = server.url
        monkeypatch.setattr(broker, "_resting_until", 0.0)
        with broker.celery_app.__wrapped__() as app:
            monkeypatch.setattr(broker, "celery_app", lambda: app)
            yield server


def test_a_frozen_redis_is_asked_once_then_left_alone_until_it_has_rested(redis, caplog):
    broker.ring(Queue.RECORDINGS)
    assert redis.call("LLEN", "recordings") == 1
    redis.process.send_signal(signal.SIGSTOP)
    os.waitpid(redis.process.pid, os.WUNTRACED)  # A signal takes a moment to arrive.
    for _ in range(5):
        broker.ring(Queue.QUICK)
    assert caplog.text.count("The broker does not answer") == 1
    redis.process.send_signal(signal.SIGCONT)
    broker._resting_until = time.monotonic()
    broker.ring(Queue.STUDIES)
    assert redis.call("LLEN", "studies") == 1


def test_a_worker_asks_for_more_although_redis_stopped_as_it_took_a_ring(redis):
    broker.ring(Queue.QUICK)
    with broker.celery_app().connection_for_read() as connection:
        channel = connection.default_channel
        channel.basic_qos(prefetch_count=1)
        ring = channel.basic_get(Queue.QUICK.value)
        channel.qos.append(ring, ring.delivery_tag)
        assert not channel.qos.can_consume()
        redis.kill()
        ring.ack()
        assert channel.qos.can_consume()


def test_the_embedded_broker_gives_each_ring_once_and_keeps_only_so_many(
    settings, monkeypatch, tmp_path
):
    settings.EMBEDDED_BROKER_FILE = tmp_path / "broker.sqlite3"
    monkeypatch.setattr(embedded, "MOST_WAITING", 2)
    broker.create_embedded()
    with broker.celery_app.__wrapped__() as app, app.connection_for_read() as connection:
        for queue in ("quick", "quick", "quick", "mail"):
            app.send_task("work", [queue], queue=queue)
        take = connection.default_channel.basic_get
        rings = [take(queue) for queue in ("mail", "mail", "quick", "quick", "quick")]
    assert [ring and ring.payload[0][0] for ring in rings] == ["mail", None, "quick", "quick", None]


def test_a_worker_keeps_its_connection_from_task_to_task_until_it_is_dropped(
    transactional_db, monkeypatch
):
    database.close()
    monkeypatch.setitem(database.settings_dict, "CONN_MAX_AGE", 600)
    celerys_own = DjangoWorkerFixup(broker.celery_app())

    def used_by_a_task():
        celerys_own.close_database()
        tasks.check_connection()
        assert not Job.objects.exists()
        return database.connection

    first = used_by_a_task()
    assert used_by_a_task() is first
    if database.vendor == "postgresql":
        first.close()
        assert used_by_a_task() is not first


def test_a_job_that_is_told_to_stop_runs_none_of_celerys_handlers(transactional_db, monkeypatch):
    during = []
    monkeypatch.setattr(
        tasks.runner, "claim", lambda queue: during.append(signal.getsignal(signal.SIGTERM))
    )
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)
    tasks.work.apply([Queue.QUICK], throw=True)
    after = signal.signal(signal.SIGTERM, usual)
    assert (during, after) == ([signal.SIG_DFL], signal.default_int_handler)
