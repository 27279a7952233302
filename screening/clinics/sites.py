"""A clinic's sites: adding, changing and removing one, and finding one by its name."""

from typing import Any

from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from screening.basics.text import one_line
from screening.clinics.actors import Actor, Permission, reviewers_at
from screening.clinics.models import Membership, Site, StaffLink
from screening.errors import Refused


def named(name: str) -> Site | None:
    """Among the sites in scope, by today's name or a former one, in any case."""
    wanted = one_line(name).casefold()
    return next((site for site in Site.objects.all() if wanted in _keys(site)), None)


def names(site_ids: list[int] | None) -> str:
    """A member of staff's sites, in words."""
    if site_ids is None:
        return "All sites"
    return ", ".join(map(str, Site.objects.filter(pk__in=site_ids).order_by("name"))) or "No site"


@transaction.atomic
def add(*, actor: Actor, **details: Any) -> Site:
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    site = Site(clinic=actor.clinic, **details)
    _check(site)
    site.save()
    actor.audit("site.added", name=site.name)
    return site


@transaction.atomic
def change(*, actor: Actor, site: Site, **details: Any) -> None:
    """It keeps its old names, by which models, data sets and rosters may know it."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    site.refresh_from_db()
    changed = [name for name, value in details.items() if getattr(site, name) != value]
    known_as = site.names
    for name in changed:
        setattr(site, name, details[name])
    _check(site)
    site.former_names = [name for name in known_as if name != site.name]
    if site.name != known_as[0]:
        site.renamed_at = timezone.now()
    site.save()
    actor.audit("site.changed", name=site.name, changed=changed)


@transaction.atomic
def remove(*, actor: Actor, site: Site) -> None:
    """For one that was added by mistake. Staff who were limited to it stay limited."""
    actor.require(Permission.MANAGE)
    actor.clinic.lock()
    if site == actor.clinic.main_site:
        raise Refused("A clinic’s first site cannot be removed. Rename it instead.")
    holders: list[Membership | StaffLink] = [*Membership.objects.all(), *StaffLink.objects.all()]
    for holder in holders:
        if site.pk in (holder.site_ids or ()):
            holder.site_ids = [pk for pk in holder.site_ids or () if pk != site.pk]
            holder.save(update_fields=["site_ids"])
    try:
        site.delete()
    except ProtectedError:
        raise Refused("A site cannot be removed while it has children or screenings.") from None
    actor.audit("site.removed", name=site.name)


def _keys(site: Site) -> set[str]:
    return {name.casefold() for name in site.names}


def _check(site: Site) -> None:
    site.name = one_line(site.name)
    # A speech model that knows one site by a name must not come to cover another.
    if (other := named(site.name)) and other != site:
        raise Refused(f"“{other}” has that name, or once had it. Choose another.")
    if site.default_owner and site.default_owner not in reviewers_at(site.pk):
        raise Refused("New cases must go to a clinician who sees this site’s children.")
