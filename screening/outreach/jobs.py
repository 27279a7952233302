from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import TypeVar
from uuid import NAMESPACE_OID, uuid5

from django.db.models import Model, QuerySet

from screening.children.models import Child, Screening
from screening.children.selection import Selection
from screening.clinics.actors import Actor
from screening.clinics.schedules import in_each_clinic
from screening.clinics.smtp import mail_handler
from screening.errors import Refused
from screening.jobs import kinds
from screening.jobs.isolation import for_each
from screening.jobs.models import Job
from screening.jobs.queues import Queue
from screening.jobs.registry import handler
from screening.jobs.services import enqueue
from screening.outreach.inviting import due, invitations
from screening.outreach.inviting.invitations import ROWS_PER_JOB
from screening.outreach.models import Channel, Message
from screening.outreach.sending import delivery, messaging, reach, releasing, second_looks
from screening.outreach.transports import TRANSPORTS
from screening.review.deciding import bulk
from screening.review.models import SecondLook

Row = TypeVar("Row", bound=Model)
Sending = kinds.SendMail | kinds.SendText


def record_failure(job: Job, asked: Sending) -> None:
    if message := _message_of(asked):
        delivery.give_up(message)


@handler(kinds.SendTextFirst, queue=Queue.TEXTS, max_attempts=8, on_failure=record_failure)
@handler(
    kinds.SendText, queue=Queue.TEXTS, max_attempts=8, on_failure=record_failure, gives_way=True
)
def send_text(job: Job, asked: kinds.SendText) -> None:
    _send(job, asked)


@mail_handler(kinds.SendMail, gives_way=True, on_failure=record_failure)
def send_mail(job: Job, asked: kinds.SendMail) -> None:
    _send(job, asked)


def _send(job: Job, asked: Sending) -> None:
    if message := _message_of(asked):
        delivery.send(actor=Actor.system(job.clinic_id), message=message)


def _message_of(asked: Sending) -> Message | None:
    """Nothing if staff have since had it sent by another channel, which has a job of its own."""
    if isinstance(asked, kinds.SendText):
        return Message.objects.filter(pk=asked.text, channel=Channel.TEXT).first()
    return Message.objects.filter(pk=asked.mail, channel=Channel.EMAIL).first()


@handler(kinds.SendLinkToRegistered, gives_way=True)
def send_link_to_registered(job: Job, asked: kinds.SendLinkToRegistered) -> None:
    if screening := Screening.objects.filter(pk=asked.screening).first():
        messaging.send_link_to_registered(actor=Actor.system(job.clinic_id), screening=screening)


@handler(kinds.SendLostLinks, gives_way=True)
def send_lost_links(job: Job, asked: kinds.SendLostLinks) -> None:
    if asked.child and (child := Child.objects.filter(pk=asked.child).first()):
        address = TRANSPORTS[asked.channel].address(child)
        messaging.send_lost_links(
            actor=Actor.system(job.clinic_id), address=address, channel=asked.channel
        )


@handler(kinds.InviteDue, gives_way=True)
def invite_due(job: Job, asked: kinds.InviteDue) -> None:
    actor = Actor.system(job.clinic_id)
    listed = due.listed(actor.clinic).filter(Selection(**asked.among).q())
    batch = _batch(job, asked, listed.filter(reach.has_address()))
    for_each(batch, lambda child: invitations.invite_if_due(actor=actor, child=child))


@handler(kinds.InviteListed, gives_way=True)
def invite_listed(job: Job, asked: kinds.InviteListed) -> None:
    actor, at = Actor.system(job.clinic_id), asked.at
    for_each(
        Child.objects.filter(pk__in=asked.children),
        lambda child: invitations.invite_unless_needless(actor=actor, child=child, asked_at=at),
    )


@handler(kinds.RetryFailed, gives_way=True)
def retry_failed(job: Job, asked: kinds.RetryFailed) -> None:
    actor = Actor.system(job.clinic_id)

    def retry(message: Message) -> None:
        with suppress(Refused):  # It stays on the list, and the child's page says why.
            messaging.retry(actor=actor, message=message)

    failures = messaging.failures().filter(Selection(**asked.among).q("screening__child"))
    for_each(_batch(job, asked, failures), retry)


@handler(kinds.AnnounceSecondLook, gives_way=True)
def announce_second_look(job: Job, asked: kinds.AnnounceSecondLook) -> None:
    if look := SecondLook.objects.filter(pk=asked.look).first():
        second_looks.announce(actor=Actor.system(job.clinic_id), look=look)


@handler(kinds.ReleaseAll, gives_way=True)
def release_all(job: Job, asked: kinds.ReleaseAll) -> None:
    bulk.act_on_some(job, asked, releasing.IN_BULK)


@in_each_clinic("outreach.invite_to_repeat", every=timedelta(hours=1))
def invite_to_repeat(actor: Actor) -> None:
    second_looks.invite_all(actor=actor)


@in_each_clinic("outreach.remind", every=timedelta(hours=1))
def remind(actor: Actor) -> None:
    messaging.queue_reminders(actor=actor)


@in_each_clinic("outreach.refresh_lists", every=timedelta(minutes=10))
def refresh_lists(actor: Actor) -> None:
    overtaken = Message.objects.exclude(screening__status__in=Screening.OPEN)
    overtaken.filter(needs_attention=True).update(needs_attention=False)
    due.refresh(actor.clinic)


def _batch(job: Job, asked: kinds.Batch, rows: QuerySet[Row]) -> list[Row]:
    """This job's share. The next job is queued first, so that a fault here does not end the run."""
    batch = list(rows.filter(pk__gt=asked.after).order_by("pk")[:ROWS_PER_JOB])
    if len(batch) == ROWS_PER_JOB:
        once = uuid5(NAMESPACE_OID, job.key).hex
        enqueue(replace(asked, after=batch[-1].pk), clinic_id=job.clinic_id, key=once)
    return batch
