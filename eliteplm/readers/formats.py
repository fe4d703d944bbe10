"""Decide what kind of file this is."""

import re
from collections.abc import Iterable

from eliteplm.readers.delimited import find_layout, read_delimited
from eliteplm.readers.files import InputFile
from eliteplm.readers.rows import Fields, Row, Rows, normalise
from eliteplm.readers.structured import read_json

_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def read_rows(file: InputFile, fields: Fields, chosen: Iterable[str] = ()) -> Rows | None:
    """The rows of a table, or None for plain text. `chosen` are the headers that the user named."""
    if file.suffix in (".json", ".jsonl", ".ndjson") or _JSON_START.match(file.text):
        table = read_json(file)
    else:
        chosen = list(chosen)
        known = {normalise(header) for headers in (*fields.values(), chosen) for header in headers}
        layout = find_layout(file, known)
        if file.suffix not in (".csv", ".tsv") and not chosen and layout.known_headers < 2:
            return None
        table = read_delimited(file, layout)
    if not table.rows:
        raise file.error("the file has no rows of data.")
    return table


def read_table(file: InputFile, fields: Fields, chosen: Iterable[str] = ()) -> Rows:
    """The rows of a file that cannot be plain text."""
    if (table := read_rows(file, fields, chosen)) is None:
        raise file.error(f"expected a table with the columns {', '.join(list(fields)[:3])} and so on.")
    return table


def read_lines(file: InputFile, *, at_least: int = 0) -> list[str]:
    """One text a line. Blank lines at the end are dropped, as long as `at_least` lines remain."""
    lines = file.lines()
    while len(lines) > at_least and not lines[-1].strip():
        lines.pop()
    return [Row(file, f"line {number}", {"": line}).text("") for number, line in enumerate(lines, 1)]
