"""A clinician releases the letter to the parent, and a message says that there is news."""

from datetime import timedelta

from django.db import transaction

from screening.children import screenings
from screening.children.models import Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.errors import Conflict, Refused
from screening.instruments import Result
from screening.jobs import kinds
from screening.outreach.models import Message
from screening.outreach.sending import messaging, reach
from screening.review.deciding import bulk, cases, worklists
from screening.review.models import Case, Letter, Release
from screening.review.telling import releases
from screening.review.writing import letters
from screening.review.writing.casefile import CaseFile

NEWS = Message.Kind.NEWS
TIME_TO_OPEN = timedelta(days=3)


def letter_of(case: Case) -> letters.Document | None:
    return letters.document(CaseFile(case.screening), Letter.Kind.PARENT)


def obstacle(letter: letters.Document | None) -> str:
    """Why it cannot be released by any channel; or nothing."""
    if letter is None or letter.file.decision is None:
        return "Record a decision first."
    if letter.file.child.has_withdrawn:
        return "The family has withdrawn from screening."
    return letter.obstacle


@transaction.atomic
def release(
    *,
    actor: Actor,
    case: Case,
    version: int,
    address: str,
    address_checked: bool = False,
    text_digest: str = "",
) -> Release:
    """`address` and `text_digest` are as the clinician saw them. An earlier release ends."""
    actor.require(Permission.REVIEW)
    cases.lock(case, version)
    letter, screening = letter_of(case), case.screening
    if why_not := obstacle(letter):
        raise Refused(why_not)
    assert letter
    assert letter.file.decision
    if text_digest not in ("", letters.digest(letter.text)):
        raise Conflict("The letter changed while you had it open. Read it again.")
    channel = _channel_to(screening, address)
    if not address_checked and (doubt := reach.doubt(screening, channel)):
        raise Refused(f"{doubt} Check them with the family first.")
    if earlier := releases.current(case):
        releases.end(actor, case, earlier, was_wrong=earlier.text != letter.text)
    made = case.releases.create(
        decision=letter.file.decision,
        text=letter.text,
        language=letter.language,
        referrals=[str(each.public_id) for each in letter.file.referrals if not each.closed_at],
        open_by=actor.clinic.today() + TIME_TO_OPEN,
        **actor.attribution,
    )
    message = messaging.queue(actor=actor, screening=screening, kind=NEWS, channel=channel)
    assert message
    message.release = made
    message.save()
    case.save_new_version()
    screenings.audit(actor, screening, Audited.LETTER_RELEASED, address_checked=address_checked)
    return made


def ways(screening: Screening) -> list[reach.Way]:
    """Each that reaches the family, with the preferred one first."""
    return list(filter(None, (reach.way_to(screening.child, NEWS, c) for c in reach.channels())))


def _channel_to(screening: Screening, address: str) -> str:
    if not (first := reach.way_to(screening.child, NEWS)):
        raise Refused(first.obstacle)
    for way in ways(screening):
        if way.address == address:
            return way.channel
    raise Conflict("That is not where the family can be reached now. Look again.")


class Unread:
    """A letter that would be released with others, without being read."""

    def __init__(self, file: CaseFile) -> None:
        self.file, self.way = file, reach.way_to(file.child, NEWS)
        self.doubt = reach.doubt(file.screening, self.way.channel) if self.way else ""

    @property
    def obstacle(self) -> str:
        """Why it needs a look of its own; or nothing."""
        case = self.file.case
        if case is None or case.status != Case.Status.DECIDED:
            return "The family is not waiting to be told."
        if why_not := obstacle(letter := letters.document(self.file, Letter.Kind.PARENT)):
            return why_not
        if letter and letter.may_need_translating:
            return "The family may need the letter translated."
        if case.result is Result.URGENT:
            return "It is urgent. Call the family."
        if (earlier := self.file.release) and earlier.stands:
            return "Its letter was released already. Call the family."
        # It may have changed after the list was drawn, so a tick cannot vouch for it.
        return reach.CHANGED if self.doubt == reach.CHANGED else self.way.obstacle


@transaction.atomic
def release_in_bulk(*, actor: Actor, case: Case, version: int) -> None:
    """The list shows each address with any doubt about it, so a tick vouches for it."""
    actor.require(Permission.REVIEW)
    cases.lock(case, version)
    letter = Unread(CaseFile(case.screening))
    if why_not := letter.obstacle:
        raise Refused(why_not)
    address, checked = letter.way.address, bool(letter.doubt)
    release(actor=actor, case=case, version=version, address=address, address_checked=checked)


IN_BULK = bulk.Action(
    "release",
    worklists.to_tell,
    release_in_bulk,
    job=kinds.ReleaseAll,
    doubt=lambda case: Unread(CaseFile(case.screening)).doubt,
)
