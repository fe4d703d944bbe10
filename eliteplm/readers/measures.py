"""Tables of numbers about items, wide (a column for each measure) or long (a name and a value in each row)."""

import math
import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from eliteplm.errors import unknown
from eliteplm.readers.rows import Row, Rows, normalise
from eliteplm.tasks import TURING, TURING_VALUES
from eliteplm.wording import listing

_MISSING = ("", "na", "n/a", "nan", "null", "none", "#n/a")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def _cell(row: Row, column: str) -> str:
    return row.text(column).strip().lower().replace("−", "-")


def read_value(row: Row, column: str, measure: str) -> float | None:
    """A cell's number, or None for a missing answer. The Turing question gives 1 for human and 0 for machine."""
    if (text := _cell(row, column)) in _MISSING:
        return None
    if measure == TURING:
        if text not in TURING_VALUES:
            raise row.error(f"{row.text(column)[:40]!r} is neither 'human' nor 'machine'.", column)
        return TURING_VALUES[text]
    if _AMBIGUOUS.fullmatch(text):
        raise row.error(
            f"the comma in {text!r} could mark decimals or thousands. Write it with a point, or without.", column
        )
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))) or abs(value) > 1e15:
        raise row.error(f"{row.text(column)[:40]!r} is not a number.", column)
    return value


def _key(name: str) -> str:
    return TURING if normalise(name) == TURING else name.strip()


def read_measures(
    table: Rows,
    *,
    long: tuple[str, str] | None,
    mapped: Mapping[str, str],
    wanted: Sequence[str],
    ignore: Collection[str],
) -> Iterator[tuple[Row, str, str, float]]:
    """Each number with its row, column and measure.

    `long` gives the columns of the name and the value. A wide table yields the `mapped` and `wanted` measures, or
    with none of those, every column of numbers whose header is not in `ignore`.
    """
    if long:
        names = {normalise(name): name for name in dict.fromkeys(_key(row.name(long[0])) for row in table.rows)}
        for name in (*wanted, *mapped.values()):
            if normalise(name) not in names:
                raise table.file.error(str(unknown("value", name, names.values())), f"column {long[0]!r}")
        renamed = {normalise(name): _key(name) for name in wanted if name not in mapped}
        keys = (renamed | {normalise(old): _key(new) for new, old in mapped.items()}) or names
        cells = ((row, long[1], keys.get(normalise(row.name(long[0])))) for row in table.rows)
    else:
        chosen = {_key(name): table.require(mapped.get(name, name)) for name in (*wanted, *mapped)}
        columns = chosen or _columns_of_numbers(table, {normalise(header) for header in ignore})
        cells = ((row, column, key) for row in table.rows for key, column in columns.items())
    for row, column, key in cells:
        if key is not None and (value := read_value(row, column, key)) is not None:
            yield row, column, key, value


def _columns_of_numbers(table: Rows, ignore: Collection[str]) -> dict[str, str]:
    """One number makes a column a measure, so that a slip in it is refused rather than the column dropped."""

    def has_a_number(header: str) -> bool:
        return any(
            isinstance(row.cells.get(header), str) and _NUMBER.fullmatch(_cell(row, header)) for row in table.rows
        )

    free = [table.require(header) for header in table.headers if header and normalise(header) not in ignore]
    columns = {_key(header): header for header in free if _key(header) == TURING or has_a_number(header)}
    if skipped := [repr(header) for header in free if header not in columns.values()]:
        table.file.note(f"left out {listing(skipped)}: no numbers there.")
    return columns
