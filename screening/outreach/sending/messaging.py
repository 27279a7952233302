"""Which messages are queued for families, and which must not be."""

from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone

from screening.children import screenings
from screening.children.models import Child, Screening
from screening.children.selection import EVERYONE, Selection
from screening.clinics import audit_trail
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.clinics.limits import Limit
from screening.clinics.scoping import across_sites, unscoped
from screening.errors import Refused
from screening.jobs import kinds
from screening.jobs.isolation import for_each
from screening.jobs.services import enqueue
from screening.ledger import entries as ledger
from screening.ledger.models import Topic
from screening.outreach.models import Channel, Message, OptOut
from screening.outreach.sending import reach
from screening.outreach.sending.kinds import RULES
from screening.outreach.sending.reach import Way
from screening.outreach.transports import TRANSPORTS

State = Message.State

FIRST_MESSAGES = (Message.Kind.INVITATION, Message.Kind.REGISTERED)  # which reminders follow
SET_OFF_BY_PARENTS = (Message.Kind.REGISTERED, Message.Kind.LOST_LINK, Message.Kind.SECOND_LOOK)
LOST_LINKS_A_DAY = 3
# Anyone can type any address into the public form.
REGISTERED_LINKS = Limit("registered_link", times=4, per=timedelta(days=1))
# A clinic pays for each text, also to a number that a stranger typed.
TEXTS_TO_THE_PUBLIC = Limit("texts_to_the_public", times=100, per=timedelta(days=1))
# A reminder that could not go out in this time, as when the site was down, is dropped.
REMINDER_LATE_BY = timedelta(days=7)
NOT_NEEDED = Way(obstacle="This message is no longer needed.")
ADDRESS_CHANGED = Way(obstacle="The family’s address has changed, so this message cannot go.")


def way_if_wanted(screening: Screening, kind: str, channel: str = "") -> Way:
    """Asked when a message is queued, and again as it is sent."""
    way = reach.way_to(screening.child, kind, channel)
    if way and RULES[kind].needs_own_address and (doubt := reach.doubt(screening, way.channel)):
        return Way(obstacle=doubt)
    return way if not way or RULES[kind].is_needed(screening) else NOT_NEEDED


def way_for(message: Message, channel: str = "") -> Way:
    """For one that was queued earlier."""
    if message.release and not message.release.stands:
        return NOT_NEEDED
    if not RULES[message.kind].keeps_address:
        return way_if_wanted(message.screening, message.kind, channel)
    way = way_if_wanted(message.screening, message.kind, message.channel)
    return way if not way or way.address == message.address else ADDRESS_CHANGED


def queue(
    *,
    actor: Actor,
    screening: Screening,
    kind: Message.Kind,
    channel: str = "",
    follows: Message | None = None,
    after_days: int | None = None,
) -> Message | None:
    """None if it is not needed, or cannot reach the family. The caller locks the screening."""
    way = way_if_wanted(screening, kind, channel)
    is_unvouched = screening.self_registered and kind in SET_OFF_BY_PARENTS
    if (
        way.channel == Channel.TEXT
        and is_unvouched
        and not TEXTS_TO_THE_PUBLIC.allows(actor.clinic.pk)
    ):
        way = NOT_NEEDED if channel else way_if_wanted(screening, kind, Channel.EMAIL)
    if not way:
        return None
    message = Message.objects.create(
        screening=screening,
        kind=kind,
        channel=way.channel,
        address=way.address,
        follows=follows,
        after_days=after_days,
        **actor.attribution,
    )
    audit(actor, message, "queued")
    TRANSPORTS[message.channel](message).queue()
    return message


def move(messages: QuerySet[Message], state: Message.State, **fields: object) -> int:
    """Every change of state goes through here, so that the API can list it. Returns how many."""
    return messages.update(state=state, moved_at=timezone.now(), **fields)


def audit(actor: Actor, message: Message, step: str) -> None:
    action = f"{TRANSPORTS[message.channel].topic}.{step}"
    screenings.audit(actor, message.screening, action, kind=str(message.kind))


def failures() -> QuerySet[Message]:
    """Messages that did not reach a family who still need it."""
    # The subquery keeps this to the clinic. A join would make SQLite read every open screening.
    still_open = Screening.objects.filter(pk=OuterRef("screening"), status__in=Screening.OPEN)
    failed = unscoped(Message).filter(Exists(still_open), needs_attention=True)
    return failed.exclude(kind=Message.Kind.NEWS)


def withdraw_unsent(screening: Screening, keep_letter: bool) -> None:
    unsent = screening.messages.filter(state__in=[State.QUEUED, State.FAILED])
    if keep_letter:
        unsent = unsent.exclude(kind=Message.Kind.NEWS)
    move(unsent, State.WITHDRAWN, needs_attention=False)


@transaction.atomic
def retry(*, actor: Actor, message: Message) -> None:
    """It goes by the channel, and to the address, that reach the family now."""
    actor.require(Permission.INVITE)
    screenings.lock(message.screening)
    if not (way := way_for(message)):
        raise Refused(way.obstacle)
    # News that the last try did arrive stops this one, unless that went somewhere else.
    is_elsewhere = way.address != message.address
    message.channel, message.address = way.channel, way.address
    failed = Message.objects.filter(pk=message.pk, state__in=[State.FAILED, State.UNCERTAIN])
    if move(
        failed,
        State.QUEUED,
        channel=way.channel,
        address=way.address,
        attempt=F("attempt") + int(is_elsewhere),
        problem="",
        needs_attention=False,
    ):
        audit(actor, message, "retried")
        TRANSPORTS[message.channel](message).queue()


@transaction.atomic
def retry_all(*, actor: Actor, among: Selection = EVERYONE) -> None:
    """There may be thousands, so a job works through them."""
    actor.require(Permission.INVITE)
    actor.audit("mail.all_retried")
    enqueue(kinds.RetryFailed(among=among.within(actor)), clinic_id=actor.clinic.pk)


@transaction.atomic
def send_link_to_registered(*, actor: Actor, screening: Screening) -> None:
    """Also for a family who began from a printed code or a tablet, so that reminders follow."""
    kind, child = Message.Kind.REGISTERED, screenings.lock(screening).child
    if (
        (way := way_if_wanted(screening, kind))
        and (screening.source == Screening.Source.PUBLIC_LINK or reach.way_to(child))
        and not screening.messages.filter(kind__in=FIRST_MESSAGES, address=way.address)
        and REGISTERED_LINKS.allows(way.address)
    ):
        queue(actor=actor, screening=screening, kind=kind)


def ask_for_lost_links(*, actor: Actor, address: str, channel: str) -> None:
    """A job is queued for a stranger's address too, so that the reply takes about as long."""
    actor.require(Permission.ANSWER)
    child = next((each.pk for each in TRANSPORTS[channel].children_at(address)), None)
    enqueue(kinds.SendLostLinks(child=child, channel=channel), clinic_id=actor.clinic.pk)


def send_lost_links(*, actor: Actor, address: str, channel: str = Channel.EMAIL) -> None:
    kind, now = Message.Kind.LOST_LINK, timezone.now()
    children = TRANSPORTS[channel].children_at(address)
    unfinished = Screening.objects.filter(child__in=children, status__in=Screening.OPEN)

    @transaction.atomic  # One at a time, as a merge may want two of these in another order.
    def send(screening: Screening) -> None:
        earlier = screenings.lock(screening).messages.filter(kind=kind)
        if (
            not earlier.filter(created_at__gt=now - timedelta(minutes=5))
            and earlier.filter(created_at__gt=now - timedelta(days=1)).count() < LOST_LINKS_A_DAY
        ):
            queue(actor=actor, screening=screening, kind=kind, channel=channel)

    for_each(unfinished.order_by("child"), send)


def queue_reminders(*, actor: Actor) -> None:
    """Of several reminders that are overdue at once, only the last is sent."""
    latest_first = sorted(actor.clinic.reminder_days, reverse=True)
    for_each(latest_first, partial(_queue_reminders_after, actor))


def _queue_reminders_after(actor: Actor, days: int) -> None:
    sent_by = timezone.now() - timedelta(days=days)
    newer = Message.objects.filter(
        screening=OuterRef("screening"), kind__in=FIRST_MESSAGES, pk__gt=OuterRef("pk")
    )
    reminded = Message.objects.filter(follows=OuterRef("pk"), after_days__gte=days)
    unanswered = Message.objects.filter(
        ~Exists(newer),
        ~Exists(reminded),
        kind__in=FIRST_MESSAGES,
        sent_at__range=(sent_by - REMINDER_LATE_BY, sent_by),
        screening__status__in=Screening.OPEN,
    )
    for_each(unanswered.select_related("screening"), lambda first: _remind(actor, first, days))


@transaction.atomic
def _remind(actor: Actor, first: Message, days: int) -> None:
    screening, kind = screenings.lock(first.screening), Message.Kind.REMINDER
    if not first.reminders.filter(after_days__gte=days):
        queue(actor=actor, screening=screening, kind=kind, follows=first, after_days=days)


@transaction.atomic
@across_sites()
def opt_out(*, actor: Actor, child: Child, address: str) -> None:
    """Each of the family's children gets a row, so that erasing one leaves the wish standing."""
    actor.require(Permission.ANSWER)
    for each in {child, *Child.objects.filter(email=address)}:
        if not each.opt_outs.filter(address=address).exists():
            OptOut.objects.create(child=each, address=address)
            actor.audit(Audited.MAIL_OPTED_OUT, each.public_id)
        ledger.note(Topic.EMAILS, audit_trail.ids_of(each.public_id))


@transaction.atomic
def opt_in(*, actor: Actor, child: Child) -> None:
    """The family has told staff that they want emails again."""
    actor.require(Permission.INVITE)
    wishes = OptOut.objects.filter(address=child.email)
    for each in wishes.values_list("child__public_id", flat=True):
        ledger.note(Topic.EMAILS, audit_trail.ids_of(each), ledger.ALLOWED)
    wishes.delete()
    actor.audit(Audited.MAIL_OPTED_IN, child.public_id)
