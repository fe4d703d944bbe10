"""Tables of numbers about items, wide (a column for each measure) or long (a name and a value in each row)."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from eliteplm.errors import unknown
from eliteplm.names import is_reserved
from eliteplm.readers.rows import Row, Rows, normalise
from eliteplm.tasks import TURING, TURING_VALUES
from eliteplm.wording import listing

_MISSING = ("", "na", "n/a", "nan", "null", "none", "#n/a")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?", re.ASCII)
_NO_MEASURE = re.compile(
    r"\b(id|pid|ts|time|timestamp|date|duration|seconds|ms|at|started)$|^(age|index|order|comment|unnamed.*)$"
)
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


Cells = Callable[[Row], Iterable[tuple[str, str]]]
"""For a row, each measure that it holds, with its column."""


def find_measures(
    table: Rows,
    *,
    long: tuple[str, str] | None,
    mapped: Mapping[str, str],
    wanted: Sequence[str],
    used: Collection[str],
) -> Cells:
    """`long` gives the columns of the name and the value.

    A wide table has the `mapped` and `wanted` measures, or with none of those, every column of numbers that is not
    `used` and does not look like an id or a time.
    """
    if not long:
        chosen = {_key(name): table.require(mapped.get(name, name)) for name in (*wanted, *mapped)}
        columns = _columns(table, chosen, used, explicit=bool(wanted))
        table.file.measures = list(columns.values())
        return lambda row: columns.items()
    names = {normalise(name): name for name in dict.fromkeys(_key(row.name(long[0])) for row in table)}
    for name in (*wanted, *mapped.values()):
        if normalise(name) not in names:
            raise table.file.error(str(unknown("value", name, names.values())), f"column {long[0]!r}")
    renamed = {normalise(name): _key(name) for name in wanted if name not in mapped}
    keys = (renamed | {normalise(old): _key(new) for new, old in mapped.items()}) or names
    if not wanted and (skipped := [repr(name) for key, name in names.items() if key not in keys]):
        table.file.note(f"left out the rows of {listing(skipped)}. To take one, name it with NAME=VALUE.")
    return lambda row: [(key, long[1])] if (key := keys.get(normalise(row.name(long[0])))) else []


def _columns(table: Rows, chosen: dict[str, str], used: Collection[str], *, explicit: bool) -> dict[str, str]:
    """One number makes a column a measure, so that a slip in it is refused rather than the column dropped."""

    def is_measure(header: str) -> bool:
        if is_reserved(header) or _NO_MEASURE.search(
            re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower().replace("_", " ")
        ):
            return False
        cells = (row for row in table if isinstance(row.cells.get(header), str))
        return _key(header) == TURING or any(_NUMBER.fullmatch(_cell(row, header)) for row in cells)

    free = [header for header in table.headers if header and header not in used]
    columns = chosen or {_key(header): table.require(header) for header in free if is_measure(header)}
    if not explicit and (skipped := [repr(header) for header in free if header not in columns.values()]):
        table.file.note(f"left out {listing(skipped)}. To take one, name it with NAME=HEADER.")
    return columns
