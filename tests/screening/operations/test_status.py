from datetime import timedelta
from uuid import uuid4

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone
from django_scopes import scope

from screening.clinics.models import AuditEvent, Membership
from screening.jobs.models import Job, Worker
from screening.jobs.queues import Queue
from screening.outreach.models import Message
from tests import factories
from tests.factories import signed_in

STATUS, RETRY = "/admin/status/", "/admin/status/retry/"


def job(clinic, state="failed", **fields):
    defaults = {"kind": "review.write_report", "queue": "quick", "finished_at": timezone.now()}
    clinic_id = clinic and clinic.pk
    return Job.objects.create(key=uuid4(), clinic_id=clinic_id, state=state, **defaults | fields)


def failed_mail(clinic, problem):
    with scope(clinic=clinic.pk):
        screening = factories.invited(clinic)
        Message.objects.create(screening=screening, problem=problem, needs_attention=True)


def all_alive():
    for name, queues in [(Worker.SWEEP, []), *((f"host:{queue}", [queue]) for queue in Queue)]:
        Worker.objects.create(name=name, queues=queues, seen_at=timezone.now())


@pytest.fixture
def other(clinic):
    return factories.make_clinic()


@pytest.fixture
def system_admin(clinic):
    actor = factories.make_staff(clinic, is_system_admin=True)
    Membership.objects.filter(user=actor.user).delete()
    return actor


def test_a_clinic_admin_sees_their_clinics_work_and_a_system_admin_sees_all(
    clinic, other, clinic_admin, system_admin
):
    all_alive()
    for whose, owner in (("our", clinic), ("their", other)):
        job(owner, error=f"{whose} fault")
        job(owner, "queued", waiting_for=f"{whose} storage")
        failed_mail(owner, f"{whose} mail")
    job(None, error="shared fault")
    ours = ["our fault", "our storage", "our mail"]
    others = [
        "their fault",
        "their storage",
        "their mail",
        "shared fault",
        "host:quick",
        other.name,
    ]
    for actor, shown in ((clinic_admin, ours), (system_admin, ours + others)):
        page = signed_in(actor).get(STATUS).text
        assert [text for text in ours + others if text in page] == shown
        assert "Pip" not in page


def test_only_admins_may_look_or_retry(clinic, clinician, front_desk, client):
    failed = job(clinic)
    for browser, status in (
        (signed_in(clinician), 403),
        (signed_in(front_desk), 403),
        (client, 302),
    ):
        assert browser.get(STATUS).status_code == status
        assert browser.post(RETRY, {"job": failed.pk}).status_code == status
    assert Job.objects.get().state == "failed"


def test_a_queue_shows_its_workers_and_how_long_due_jobs_have_waited(clinic, clinic_admin):
    now = timezone.now()
    Worker.objects.create(name="alive", queues=["quick"], seen_at=now)
    Worker.objects.create(name="dead", queues=["recordings"], seen_at=now - timedelta(minutes=2))
    for minutes in (-7, -1, 60):
        job(clinic, "queued", run_after=now + timedelta(minutes=minutes))
    job(clinic, "running")
    response = signed_in(clinic_admin).get(STATUS)
    figures = [(each.workers, each.running, each.due) for each in response.context["queues"]]
    assert figures == [(1, 1, 2)] + [(0, 0, 0)] * (len(Queue) - 1)
    assert "7\xa0minutes" in response.text
    assert "No worker is running for the recordings queue." in response.text
    assert "beat or the broker has stopped" in response.text


def test_a_process_that_serves_several_queues_is_counted_once(clinic_admin):
    for pid in range(4):
        queues = ["quick", "mail", "texts", "webhooks"]
        Worker.objects.create(name=f"host:{pid}", queues=queues, seen_at=timezone.now())
    page = signed_in(clinic_admin).get(STATUS).text
    assert (page.count("4 alive"), page.count("Shared with Quick")) == (1, 3)


def test_retrying_is_confined_to_the_clinic_and_audited(clinic, other, clinic_admin):
    first, second, theirs = job(clinic), job(clinic), job(other)
    browser = signed_in(clinic_admin)

    def queued_after(job_id):
        browser.post(RETRY, {"job": job_id})
        return set(Job.objects.filter(state="queued"))

    assert browser.get(RETRY).status_code == 405
    assert queued_after(theirs.pk) == queued_after("x") == queued_after(10**30) == set()
    assert queued_after(first.pk) == {first}
    assert queued_after("") == {first, second}
    audited = AuditEvent.objects.filter(action="job.retried", user=clinic_admin.user)
    assert sorted(event.detail["job"] for event in audited) == [first.pk, second.pk]


def test_a_system_admins_retry_is_in_the_clinics_audit_trail(clinic, system_admin):
    job(clinic), job(None)
    assert "2 jobs will be tried" in signed_in(system_admin).post(RETRY, follow=True).text
    assert AuditEvent.objects.get(action="job.retried").user == system_admin.user


def test_the_pages_queries_do_not_grow_with_the_jobs(
    clinic, system_admin, django_assert_max_num_queries
):
    for number in range(60):
        job(factories.make_clinic())
        job(clinic, "queued", waiting_for=str(number))
    browser = signed_in(system_admin)
    with django_assert_max_num_queries(20):
        assert "Retry all 60" in browser.get(STATUS).text


@pytest.mark.parametrize("silent", [Worker.SWEEP, "host:quick", "host:recordings"])
def test_staff_and_monitors_are_told_when_work_has_stopped(clinician, silent):
    browser, pages = signed_in(clinician), ["/queue/", "/children/"]
    all_alive()
    assert not any("work has stopped" in browser.get(page).text for page in pages)
    call_command("health")
    Worker.objects.filter(name=silent).update(seen_at=timezone.now() - timedelta(minutes=2))
    assert all("work has stopped" in browser.get(page).text for page in pages)
    with pytest.raises(CommandError):
        call_command("health")


def test_a_worker_on_another_host_does_not_make_this_one_healthy(db):
    all_alive()
    with pytest.raises(CommandError, match="no sign of life"):
        call_command("health", "quick")


def test_signs_of_life_from_before_the_clock_stepped_back_do_not_count(db, time_machine):
    all_alive()
    time_machine.move_to(timezone.now() - timedelta(hours=1))
    with pytest.raises(CommandError, match="No worker is running"):
        call_command("health")
