"""Run a statement through Django's cursor, on SQLite and PostgreSQL alike, and read models from its rows."""

import json
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import Any, Generic, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections, models

AnyModel = TypeVar("AnyModel", bound=models.Model)

_MOMENT: "models.DateTimeField[Any, Any]" = models.DateTimeField()


def fetch(statement: str, *values: Any) -> list[Any]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)
        return list(cursor.fetchall())


def change(statement: str, *values: Any) -> int:
    """Returns how many rows it changed."""
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)
        return int(cursor.rowcount)


def insert(statement: str, *values: Any) -> int:
    """Returns the new row's id. SQLite has RETURNING only from 3.35, and Django takes older ones."""
    if connection.vendor != "sqlite":
        return int(fetch(f"{statement} RETURNING id", *values)[0][0])
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(statement, values)
        return int(cursor.lastrowid)


def for_update(table: str, *, skip_locked: bool = False) -> str:
    """SQLite locks no rows: a transaction holds the one write lock."""
    if connection.vendor == "sqlite":
        return ""
    return f"FOR UPDATE OF {table} SKIP LOCKED" if skip_locked else f"FOR UPDATE OF {table}"


def stored_time(moment: datetime | None) -> Any:
    return _MOMENT.get_db_prep_value(moment, connections[DEFAULT_DB_ALIAS], prepared=True)


def read_json(cell: Any) -> Any:
    return json.loads(cell) if isinstance(cell, str) else cell


def _read_time(cell: Any) -> datetime | None:
    moment: datetime | None = _MOMENT.to_python(cell)
    return moment and moment.replace(tzinfo=moment.tzinfo or UTC)


_READERS: dict[str, Callable[[Any], Any]] = {"JSONField": read_json, "DateTimeField": _read_time, "BooleanField": bool}


class Columns(Generic[AnyModel]):
    """All of a model's columns in a statement that calls its table `alias`."""

    def __init__(self, model: type[AnyModel], alias: str) -> None:
        fields = [field for field in model._meta.get_fields() if isinstance(field, models.Field)]
        types = [field.get_internal_type() for field in fields]
        self._model = model
        self._names = [field.attname for field in fields]
        self._readers = [(place, _READERS[name]) for place, name in enumerate(types) if name in _READERS]
        self.count = len(fields)
        self.sql = ", ".join(f'{alias}."{field.column}"' for field in fields)

    def read(self, row: Sequence[Any], start: int = 0) -> AnyModel:
        cells = list(row[start : start + self.count])
        for place, reader in self._readers:
            cells[place] = reader(cells[place])
        return self._model.from_db(DEFAULT_DB_ALIAS, self._names, cells)
