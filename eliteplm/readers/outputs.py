"""Texts that systems wrote elsewhere."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from eliteplm.names import GOLD, check_name
from eliteplm.readers.files import InputFile
from eliteplm.readers.formats import read_lines, read_rows
from eliteplm.readers.rows import Row, Rows
from eliteplm.wording import count

_FIELDS = {
    "id": ("id", "item"),
    "system": ("system", "model"),
    "text": ("text", "output", "prediction", "hypothesis"),
}


@dataclass(frozen=True)
class OutputRecord:
    id: str
    system: str
    text: str


def read_outputs(
    file: InputFile,
    *,
    ids: Sequence[str],
    system: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[OutputRecord]:
    """Read outputs for the examples `ids`. A file without ids follows their order.

    `system` names the outputs of a file that holds one system, and picks from a file that holds several.
    """
    system = check_name(system, of="system") if system else None
    table = read_rows(file, _FIELDS, (columns or {}).values())
    if table is not None:
        return _from_table(table, ids, system, columns or {})
    if system is None:
        raise file.error("plain text does not say which system wrote it. Give a system name.")
    texts = read_lines(file, at_least=len(ids))
    _check_count(file, len(texts), ids)
    return [OutputRecord(key, system, text) for key, text in zip(ids, texts, strict=True)]


def _check_count(file: InputFile, found: int, ids: Sequence[str]) -> None:
    if found != len(ids):
        raise file.error(
            f"{count(found, 'output')}, but the data set has {count(len(ids), 'example')}. "
            "Without an id column they must match one for one."
        )


def _from_table(table: Rows, ids: Sequence[str], system: str | None, chosen: Mapping[str, str]) -> list[OutputRecord]:
    found = table.columns(_FIELDS, chosen, required=["text"] if system else ["text", "system"])
    by_system: dict[str, list[Row]] = {}
    for row in table.rows:
        name = row.name(found["system"]) if "system" in found else str(system)
        by_system.setdefault(GOLD if name.casefold() == GOLD else name, []).append(row)
    if system and len(by_system) == 1:
        by_system = {system: table.rows}
    elif system in by_system:
        table.file.note(f"took only the rows of {system!r}.")
        by_system = {system: by_system[system]}
    elif system:
        raise table.file.error(f"it holds {', '.join(map(repr, by_system))}, but no system {system!r}.")

    known, records = set(ids), []
    for name, rows in by_system.items():
        if "id" not in found:
            _check_count(table.file, len(rows), ids)
        seen: dict[str, Row] = {}
        for position, row in enumerate(rows):
            key = row.name(found["id"]) if "id" in found else ids[position]
            if key not in known:
                raise row.error(f"the data set has no example with the id {key!r}.", found["id"])
            if seen.setdefault(key, row) is not row:
                raise row.error(f"{name!r} already has an output for {key!r}, in {seen[key].place}.")
            if found["text"] not in row.cells:
                raise row.error("the text is missing.", found["text"])
            records.append(OutputRecord(key, name, row.text(found["text"])))
    return records
