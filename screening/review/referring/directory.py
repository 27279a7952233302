"""The services to which a clinic refers.

A referral goes to the name in its `provider`. If the directory offers that name for that child and
kind of service, the referral is linked to the entry, which gives its address.
"""

from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from screening.basics.text import one_line
from screening.children.models import Child, Screening
from screening.clinics.actors import Actor, Permission
from screening.clinics.scoping import across_sites, unscoped
from screening.errors import Refused
from screening.review.models import UNFINISHED, DirectoryEntry, Referral
from screening.webhooks import events


def offered(site_id: int | None) -> QuerySet[DirectoryEntry]:
    """For a child of this site, or of none."""
    return _in_use().filter(Q(site=None) | Q(site=site_id))


def usual(entries: list[DirectoryEntry], service: str) -> DirectoryEntry | None:
    """Of those offered: the only one or the default. A site's own come before the clinic's."""
    of_kind = [entry for entry in entries if entry.service == service]
    nearest = [entry for entry in of_kind if entry.site_id] or of_kind
    if len(nearest) == 1:
        return nearest[0]
    return next((entry for entry in nearest if entry.is_default), None)


def address(referral: Referral, name: str | None) -> None:
    """Set whom it goes to, without saving. None asks for the usual entry."""
    entries = offered(referral.case.site_id)
    if name is None:
        entry = usual(list(entries), referral.service)
    elif (name := one_line(name)) == referral.provider and referral.entry_id:
        return
    else:
        entry = _named(entries, referral.service, name)
    referral.entry, referral.provider = entry, entry.name if entry else name or ""


def may_change(actor: Actor, site_id: int | None) -> bool:
    """An address decides where letters go, so staff change only those of their own sites."""
    return actor.site_ids is None or site_id in actor.site_ids


@transaction.atomic
def add(*, actor: Actor, **details: Any) -> DirectoryEntry:
    actor.clinic.lock()
    entry = DirectoryEntry(clinic=actor.clinic, **details)
    _save(actor, entry, "directory.added")
    return entry


@transaction.atomic
def change(*, actor: Actor, entry: DirectoryEntry, **details: Any) -> None:
    """`is_retired` takes it out of the choices. Referrals that went to it keep it."""
    actor.clinic.lock()
    entry.refresh_from_db()
    _require(actor, entry)
    if details.pop("service", entry.service) != entry.service:
        raise Refused("An entry keeps its kind of service. Add another for the other kind.")
    for name, value in details.items():
        setattr(entry, name, value)
    _save(actor, entry, "directory.changed")


def _require(actor: Actor, entry: DirectoryEntry) -> None:
    actor.require(Permission.FOLLOW)
    if not may_change(actor, entry.site_id):
        raise Refused("You can add and change only the entries of your own sites.")


def _save(actor: Actor, entry: DirectoryEntry, action: str) -> None:
    _require(actor, entry)
    entry.name = one_line(entry.name)
    if not entry.name:
        raise Refused("Give the service’s name.")
    if not entry.is_retired and _named(_in_use(), entry.service, entry.name) not in (None, entry):
        raise Refused("The directory already has this name for this kind of service.")
    entry.is_default = entry.is_default and not entry.is_retired
    if entry.is_default:
        rivals = _in_use().filter(service=entry.service, site=entry.site_id, is_default=True)
        rivals.update(is_default=False, updated_at=timezone.now())
    entry.save()
    _link_referrals(actor, entry)
    actor.audit(action, entry=str(entry.public_id))


@across_sites()
def _link_referrals(actor: Actor, entry: DirectoryEntry) -> None:
    """Those under way follow a new name, and those that were given this name gain its address."""
    under_way = Referral.objects.filter(UNFINISHED, service=entry.service)
    wanted = Q(entry=entry) & ~Q(provider=entry.name)
    if not entry.is_retired:
        typed = under_way.filter(entry=None).values_list("provider", flat=True).distinct()
        there = Q(case__site=entry.site_id) if entry.site_id else Q()
        wanted |= there & Q(entry=None, provider__in=[n for n in typed if _same(n, entry.name)])
    _lock(under_way.filter(wanted))
    if events.have_an_audience(actor):
        for each in under_way.filter(wanted).select_related("case__screening__child"):
            events.about(
                actor, each.case.screening, events.REFERRAL_UPDATED, referral=each.public_id
            )
    under_way.filter(wanted).update(
        entry=entry, provider=entry.name, version=F("version") + 1, updated_at=timezone.now()
    )


def _lock(referrals: QuerySet[Referral]) -> None:
    """Or an update that is under way would save the old name over the new."""
    for model, path in ((Child, "case__screening__child"), (Screening, "case__screening")):
        rows = unscoped(model).filter(pk__in=referrals.values(path)).order_by("pk")
        list(rows.select_for_update(no_key=True).values_list("pk"))


def _in_use() -> QuerySet[DirectoryEntry]:
    return DirectoryEntry.objects.filter(is_retired=False).order_by("name")


def _named(entries: QuerySet[DirectoryEntry], service: str, name: str) -> DirectoryEntry | None:
    return next((each for each in entries.filter(service=service) if _same(each.name, name)), None)


def _same(one: str, other: str) -> bool:
    return one.casefold().split() == other.casefold().split()
