"""How a family can be reached, and why not. Whatever sends a message, or offers to, asks here."""

from dataclasses import dataclass

from django.db.models import Q

from screening.children.models import Child, Screening
from screening.clinics import audit_trail
from screening.clinics.actors import Permission, staff_who_may
from screening.clinics.audit_actions import Audited
from screening.clinics.models import ActorKind, AuditEvent
from screening.outreach.models import Channel, Message
from screening.outreach.sending.kinds import RULES
from screening.outreach.transports import TRANSPORTS

# Which of the child's details.
HELD_IN: dict[str, str] = {Channel.EMAIL: "email", Channel.TEXT: "phone"}
CHANGED = "The family’s contact details have changed since they began the screen."


@dataclass(frozen=True)
class Way:
    """It is false if there is none."""

    channel: str = ""
    address: str = ""
    obstacle: str = ""  # in words for staff

    def __bool__(self) -> bool:
        return not self.obstacle


def channels() -> list[str]:
    """Those that are set up on this site, with the preferred one first."""
    return [channel for channel, transport in TRANSPORTS.items() if transport.is_set_up()]


def way_to(child: Child, kind: str = Message.Kind.INVITATION, channel: str = "") -> Way:
    """By this channel, or else by the first that reaches the family."""
    obstacles = []
    for each in [channel] if channel else channels() or [Channel.EMAIL]:
        transport = TRANSPORTS[each]
        if not (obstacle := transport.obstacle(child, RULES[kind].asked_for)):
            return Way(each, transport.address(child))
        obstacles.append(obstacle)
    return Way(obstacle=" ".join(obstacles))


def doubt(screening: Screening, channel: str) -> str:
    """Why the address may not be the family's, in words for a clinician; or nothing.

    The front desk may read no result, but can set an address by hand, by a roster or by a merge.
    A parent confirms it by beginning a screen, on the page that shows their details.
    """
    began = screening.started_at or screening.created_at
    in_time = Q(created_at__lte=began) | Q(detail__screening=str(screening.public_id))
    events = AuditEvent.objects.filter(
        Q(action__in=[Audited.CHILD_ADDED, Audited.CHILD_CHANGED, Audited.CHILD_MERGED])
        | Q(in_time, action=Audited.SCREENING_STARTED, actor_kind=ActorKind.PARENT),
        child_id__in=audit_trail.ids_of(screening.child.public_id),
    )
    # Sorted here, as SQLite would read the clinic's whole trail to give them in order.
    for event in sorted(events.select_related("user"), key=lambda each: -each.pk):
        if event.action == Audited.SCREENING_STARTED:
            return ""
        if event.action == Audited.CHILD_CHANGED and HELD_IN[channel] not in event.detail["fields"]:
            continue
        if event.created_at > began:
            return CHANGED
        if event.action == Audited.CHILD_MERGED:
            return (
                "The family has not confirmed their contact details since two records were merged."
            )
        if event.user and not staff_who_may(Permission.REVIEW).contains(event.user):
            return (
                f"{event.user.name} entered the contact details. The family has not confirmed them."
            )
        return ""
    return ""


def has_address() -> Q:
    """A filter for children, which spares a long list the asking of `way_to` about the rest."""
    return Q(Q(pk__in=[]), *(TRANSPORTS[each].has_address for each in channels()), _connector=Q.OR)


def in_words() -> str:
    """How a button that sends to many families begins; nothing if no channel is set up."""
    return " or ".join(channels()).capitalize()
