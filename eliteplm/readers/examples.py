"""Data sets: sources with their references."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path, PurePath

from eliteplm.breaks import is_blank
from eliteplm.readers.files import InputFile
from eliteplm.readers.formats import count_lines, read_lines, read_rows
from eliteplm.readers.rows import Fields, Ledger, Row, Rows, normalise
from eliteplm.readers.unpacking import Content, reading
from eliteplm.tasks import Task, get_task
from eliteplm.wording import count


@dataclass(frozen=True)
class ExampleRecord:
    id: str
    source: str
    references: tuple[str, ...] = ()
    answer: str = ""


_PAIRS = {".source": ".target", ".wp_source": ".wp_target", ".src": ".tgt"}


def read_examples(
    file: InputFile, *, task: str, references: InputFile | None = None, columns: Mapping[str, str] | None = None
) -> list[ExampleRecord]:
    """Read a table, SQuAD JSON, `.story` files, or plain text with its references in a second file."""
    return list(each_example(file, task=task, references=references, columns=columns))


def each_example(
    file: InputFile,
    *,
    task: str,
    references: InputFile | None = None,
    columns: Mapping[str, str] | None = None,
    table: Rows | None = None,
) -> Iterator[ExampleRecord]:
    """The same as a stream, which may raise at any point. `table` stands in for the file's content."""
    found = get_task(task)
    total = 0
    bare = 0
    has_answers = False
    for example in _read(file, found, references, columns or {}, table):
        total += 1
        if not example.references:
            bare += 1
        if example.answer:
            has_answers = True
        yield example
    if not total:
        raise file.error("it holds no example.")
    if bare:
        file.note(
            f"{bare:,} of {count(total, 'example')} without a reference. "
            "People can rate their outputs, but they have no Gold text and no reference-based scores."
        )
    if found.without_answers and not has_answers:
        file.note(found.without_answers.note)


def _read(
    file: InputFile, task: Task, references: InputFile | None, columns: Mapping[str, str], table: Rows | None
) -> Iterator[ExampleRecord]:
    fields = {
        "id": ("id",),
        "source": ("source", *task.source_columns),
        "reference": ("references", "reference", "target", *task.reference_columns),
        "answer": ("answer", "answers"),
    }
    chosen = {"reference" if field == "references" else field: name for field, name in columns.items()}
    if table is None:
        stories = [each for each in file.content.members or [file.content] if each.name.endswith(".story")]
        if stories:
            return _from_stories(file, stories)
        pair = _paired(file, references)
        if pair:
            return _from_lines(*pair)
        table = read_rows(file, fields, chosen.values())
    if table is None:
        return _from_lines(file, references)
    if references is not None:
        raise file.error("a table holds its references in a column. A second file goes with plain text only.")
    return _from_table(table, fields, chosen)


def _paired(file: InputFile, references: InputFile | None) -> tuple[InputFile, InputFile | None] | None:
    """The sources and references, where names such as test.source and test.target say what they are."""
    members = {each.name: each for each in file.content.members}
    if len(members) == 2:
        for name in members:
            suffix = PurePath(name).suffix
            other = name.removesuffix(suffix) + _PAIRS.get(suffix, "")
            if suffix in _PAIRS and other in members:
                return file.member(members[name]), file.member(members[other])
    if file.suffix not in _PAIRS:
        return None
    if references is None and isinstance(file.source, Path):
        before, _, after = file.source.name.rpartition(file.suffix)
        beside = file.source.with_name(before + _PAIRS[file.suffix] + after)
        if before and beside.is_file():
            file.note(f"took the references from {beside.name}.")
            references = InputFile(str(beside), beside, file.encoding, notes=file.notes)
    return file, references


def _from_stories(file: InputFile, stories: Sequence[Content]) -> Iterator[ExampleRecord]:
    """CNN/Daily Mail's own form: the article, then each highlight after a line "@highlight"."""
    seen = Ledger()
    empty = []
    for story in stories:
        own = file.member(story) if file.content.members else file
        with reading(own.name):
            cells = {"id": PurePath(story.name).stem, "text": own.text.replace("\r\n", "\n") if story.size else ""}
        row = Row(own, "", cells)
        article, *highlights = (part.strip() for part in re.split(r"(?m)^@highlight[ \t]*$", row.text("text")))
        key = row.name("id")
        earlier = seen.earlier(story.name, key)
        if earlier:
            raise own.error(f"its name was already used by {earlier}.")
        if article:
            yield ExampleRecord(key, article, ("\n".join(highlights),) if any(highlights) else ())
        else:
            empty.append(story.name)
    if empty:  # the published set has 114 of them
        file.note(f"left out {count(len(empty), 'story', 'stories')} without an article, such as {empty[0]}.")
    others = len(file.content.members or stories) - len(stories)
    if others:
        file.note(f"left out {count(others, 'file')} not named .story.")


def _from_lines(file: InputFile, references: InputFile | None) -> Iterator[ExampleRecord]:
    size = count_lines(file)
    if not size:
        raise file.error("the file is empty.")
    found = count_lines(references, at_least=size) if references else size
    if references and found != size:
        raise file.error(
            f"{count(size, 'source')}, but {references.name} has {count(found, 'reference')}. "
            "The two files must match line for line."
        )
    targets = read_lines(references, size) if references else repeat("", size)
    for number, (source, target) in enumerate(zip(read_lines(file, size), targets, strict=True), 1):
        if is_blank(source):
            raise file.error("the source is empty.", f"line {number}")
        yield ExampleRecord(str(number), source, () if is_blank(target) else (target,))


def _from_table(table: Rows, fields: Fields, chosen: Mapping[str, str]) -> Iterator[ExampleRecord]:
    found = table.columns(fields, chosen, required=["source"])
    reference_columns = [found["reference"]] if "reference" in found else []
    if "reference" not in chosen:
        reference_columns += [
            table.require(name) for name in table.headers if re.fullmatch(r"ref(erence)?\d+", normalise(name))
        ]
    used = {*found.values(), *reference_columns}
    unused = [header for header in table.headers if header and header not in used]
    if unused:
        taken = ", ".join(f"{field}={header!r}" for field, header in found.items())
        table.file.note(f"took {taken}, and did not use {', '.join(map(repr, unused[:20]))}.")

    seen = Ledger()
    unanswerable = 0
    for number, row in enumerate(table, 1):
        key = row.name(found["id"]) if "id" in found else str(number)
        earlier = seen.earlier(row.place, key) if "id" in found else None
        if earlier:
            raise row.error(f"the id {key!r} was already used in {earlier}.", found["id"])
        source = row.text(found["source"])
        if is_blank(source):
            raise row.error("the source is empty.", found["source"])
        spans = row.cells.get(found.get("answer", ""))
        if isinstance(spans, str) and spans.startswith(
            ("{'text':", "{'answer_start':", '{"text":', '{"answer_start":')
        ):
            raise row.error("a list of answers was saved as text. Use the Parquet or JSON Lines file.", found["answer"])
        if isinstance(spans, dict) and "text" in spans:
            answers = replace(row, cells={found["answer"]: spans["text"]}).texts(found["answer"])
            if not answers:
                unanswerable += 1
                continue
        else:
            answers = [row.text(found.get("answer"))]
        texts = tuple(text for column in reference_columns for text in row.texts(column) if not is_blank(text))
        yield ExampleRecord(key, source, texts, answers[0])
    if unanswerable:
        table.file.note(f"left out {count(unanswerable, 'question')} that the passage does not answer.")
