"""CSV and its relatives."""

import csv
import io
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from eliteplm.errors import InputError
from eliteplm.readers.files import InputFile
from eliteplm.readers.rows import Row, Rows, normalise
from eliteplm.spreadsheet import unguard
from eliteplm.wording import count

csv.field_size_limit(min(sys.maxsize, 2**31 - 1))

_HEADER_WITHIN = 20


@dataclass(frozen=True)
class Layout:
    separator: str
    header_row: int
    known_headers: int
    width: int
    padded: bool


def find_layout(file: InputFile, known: Collection[str]) -> Layout:
    """The separator and the row that give the most known headers.

    `csv.Sniffer` goes by how often characters occur, which running text misleads.
    """
    start = file.text[:200_000]
    layouts = []
    for separator in ",\t;|":
        with suppress(csv.Error):
            records = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
            for number, cells in enumerate(islice(records, _HEADER_WITHIN)):
                hits = len({normalise(cell).strip('"') for cell in cells}.intersection(known))
                padded = len(cells) > 1 and all(cell.startswith(" ") for cell in cells[1:])
                if any(cells):
                    layouts.append(Layout(separator, number, hits, len(cells), padded))
    if not layouts:
        raise file.error("the file is empty.")
    return max(layouts, key=lambda layout: (layout.known_headers, -layout.header_row, layout.width))


def read_delimited(file: InputFile, layout: Layout) -> Rows:
    try:
        return _read(file, layout, quoted=True)
    except InputError as error:
        # Tab-separated files often use no quoting, and a text may then start with a quotation mark.
        if layout.separator == "\t" and '""' not in file.text:
            with suppress(InputError):
                return _read(file, layout, quoted=False)
        raise error


def _read(file: InputFile, layout: Layout, *, quoted: bool) -> Rows:
    records = islice(_records(file, layout, quoted=quoted), layout.header_row, None)
    headers = [unguard(cell).strip() for cell in next(records)[1]]
    named = len(headers) - next(i for i, header in enumerate([*reversed(headers), "end"]) if header)
    rows: list[Row] = []
    for line, cells in records:
        if not any(cell.strip() for cell in cells):
            continue
        place = f"row {len(rows) + 1} (line {line})"
        if len(cells) < named or any(cell.strip() for cell in cells[len(headers) :]):
            cause = f"{count(len(cells), 'cell')}, but the header has {len(headers)}."
            raise file.error(f"{cause} A text that holds the separator needs quotation marks.", place)
        if [cell.strip() for cell in cells] == headers:
            raise file.error("this repeats the header. Remove it.", place)
        rows.append(Row(file, place, dict(zip(headers, map(unguard, cells), strict=False))))
    if layout.header_row:
        file.note(f"skipped {count(layout.header_row, 'row')} above the header.")
    return Rows(file, headers, rows)


def _records(file: InputFile, layout: Layout, *, quoted: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        io.StringIO(file.text, newline=""),
        delimiter=layout.separator,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=layout.padded,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quoted text is not closed, or holds a quotation mark that is not doubled."
        raise file.error(cause, f"line {line}") from error
