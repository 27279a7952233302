"""Queries that are turned into SQL once, for the few that run with every answer.

The ORM takes several times as long to write such a query as the database takes to answer it.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django_scopes import get_scope

Row = TypeVar("Row", bound=Model)
MOST_SCOPES = 256


class Compiled(Generic[Row]):
    """Call it with a number or a text for each argument of `query`, to get a list of rows.

    Each scope has its own SQL, so a scoped manager holds as it does anywhere. Nothing else that
    `query` reads may change. `related` is as for `select_related`, with every step of a path
    named in turn, and no key that may be null.
    """

    def __init__(self, query: Callable[..., QuerySet[Row]], related: Iterable[str] = ()) -> None:
        self.query, self.paths = query, ["", *related]
        self.plan = lru_cache(MOST_SCOPES)(self._compile)

    def __call__(self, *arguments: int | str) -> list[Row]:
        database: Any = connections[DEFAULT_DB_ALIAS]
        # Compiling refuses a lock outside a transaction.
        setting = database.vendor, database.in_atomic_block, frozenset(get_scope().items())
        plan = self.plan(len(arguments), setting)
        values = [arguments[p.place] if isinstance(p, _Argument) else p for p in plan.parameters]
        with database.cursor() as cursor:
            # Django's cursor writes the values into the SQL, which is then planned each time. But
            # Django cannot log the queries of any other.
            if database.vendor == "postgresql" and not database.queries_logged:
                cursor.cursor = database.Database.Cursor(cursor.connection)
            cursor.execute(plan.sql, values)
            return [plan.read(list(row), database) for row in cursor.fetchall()]

    def _compile(self, arguments: int, setting: object) -> "_Plan":
        rows = self.query(*map(_Argument, range(arguments)))
        models: dict[str, Any] = {"": rows.model}
        for path in self.paths[1:]:
            owner, _, name = path.rpartition("__")
            models[path] = models[owner]._meta.get_field(name).related_model
        fields = {
            f"{path}__{field.name}".removeprefix("__"): field
            for path, model in models.items()
            for field in model._meta.concrete_fields
        }
        sql, parameters = rows.values_list(*fields).query.sql_with_params()
        database = connections[DEFAULT_DB_ALIAS]
        converters = [
            (place, convert, column)
            for place, column in enumerate(field.cached_col for field in fields.values())
            for convert in database.ops.get_db_converters(column)
            + column.get_db_converters(database)
        ]
        return _Plan(sql, parameters, converters, models)

    def first(self, *arguments: int | str) -> Row | None:
        return next(iter(self(*arguments)), None)


class _Argument(Expression):
    """Stands in the SQL's parameters until there is a value."""

    def __init__(self, place: int) -> None:
        super().__init__(output_field=Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> Any:
        return "%s", [self]


@dataclass(frozen=True)
class _Plan:
    sql: str
    parameters: tuple[Any, ...]
    converters: list[tuple[int, Callable[..., Any], Any]]
    models: dict[str, type[Model]]  # by their paths, in the order of their columns

    def read(self, values: list[Any], database: Any) -> Any:
        for place, convert, column in self.converters:
            values[place] = convert(values[place], column, database)
        found = {}
        for path, model in self.models.items():
            names = [field.attname for field in model._meta.concrete_fields]
            found[path] = model.from_db(database.alias, names, values[: len(names)])
            del values[: len(names)]
            if path:
                owner, _, name = path.rpartition("__")
                setattr(found[owner], name, found[path])
        return found[""]
