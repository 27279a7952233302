"""Makes again the changes that the ledger holds and the database has not seen.

It grants nothing. So a stale, wrong or forged ledger can give nobody access or consent.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Model

from screening.api import credentials
from screening.api.models import Token
from screening.children import links, services
from screening.children.models import Child, Link, Purpose, Screening, StoppedNumber
from screening.clinics import invitations, passwords, staff
from screening.clinics.actors import ROLE_PERMISSIONS, Actor
from screening.clinics.models import Identity, Membership, Provider, Role, StaffLink
from screening.clinics.scoping import unscoped
from screening.clinics.sso import identities, providers
from screening.errors import Refused
from screening.learning import datasets
from screening.learning.models import DataSet
from screening.ledger import entries
from screening.ledger.models import Entry, Topic
from screening.outreach.sending import messaging
from screening.outreach.typing_in import paper
from screening.records import erasure, withdrawal
from screening.review.models import UNFINISHED, Referral, ReferralStatus
from screening.review.referring import referrals
from screening.webhooks import endpoints
from screening.webhooks.models import Endpoint


@dataclass
class Replay:
    found: set[str]  # the names in the ledger
    may_list: bool  # the site's own storage
    made: Counter[Topic] = field(default_factory=Counter)
    lost_endpoints: int = 0  # webhooks that were added after the backup
    held_messages: int = 0  # which were waiting in it


def copy_in(folder: Path | None) -> set[str]:
    """The names in a copy of the ledger, if one is given."""
    if folder is None:
        return set()
    names = {file.name for file in folder.iterdir()} if folder.is_dir() else set()
    if not (entries.parsed(names) or any(name.startswith(entries.BACKUP) for name in names)):
        raise Refused(f"{folder} is not a ledger. In a data folder, that is files/ledger.")
    return names


def replay(folder: Path | None) -> Replay:
    """From the site's own ledger and the one in `folder`. It is safe to run twice."""
    try:
        stored, may_list = entries.stored_names(), True
    except PermissionError:
        stored, may_list = set(), False
    done = Replay(stored | copy_in(folder), may_list)
    with transaction.atomic():
        seen = set(Entry.objects.values_list("pk", flat=True))
        news = [entry for entry in entries.parsed(done.found) if entry.pk not in seen]
        if unknown := {entry.topic for entry in news} - set(Topic):
            raise Refused(f"The ledger is from a later release ({min(unknown)}). Upgrade first.")
        Entry.objects.bulk_create(news, batch_size=200)
        for entry in {(entry.topic, entry.subject): entry for entry in news}.values():
            # Undoing a mark grants nothing, and a flag may lie behind it.
            is_grant = entry.value == entries.ALLOWED and entry.topic != Topic.IN_ERROR
            if not is_grant and _make_again(entry):
                done.made[Topic(entry.topic)] += 1
        done.lost_endpoints = _lost_endpoints(news)
    # The site may have moved to new storage, where an older backup must find the whole ledger.
    for name in {entry.name for entry in Entry.objects.iterator()}.union(done.found) - stored:
        if entries.NAME.fullmatch(name) or name.startswith(entries.BACKUP):
            entries.write(name)
    return done


def _lost_endpoints(news: list[Entry]) -> int:
    last = {entry.subject: entry.value for entry in news if entry.topic == Topic.WEBHOOK}
    live = [subject for subject, value in last.items() if value != entries.ENDED]
    return len(live) - unscoped(Endpoint).filter(public_id__in=live).count()


def _make_again(entry: Entry) -> bool:
    if entry.topic == Topic.NUMBER:  # which belongs to no clinic
        return StoppedNumber.objects.get_or_create(digest=entry.subject)[1]
    model, change = CHANGES[Topic(entry.topic)]
    key = "digest" if model is Link else "public_id"
    row: Any = unscoped(model).filter(**{key: entry.subject}).first()
    if row is None:
        return False
    actor = Actor.system((row.screening if model is Link else row).clinic_id)
    with actor.in_clinic():
        return change(actor, row, entry)


def _erase(actor: Actor, child: Child, entry: Entry) -> bool:
    erasure.erase(actor=actor, child=child, typed_name=child.name)
    return True


def _withdraw(actor: Actor, child: Child, entry: Entry) -> bool:
    purpose = Purpose(entry.topic)
    if needed := not child.has_refused(purpose):
        withdrawal.withdraw(actor=actor, child=child, purpose=purpose)
    return needed


def _stop_emails(actor: Actor, child: Child, entry: Entry) -> bool:
    if needed := bool(child.email) and not child.opt_outs.filter(address=child.email).exists():
        messaging.opt_out(actor=actor, child=child, address=child.email)
    return needed


def _stop_texts(actor: Actor, child: Child, entry: Entry) -> bool:
    if needed := bool(child.may_text):
        services.update_child(actor=actor, child=child, may_text=False)
    return needed


def _mark_in_error(actor: Actor, screening: Screening, entry: Entry) -> bool:
    """A backup from before it was typed in holds nothing that is in error."""
    if entry.value == entries.ALLOWED:
        if needed := screening.in_error:
            paper.undo_mark(actor=actor, screening=screening, after_restore=True)
        return needed
    if needed := paper.is_by_staff(screening) and not screening.in_error:
        # The mark could not be made until these had ended.
        for each in Referral.objects.filter(UNFINISHED, case__screening=screening):
            referrals.update(
                actor=actor,
                referral=each,
                version=each.version,
                status=ReferralStatus.CANCELLED,
                note="Its form was marked as entered in error after the backup was made.",
            )
        paper.mark_in_error(actor=actor, screening=screening, why=entry.value)
    return needed


def _revoke_link(actor: Actor, link: Link, entry: Entry) -> bool:
    links.revoke(actor=actor, link=link)
    return link.revoked_at is None


def _limit_access(actor: Actor, membership: Membership, entry: Entry) -> bool:
    if entry.value == entries.ENDED:
        if needed := membership.is_active:
            staff.disable(actor=actor, membership=membership)
    elif needed := ROLE_PERMISSIONS[Role(entry.value)] < ROLE_PERMISSIONS[Role(membership.role)]:
        staff.change_role(actor=actor, membership=membership, role=entry.value)
    return needed


def _close_sites(actor: Actor, membership: Membership, entry: Entry) -> bool:
    """They have lost a site, and the ledger does not say which."""
    if needed := membership.role != Role.CLINIC_ADMIN and membership.site_ids != []:
        staff.limit_to_sites(actor=actor, membership=membership, site_ids=[])
    return needed


def _stop_password(actor: Actor, membership: Membership, entry: Entry) -> bool:
    """It, or the second factor, has been replaced, perhaps because someone else has it."""
    if needed := membership.user.has_usable_password():
        passwords.stop(actor=actor, user=membership.user)
    return identities.disconnect(actor=actor, membership=membership) or needed


def _disconnect(actor: Actor, identity: Identity, entry: Entry) -> bool:
    return identities.disconnect(actor=actor, membership=identity.membership)


def _remove_provider(actor: Actor, provider: Provider, entry: Entry) -> bool:
    """It was removed, or its terms changed, and the ledger does not say to what."""
    providers.remove(actor=actor, provider=provider)
    return True


def _withdraw_invitation(actor: Actor, link: StaffLink, entry: Entry) -> bool:
    invitations.withdraw(actor=actor, link=link)
    return True


def _revoke_token(actor: Actor, token: Token, entry: Entry) -> bool:
    credentials.revoke(actor=actor, token=token)
    return token.revoked_at is None


def _stop_endpoint(actor: Actor, endpoint: Endpoint, entry: Entry) -> bool:
    stop = endpoints.remove if entry.value == entries.ENDED else endpoints.distrust
    stop(actor=actor, endpoint=endpoint)
    return True


def _delete_data_set(actor: Actor, dataset: DataSet, entry: Entry) -> bool:
    datasets.delete(actor=actor, dataset=dataset)
    return True


# Each change says whether there was anything to do.
CHANGES: dict[Topic, tuple[type[Model], Callable[[Actor, Any, Entry], bool]]] = {
    Topic.CHILD: (Child, _erase),
    Topic.SCREENING: (Child, _withdraw),
    Topic.TRAINING: (Child, _withdraw),
    Topic.EMAILS: (Child, _stop_emails),
    Topic.TEXTS: (Child, _stop_texts),
    Topic.IN_ERROR: (Screening, _mark_in_error),
    Topic.LINK: (Link, _revoke_link),
    Topic.ACCESS: (Membership, _limit_access),
    Topic.SITES: (Membership, _close_sites),
    Topic.SIGN_IN: (Membership, _stop_password),
    Topic.IDENTITY: (Identity, _disconnect),
    Topic.PROVIDER: (Provider, _remove_provider),
    Topic.INVITATION: (StaffLink, _withdraw_invitation),
    Topic.TOKEN: (Token, _revoke_token),
    Topic.WEBHOOK: (Endpoint, _stop_endpoint),
    Topic.DATA_SET: (DataSet, _delete_data_set),
}
