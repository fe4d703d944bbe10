"""Plain SQL for the path that every rating takes, on SQLite and PostgreSQL alike.

That path is some twenty small statements. Building each through the ORM takes ten times as long as running it, which
would hold the server to a third of its throughput (`benchmarks/throughput.py`).
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import cache
from typing import Any, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections, models

Row = TypeVar("Row", bound=models.Model)


def _run(statement: str, values: Sequence[Any], result: Callable[[Any], Any]) -> Any:
    connection = connections[DEFAULT_DB_ALIAS]
    adapt = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.execute(statement, [adapt(value) if isinstance(value, datetime) else value for value in values])
        return result(cursor)


def execute(statement: str, *values: Any) -> int:
    """Returns how many rows it changed."""
    return int(_run(statement, values, lambda cursor: cursor.rowcount))


def locking(*, skip_locked: bool = False) -> str:
    """SQLite locks no rows: a transaction holds the one write lock."""
    if not connections[DEFAULT_DB_ALIAS].features.has_select_for_update:
        return ""
    return " FOR UPDATE SKIP LOCKED" if skip_locked else " FOR UPDATE"


@cache
def _reader(model: type[models.Model]) -> tuple[str, list[tuple[int, Any, Any]]]:
    """The start of a query for whole rows, and what turns each column into its Python value."""
    connection, table = connections[DEFAULT_DB_ALIAS], model._meta.db_table
    columns = [field.get_col(table) for field in model._meta.concrete_fields]
    converters = [
        (place, convert, column)
        for place, column in enumerate(columns)
        for convert in connection.ops.get_db_converters(column) + column.get_db_converters(connection)
    ]
    names = ", ".join(f'own."{field.column}"' for field in model._meta.concrete_fields)
    return f"SELECT {names} FROM {table} own WHERE ", converters


def select(model: type[Row], condition: str, *values: Any) -> list[Row]:
    """In `condition`, the model's table is called `own`."""
    (start, converters), connection = _reader(model), connections[DEFAULT_DB_ALIAS]
    found = []
    for row in map(list, _run(start + condition, values, lambda cursor: cursor.fetchall())):
        for place, convert, column in converters:
            row[place] = convert(row[place], column, connection)
        found.append(model.from_db(DEFAULT_DB_ALIAS, (), row))
    return found


def first(model: type[Row], condition: str, *values: Any) -> Row | None:
    return next(iter(select(model, condition, *values)), None)


def get(model: type[Row], pk: int) -> Row:
    return select(model, "id = %s", pk)[0]


def _stored(row: models.Model, fields: Sequence[Any]) -> list[Any]:
    connection = connections[DEFAULT_DB_ALIAS]
    return [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]


def insert(row: Row) -> Row:
    fields = [field for field in row._meta.concrete_fields if not field.primary_key]
    names = ", ".join(f'"{field.column}"' for field in fields)
    statement = f"INSERT INTO {row._meta.db_table} ({names}) VALUES ({', '.join(['%s'] * len(fields))})"
    if connections[DEFAULT_DB_ALIAS].features.can_return_columns_from_insert:
        [(row.pk,)] = _run(f"{statement} RETURNING id", _stored(row, fields), lambda cursor: cursor.fetchall())
    else:
        row.pk = _run(statement, _stored(row, fields), lambda cursor: cursor.lastrowid)
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return row


def update(row: models.Model, *names: str) -> None:
    fields: list[Any] = [row._meta.get_field(name) for name in names]
    changes = ", ".join(f'"{field.column}" = %s' for field in fields)
    execute(f"UPDATE {row._meta.db_table} SET {changes} WHERE id = %s", *_stored(row, fields), row.pk)
