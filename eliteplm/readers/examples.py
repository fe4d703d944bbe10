"""Data sets: sources with their references."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from eliteplm.breaks import is_blank
from eliteplm.readers.files import InputFile
from eliteplm.readers.formats import read_lines, read_rows
from eliteplm.readers.rows import Fields, Row, Rows, normalise
from eliteplm.tasks import get_task
from eliteplm.wording import count

_SOURCES = {
    "summarization": ("article", "document", "text"),
    "question-generation": ("context", "passage"),
    "story-generation": ("prompt",),
}
_REFERENCES = {
    "summarization": ("highlights", "summary"),
    "question-generation": ("question",),
    "story-generation": ("human", "story"),
}


@dataclass(frozen=True)
class ExampleRecord:
    id: str
    source: str
    references: tuple[str, ...] = ()
    answer: str = ""


def read_examples(
    file: InputFile,
    *,
    task: str,
    references: InputFile | None = None,
    columns: Mapping[str, str] | None = None,
) -> list[ExampleRecord]:
    """Read CSV, JSON Lines, SQuAD JSON, or plain text with its references in a second file."""
    get_task(task)
    fields = {
        "id": ("id",),
        "source": ("source", *_SOURCES[task]),
        "reference": ("references", "reference", "target", *_REFERENCES[task]),
        "answer": ("answer",),
    }
    chosen = {"reference" if field == "references" else field: name for field, name in (columns or {}).items()}
    table = read_rows(file, fields, chosen.values())
    if table is None:
        examples = _from_lines(file, references)
    elif references is not None:
        raise file.error("a table holds its references in a column. A second file goes with plain text only.")
    else:
        examples = _from_table(table, fields, chosen)
    if missing := sum(not example.references for example in examples):
        file.note(
            f"{missing:,} of {count(len(examples), 'example')} without a reference. "
            "People can rate their outputs, but they have no Gold text and no reference-based scores."
        )
    if task == "question-generation" and not any(example.answer for example in examples):
        file.note("there are no answers, so models will be asked for any question about each passage.")
    return examples


def _from_lines(file: InputFile, references: InputFile | None) -> list[ExampleRecord]:
    sources = read_lines(file)
    if not sources:
        raise file.error("the file is empty.")
    targets = read_lines(references, at_least=len(sources)) if references else [""] * len(sources)
    if references and len(targets) != len(sources):
        raise file.error(
            f"{count(len(sources), 'source')}, but {references.name} has {count(len(targets), 'reference')}. "
            "The two files must match line for line."
        )
    examples = []
    for number, (source, target) in enumerate(zip(sources, targets, strict=True), 1):
        if is_blank(source):
            raise file.error("the source is empty.", f"line {number}")
        examples.append(ExampleRecord(str(number), source, () if is_blank(target) else (target,)))
    return examples


def _from_table(table: Rows, fields: Fields, chosen: Mapping[str, str]) -> list[ExampleRecord]:
    found = table.columns(fields, chosen, required=["source"])
    reference_columns = [found["reference"]] if "reference" in found else []
    if "reference" not in chosen:
        reference_columns += [name for name in table.headers if re.fullmatch(r"reference\d+", normalise(name))]
    used = {*found.values(), *reference_columns}
    if unused := [header for header in table.headers if header and header not in used]:
        taken = ", ".join(f"{field}={header!r}" for field, header in found.items())
        table.file.note(f"took {taken}, and did not use {', '.join(map(repr, unused[:20]))}.")

    examples = []
    seen: dict[str, Row] = {}
    for number, row in enumerate(table.rows, 1):
        key = row.name(found["id"]) if "id" in found else str(number)
        if seen.setdefault(key, row) is not row:
            raise row.error(f"the id {key!r} was already used in {seen[key].place}.", found["id"])
        if is_blank(source := row.text(found["source"])):
            raise row.error("the source is empty.", found["source"])
        texts = tuple(text for column in reference_columns for text in row.texts(column) if not is_blank(text))
        examples.append(ExampleRecord(key, source, texts, row.text(found.get("answer"))))
    return examples
