"""Hands one message to its transport, at most once."""

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from screening.basics import tokens
from screening.children import links, screenings
from screening.clinics.actors import Actor
from screening.clinics.scoping import unscoped
from screening.outreach.models import Channel, Message
from screening.outreach.sending import messaging
from screening.outreach.sending.kinds import RULES
from screening.outreach.transports import TRANSPORTS
from screening.outreach.transports.base import Transport

State = Message.State
# A failed message never left, so an admin's retry of its job may send it.
UNSENT = (State.QUEUED, State.FAILED)
IN_DOUBT = (State.SENDING, State.UNCERTAIN)
CUT_OFF = "Sending was cut off part-way. Send it again if the family has not had it."
RESTORED = "It was waiting when the backup was made. Send it again if the family has not had it."


def send(*, actor: Actor, message: Message) -> None:
    """Raises only if the message certainly did not go, so that the job may try again."""
    if message.state == State.SENDING:  # The worker that had it died.
        _fail(message, (State.SENDING,), State.UNCERTAIN, CUT_OFF)
    if message.state not in UNSENT:
        return
    transport = TRANSPORTS[message.channel](message)
    try:
        # Connect before claiming: up to here, trying again cannot send twice.
        try:
            transport.open()
        except OSError as error:
            unsent = Message.objects.filter(pk=message.pk, state__in=UNSENT)
            unsent.update(problem=transport.why_not_open(error))
            raise
        if (token := _claim(actor, message, transport)) is not None:
            _hand_over(actor, message, transport, token)
    finally:
        transport.close()


def give_up(message: Message) -> None:
    problem = message.problem or "A fault kept it from being sent."
    _fail(message, (State.QUEUED,), State.FAILED, problem)
    _fail(message, (State.SENDING,), State.UNCERTAIN, CUT_OFF)


@transaction.atomic
def _claim(actor: Actor, message: Message, transport: Transport) -> str | None:
    """Committed before anything is handed over, so that a crash cannot lead to a repeat.

    It returns the link's token, which may be empty, or None if nothing is to be sent.
    """
    screening = screenings.lock(message.screening)
    # Staff may have had it sent again by another channel, whose own job does that.
    unsent = Message.objects.filter(pk=message.pk, state__in=UNSENT, channel=message.channel)
    if not (way := messaging.way_for(message, message.channel)):
        messaging.move(unsent, State.WITHDRAWN, needs_attention=False)
        return None
    if not messaging.move(unsent, State.SENDING, address=way.address, attempt=F("attempt") + 1):
        return None
    message.refresh_from_db(fields=["address", "attempt"])
    token, letter = "", message.release.public_id if message.release else None
    if RULES[message.kind].has_link:
        token = links.issue(actor=actor, screening=screening, letter=letter)
    context = {
        "clinic": actor.clinic.at(screening.child.site),
        "address": token and links.address(token),
        **RULES[message.kind].context(screening),
    }
    with actor.clinic.speaking(screening.language):
        transport.compose(context)
    return token


def _hand_over(actor: Actor, message: Message, transport: Transport, token: str) -> None:
    try:
        arrived = transport.send()
    except OSError as error:
        refusal = transport.refusal(error)
        if refusal is None:  # It may have been taken.
            _fail(message, IN_DOUBT, State.UNCERTAIN, CUT_OFF)
            return
        message.screening.links.filter(digest=tokens.digest(token), revoked_at=None).delete()
        if refusal.is_final:
            _fail(message, IN_DOUBT, State.FAILED, refusal.problem)
            return
        messaging.move(_this_try(message, IN_DOUBT), State.QUEUED, problem=refusal.problem)
        raise
    else:
        note_sent(actor=actor, message=message, arrived=arrived)


@transaction.atomic
def note_sent(*, actor: Actor, message: Message, arrived: bool) -> None:
    """News of a text may come twice, or in any order, so its state only ever moves on."""
    screening = screenings.lock(message.screening)
    # One that staff have queued again need not go, now that the first try is known to have.
    unsettled = _this_try(message, (*IN_DOUBT, State.QUEUED))
    if is_news := bool(messaging.move(unsettled, State.SENT, sent_at=timezone.now(), problem="")):
        screening.messages.update(needs_attention=False)
        messaging.audit(actor, message, "sent")
    if arrived and message.channel == Channel.TEXT:
        is_news = bool(messaging.move(_this_try(message, (State.SENT,)), State.DELIVERED))
    if arrived and is_news:
        RULES[message.kind].on_arrival(actor, message)


@transaction.atomic
def note_lost(*, message: Message, problem: str) -> None:
    """The gateway took it, and could not deliver it."""
    later = screenings.lock(message.screening).messages.filter(pk__gt=message.pk)
    _this_try(message, (State.QUEUED,)).update(attempt=F("attempt") + 1)
    messaging.move(
        _this_try(message, (*IN_DOUBT, State.SENT)),
        State.FAILED,
        attempt=F("attempt") + 1,
        problem=problem,
        sent_at=None,  # so that no reminder follows it
        needs_attention=not later.filter(sent_at__isnull=False).exists(),
    )


def doubt_waiting() -> int:
    """After a restore: a message that was waiting in the backup may have gone since."""
    waiting = unscoped(Message).filter(state=State.QUEUED)
    return messaging.move(waiting, State.UNCERTAIN, problem=RESTORED, needs_attention=True)


def _fail(
    message: Message, was: tuple[Message.State, ...], state: Message.State, problem: str
) -> None:
    messaging.move(_this_try(message, was), state, problem=problem, needs_attention=True)


def _this_try(message: Message, states: tuple[Message.State, ...]) -> QuerySet[Message]:
    return Message.objects.filter(pk=message.pk, attempt=message.attempt, state__in=states)
