"""What follows once a backup's rows are in: the ledger, the audit trail, and word of both."""

from pathlib import Path
from typing import Any
from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import transaction

from screening.clinics.actors import Actor
from screening.clinics.models import Clinic, Identity, Membership, Role, User
from screening.clinics.scoping import across_clinics, unscoped
from screening.jobs import kinds
from screening.jobs.models import Job
from screening.jobs.queues import Queue
from screening.ledger import entries
from screening.ledger.models import Topic
from screening.operations.backup import replaying, tables
from screening.operations.backup.replaying import Replay
from screening.outreach.sending import delivery
from screening.webhooks import endpoints
from screening.webhooks.models import Endpoint


def queue(job_model: tables.Model, taken_at: str, ledger: Path | None) -> None:
    """With the backup's rows, so that if the restore is killed, the site's worker finishes it."""
    asked = kinds.FinishRestore(taken_at=taken_at, ledger=str(ledger.resolve()) if ledger else None)
    unscoped(job_model).create(
        kind=asked.kind, key=f"{asked.kind}:{uuid4()}", queue=Queue.QUICK, payload=vars(asked)
    )


def finish(job: Job) -> Replay:
    asked = kinds.FinishRestore.of(job)
    taken_at, ledger = asked.taken_at, asked.ledger
    last_job = Job.objects.latest("pk").pk
    held = delivery.doubt_waiting()
    done = replaying.replay(Path(ledger) if ledger else None)
    done.held_messages = held
    # An erased child's recordings came back with the backup, and the site may not start for days.
    for discard in Job.objects.filter(kind=kinds.DiscardFile.kind, pk__gt=last_job):
        default_storage.delete(kinds.DiscardFile.of(discard).name)
    with transaction.atomic():
        make_known("site.restored", backup_of=taken_at, with_ledger=covers(done, taken_at))
        Job.objects.filter(pk=job.pk).delete()
    return done


def covers(done: Replay, taken_at: str) -> bool:
    return entries.backup_mark(taken_at) in done.found


@transaction.atomic
def make_known(action: str, **detail: Any) -> None:
    """To each clinic: in its audit trail, and by its webhooks."""
    for clinic_id in Clinic.objects.values_list("pk", flat=True):
        actor = Actor.system(clinic_id)
        with actor.in_clinic():
            actor.audit(action, None, **detail)
            endpoints.follow_restore(actor=actor, backup_of=detail.get("backup_of"))


@across_clinics()
def account(done: Replay) -> list[str]:
    """What was made again, and what the operator must now do."""
    lines = [f"{topic.label}: {done.made[topic]:,}." for topic in Topic if done.made[topic]]
    if done.made[Topic.SIGN_IN]:
        unconnected = User.objects.exclude(pk__in=Identity.objects.values("membership__user"))
        emails = [user.email for user in unconnected if not user.has_usable_password()]
        lines.append(
            "These have changed their password or second factor since the backup, and must choose "
            f"a new password, by email or `earlyscreen recover_account`: {', '.join(emails)}."
        )
    if done.made[Topic.ACCESS]:
        admins = Membership.objects.filter(role=Role.CLINIC_ADMIN, is_active=True)
        lines += [
            f"{clinic.name} now has no admin. Run `earlyscreen appoint_admin {clinic.slug} EMAIL`."
            for clinic in Clinic.objects.exclude(pk__in=admins.values("clinic"))
        ]
    if done.held_messages:
        lines.append(
            f"Messages that were waiting, and may have gone since: {done.held_messages:,}. "
            "Each clinic’s staff are shown them, and can send them again."
        )
    if paused := Endpoint.objects.filter(paused=Endpoint.Paused.RESTORED).count():
        lines.append(
            f"Webhook endpoints paused: {paused}. Their systems may hold results that this site "
            "has lost. Each clinic’s admin must resume them, under Admin → Webhooks."
        )
    if done.lost_endpoints:
        lines.append(
            f"Webhook endpoints that were added after the backup: {done.lost_endpoints}. Their "
            "systems hear nothing, not even of this restore, until an admin adds them again."
        )
    return lines
