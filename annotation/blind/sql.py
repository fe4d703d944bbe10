"""Plain SQL for the path that every rating takes, on SQLite and PostgreSQL alike.

That path is some sixteen small statements, and building one through the ORM takes many times as long as running it.
`benchmarks/throughput.py` measures the whole.
"""

import fcntl
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS, connections, models, transaction
from django.db.models.base import ModelState

Row = TypeVar("Row", bound=models.Model)


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. SQLite's writers do not queue, but sleep and try again, so here they queue on a file."""
    connection = connections[DEFAULT_DB_ALIAS]
    queues = connection.vendor == "sqlite" and not connection.in_atomic_block
    turn = os.open(settings.DATA_FOLDER, os.O_RDONLY) if queues else None
    try:
        if turn is not None:
            with suppress(OSError):  # some network drives have no such locks, and SQLite's own is enough
                fcntl.flock(turn, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
    finally:
        if turn is not None:
            os.close(turn)


@lru_cache(maxsize=512)
def _for_sqlite(statement: str) -> str:
    return statement.replace("%s", "?")


def _run(connection: Any, statement: str, values: Sequence[Any]) -> tuple[list[Any], Any]:
    """The rows, and the cursor. Django's own cursor is used where someone is counting queries."""
    values = [connection.ops.adapt_datetimefield_value(each) if type(each) is datetime else each for each in values]
    is_bare = connection.vendor == "sqlite" and connection.connection and not connection.queries_logged
    with connection.wrap_database_errors:
        cursor = connection.connection.cursor() if is_bare else connection.cursor()
        cursor.execute(_for_sqlite(statement) if is_bare else statement, values)
        return cursor.fetchall() if statement.startswith("SELECT") or statement.endswith("RETURNING id") else [], cursor


def execute(statement: str, *values: Any) -> int:
    """Returns how many rows it changed."""
    return int(_run(connections[DEFAULT_DB_ALIAS], statement, values)[1].rowcount)


def locking(*, skip_locked: bool = False) -> str:
    """SQLite locks no rows: a transaction holds the one write lock."""
    if not connections[DEFAULT_DB_ALIAS].features.has_select_for_update:
        return ""
    return " FOR UPDATE OF own SKIP LOCKED" if skip_locked else " FOR UPDATE OF own"


@dataclass(frozen=True)
class _Table:
    model: Any
    names: list[str]
    converters: list[tuple[str, Any, Any]]

    def build(self, values: Sequence[Any], connection: Any) -> Any:
        """What `Model.from_db` gives, as unpickling would make it."""
        row, cells = self.model.__new__(self.model), dict(zip(self.names, values, strict=True))
        for name, convert, column in self.converters:
            cells[name] = convert(cells[name], column, connection)
        row.__dict__.update(cells, _state=ModelState())
        row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
        return row


def _table(model: Any) -> _Table:
    connection = connections[DEFAULT_DB_ALIAS]
    columns = {field.attname: field.get_col(model._meta.db_table) for field in model._meta.concrete_fields}
    converters = [
        (name, convert, column)
        for name, column in columns.items()
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    return _Table(model, list(columns), converters)


@cache
def _query(model: Any, related: str) -> tuple[str, _Table, _Table | None]:
    own, other = _table(model), _table(model._meta.get_field(related).related_model) if related else None
    names = [f'own."{name}"' for name in own.names] + [f'other."{name}"' for name in (other.names if other else ())]
    join = f"JOIN {other.model._meta.db_table} other ON other.id = own.{related}_id" if other else ""
    return f"SELECT {', '.join(names)} FROM {model._meta.db_table} own {join} WHERE ", own, other


def select(model: type[Row], condition: str, *values: Any, related: str = "") -> list[Row]:
    """In `condition`, the model's table is called `own`. `related` names a foreign key whose row comes too."""
    (start, own, other), connection, found = _query(model, related), connections[DEFAULT_DB_ALIAS], []
    for cells in _run(connection, start + condition, values)[0]:
        found.append(row := own.build(cells[: len(own.names)], connection))
        if other:
            row._state.fields_cache[related] = other.build(cells[len(own.names) :], connection)
    return found


def first(model: type[Row], condition: str, *values: Any, related: str = "") -> Row | None:
    return next(iter(select(model, condition, *values, related=related)), None)


def get(model: type[Row], pk: int, *, related: str = "") -> Row:
    return select(model, "own.id = %s", pk, related=related)[0]


def _stored(row: models.Model, fields: Sequence[Any], connection: Any) -> list[Any]:
    values = (getattr(row, field.attname) for field in fields)
    return [
        field.get_db_prep_save(value, connection) if isinstance(field, models.JSONField) else value
        for field, value in zip(fields, values, strict=True)
    ]


def insert(row: Row) -> Row:
    connection, fields = connections[DEFAULT_DB_ALIAS], row._meta.concrete_fields[1:]
    names = ", ".join([f'"{field.column}"' for field in fields])
    statement = f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    found, cursor = _run(
        connection, statement + " RETURNING id" * (connection.vendor != "sqlite"), _stored(row, fields, connection)
    )
    row.pk, row._state.adding, row._state.db = found[0][0] if found else cursor.lastrowid, False, DEFAULT_DB_ALIAS
    return row


def update(row: models.Model, *names: str) -> None:
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    changes = ", ".join([f'"{field.column}" = %s' for field in fields])
    values = _stored(row, fields, connections[DEFAULT_DB_ALIAS])
    execute(f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s", *values, row.pk)
