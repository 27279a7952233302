"""Rows to lines of JSON and back, in a form that SQLite and PostgreSQL share.

The models are those of the database's own migrations, not of today's code. They have no clinic
scope and no `save` of their own, and they fit a database that has not been upgraded yet.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from itertools import islice
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from screening.clinics.scoping import unscoped
from screening.errors import Refused

Model = type[models.Model]
Migration = tuple[str, str]

BATCH = 200
# These describe the running site. A session in a backup would let its reader sign in, and the
# cache holds pickles, which would let its writer run code. This set is part of the format.
LEFT_OUT = {"sessions.session", "clinics.cacheentry", "clinics.sentform", "jobs.worker"}


def models_at(migrations: Iterable[Migration]) -> dict[str, Model]:
    loader, wanted = MigrationLoader(None), sorted(migrations)
    if unknown := [".".join(key) for key in wanted if key not in loader.graph.nodes]:
        raise Refused(f"This data is from a later release ({unknown[0]}). Upgrade first.")
    every = loader.project_state(wanted).apps.get_models(include_auto_created=True)
    return {
        model._meta.label_lower: model
        for model in every
        if model._meta.managed and not model._meta.proxy and model._meta.label_lower not in LEFT_OUT
    }


def columns(model: Model) -> list[str]:
    return [field.attname for field in model._meta.concrete_fields if not field.generated]


def file_names(model: Model) -> Iterator[str]:
    for field in model._meta.concrete_fields:
        if isinstance(field, models.FileField):
            yield from filter(None, unscoped(model).values_list(field.name, flat=True))


def dump(model: Model) -> Iterator[bytes]:
    for row in unscoped(model).order_by("pk").values_list(*columns(model)).iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(model: Model, names: list[str], lines: Iterator[bytes]) -> None:
    by_name = {field.attname: field for field in model._meta.concrete_fields}
    fields = [by_name[name] for name in names]
    for field in fields:
        if isinstance(field, models.DateField | models.TimeField):
            field.auto_now = field.auto_now_add = False
    while batch := list(islice(lines, BATCH)):
        unscoped(model).bulk_create(
            model(**dict(zip(names, map(_from_json, fields, json.loads(line)), strict=True)))
            for line in batch
        )


def last_id(model: Model) -> int | None:
    if not (auto := model._meta.auto_field):
        return None
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
            cursor.execute(sql, [connection.ops.quote_name(table), auto.column])
        return cursor.fetchone()[0]


def continue_ids(model: Model, last: int | None) -> None:
    """An erased row's id is never given out again, as jobs and the audit trail may name it."""
    if not (last and (auto := model._meta.auto_field)):
        return
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last])
        else:
            sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            cursor.execute(sql, [connection.ops.quote_name(table), auto.column, last])


def _as_text(value: object) -> str:
    """Unlike Django's own encoder, this keeps microseconds."""
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return DjangoJSONEncoder().default(value)
    if isinstance(value, bytes | memoryview):
        return b64encode(value).decode()
    return str(value)


def _from_json(field: models.Field, value: Any) -> Any:
    if value is not None:
        return field.to_python(value)
    is_json_null = isinstance(field, models.JSONField) and not field.null
    return models.Value(None, models.JSONField()) if is_json_null else None
