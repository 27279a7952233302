"""Every query goes through a clinic. Outside any clinic's scope, a query raises.

The scope may also name sites. A query then finds only those sites, their children, and the rows
that cascade from those children. No model has to ask for this, so none can forget to.

The only ways past the scope are here: `unscoped` for one query, and `across_clinics` or
`across_sites` for a block.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

from django.db.models import CASCADE, Exists, ForeignKey, Manager, Model, OuterRef, Q, QuerySet
from django_scopes import ScopedManager, get_scope, scope, scopes_disabled

Row = TypeVar("Row", bound=Model)


def scoped(path_to_clinic: str) -> Manager:
    return ScopedManager(_manager_class=_WithinSites, clinic=path_to_clinic)


def unscoped(model: type[Row]) -> QuerySet[Row]:
    """The rows of every clinic and site. Tie them to a row in scope, or to a secret."""
    return model._base_manager.get_queryset()


def looked_up(model: type[Row], wanted: Q) -> QuerySet[Row]:
    """The few rows in scope that an index of their own finds.

    Given both filters at once, SQLite may take the clinic's index, and read all of its rows.
    """
    return model._default_manager.filter(pk__in=unscoped(model).filter(wanted).values("pk"))


@contextmanager
def across_clinics() -> Iterator[None]:
    """Where `unscoped` cannot serve, as the block calls code whose own queries are scoped."""
    with scopes_disabled():
        yield


@contextmanager
def across_sites() -> Iterator[None]:
    """For what must hold in the whole clinic, whoever acts. Show them nothing that it finds."""
    with scope(sites=None):
        yield


def sites_in_scope() -> Collection[int] | None:
    """None stands for every site, and for the children who have none."""
    current = get_scope()
    return current.get("sites") if current.get("_enabled") else None


def in_scope(model: type[Model]) -> Q:
    """The limit to sites alone, for a query that keeps to its clinic in some other way."""
    sites = sites_in_scope()
    return Q() if sites is None else at_sites(model, sites)


def at_sites(model: type[Model], sites: Collection[int]) -> Q:
    """Rows that are about no child, such as the clinic's wording, belong to every site."""
    route = _route_to_site(model)
    if route is None:
        return Q()
    path, holder = route
    there = Q(**{f"{holder.SITE}__in": sites})  # type: ignore[attr-defined]
    if not path:
        return there
    # Not a join, which would let a lock on this row take the child's too, in the wrong order.
    return Q(Exists(unscoped(holder).filter(there, pk=OuterRef("__".join(path)))))


@cache
def _route_to_site(model: type[Model]) -> tuple[tuple[str, ...], type[Model]] | None:
    """The shortest chain of owners that ends in a model whose `SITE` names its site's field.

    A model whose rows hold for the whole clinic, though each has a child, sets `SITE` to None.
    """
    routes: list[tuple[tuple[str, ...], type[Model]]] = [((), model)]
    for path, reached in routes:
        if hasattr(reached, "SITE"):
            return (path, reached) if reached.SITE else None
        routes += [
            ((*path, key.name), key.related_model)
            for key in reached._meta.get_fields()
            if isinstance(key, ForeignKey) and key.remote_field.on_delete is CASCADE
            if not key.null
        ]
    return None


class _WithinSites(Manager):
    def get_queryset(self) -> Any:
        rows, limit = super().get_queryset(), in_scope(self.model)
        return rows.filter(limit) if limit else rows
