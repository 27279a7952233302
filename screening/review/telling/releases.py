"""What becomes of a released letter. Outreach, which sends its message, makes the release."""

from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from screening.children import links, screenings
from screening.clinics.actors import Actor, Permission
from screening.clinics.audit_actions import Audited
from screening.errors import Refused
from screening.review import dates
from screening.review.deciding import cases
from screening.review.models import Case, Contact, Release

OPENED_NOTE = "They opened the released letter."


def current(case: Case) -> Release | None:
    return case.releases.filter(ended_at=None).first()


@transaction.atomic
def note_opened(*, actor: Actor, release: Release) -> None:
    """The family has now been told, which closes the case."""
    actor.require(Permission.ANSWER)
    screening = screenings.lock(release.case.screening)
    release.refresh_from_db(from_queryset=Release.objects.select_related("case"))
    if release.opened_at or not release.stands:
        return
    release.opened_at = timezone.now()
    release.save()
    screenings.audit(actor, screening, "letter.opened")
    cases.log_contact(
        # Only here may a parent close a case. It is on record as their own doing.
        actor=replace(actor, permissions=actor.permissions | {Permission.REVIEW}),
        case=release.case,
        version=release.case.version,
        method=Contact.Method.MESSAGE,
        outcome=Contact.Outcome.TOLD,
        note=OPENED_NOTE,
    )


@transaction.atomic
def take_back(*, actor: Actor, case: Case, version: int) -> None:
    """Its link stops working."""
    actor.require(Permission.REVIEW)
    cases.lock(case, version)
    release = current(case)
    if release is None:
        raise Refused("No letter is released, so there is none to take back.")
    end(actor, case, release, was_wrong=True)
    case.save_new_version()
    screenings.audit(actor, case.screening, Audited.LETTER_TAKEN_BACK)


def end(actor: Actor, case: Case, release: Release, was_wrong: bool) -> None:
    """A family who read a wrong letter must be told again. The caller locks and saves the case."""
    # They may have read it by an earlier link.
    read = case.releases.filter(decision=release.decision_id, opened_at__isnull=False)
    if was_wrong and read.filter(text=release.text).exists() and release.stands and case.closed_at:
        case.status, case.closed_at = Case.Status.DECIDED, None
        case.due_on = dates.due(actor.clinic, case)
        screenings.audit(actor, case.screening, Audited.CASE_TO_TELL_AGAIN)
    release.ended_at = timezone.now()
    release.save()
    for link in case.screening.links.filter(letter=release.public_id):
        links.revoke(actor=actor, link=link)
