"""What sets each kind of message apart.

A new kind needs a name in `Message.Kind`, an entry here, and in `templates/mail/parent/` a
`KIND.txt` and a `KIND_text.txt`.
"""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from screening.children import links
from screening.children.models import Screening
from screening.clinics.actors import Actor
from screening.outreach.inviting import needless
from screening.outreach.models import Message
from screening.review.second_looks import following, sending

Kind = Message.Kind


@dataclass(frozen=True)
class Rules:
    subject: Promise
    # Asked when the message is queued, and again as it is sent.
    is_needed: Callable[[Screening], bool]
    has_link: bool = True
    # The parent has just asked for it, so it does not count as being written to unasked.
    asked_for: bool = False
    # That it exists says something of a result, so the front desk is not shown it.
    follows_result: bool = False
    # Others go to the address that the child has by then. This one is withdrawn if that changes.
    keeps_address: bool = False
    # It gives a result away and needs no date of birth, so it goes only where the family said.
    needs_own_address: bool = False
    # What its words need, besides the clinic and the link.
    context: Callable[[Screening], dict[str, object]] = lambda screening: {}
    # Once a mail server has taken it, or a phone has.
    on_arrival: Callable[[Actor, Message], None] = lambda actor, message: None


def _may_have_new_link(screening: Screening) -> bool:
    return screening.is_open and not screening.child.has_withdrawn and links.may_renew(screening)


def _needs_reminding(screening: Screening) -> bool:
    return _may_have_new_link(screening) and not needless.is_overtaken(screening)


def _awaits_news_of_second_look(screening: Screening) -> bool:
    return sending.still_to_tell(screening) is not None and not screening.child.has_withdrawn


def _second_look(screening: Screening) -> dict[str, object]:
    return {"second_look": following.of_child(screening.child_id).filter(outcome="").first()}


def _note_told(actor: Actor, message: Message) -> None:
    screening = message.screening
    with actor.clinic.speaking(screening.language) as language:
        may_not_read = screening.child.may_not_read(language)
    if not may_not_read:
        sending.note_told(actor=actor, screening=screening)


_OWN_LINK = Rules(
    subject=_("Your link to your child’s check"), is_needed=_may_have_new_link, asked_for=True
)
RULES: dict[str, Rules] = {
    Kind.INVITATION: Rules(
        subject=_("A short check of your child’s development"),
        is_needed=lambda screening: screening.is_open,
        context=_second_look,
    ),
    Kind.REGISTERED: _OWN_LINK,
    Kind.LOST_LINK: _OWN_LINK,
    Kind.REMINDER: Rules(
        subject=_("A reminder about your child’s check"), is_needed=_needs_reminding
    ),
    Kind.SECOND_LOOK: Rules(
        subject=_("About your child’s check"),
        is_needed=_awaits_news_of_second_look,
        has_link=False,
        follows_result=True,
        needs_own_address=True,
        context=_second_look,
        on_arrival=_note_told,
    ),
    Kind.NEWS: Rules(
        subject=_("News about your child’s check"),
        is_needed=lambda screening: not screening.child.has_withdrawn,
        follows_result=True,
        keeps_address=True,
    ),
}
