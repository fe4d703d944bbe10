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
from eliteplm.tasks import get_task
from eliteplm.wording import count

_SOURCES = {
    "summarization": ("article", "document", "dialogue", "text", "src", "input"),
    "question-generation": ("context", "passage", "paragraph"),
    "story-generation": ("prompt",),
}
_REFERENCES = {
    "summarization": ("highlights", "summary", "abstract", "headline", "tgt"),
    "question-generation": ("question",),
    "story-generation": ("human", "story"),
}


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
    get_task(task)
    fields = {
        "id": ("id",),
        "source": ("source", *_SOURCES[task]),
        "reference": ("references", "reference", "target", *_REFERENCES[task]),
        "answer": ("answer", "answers"),
    }
    chosen = {"reference" if field == "references" else field: name for field, name in (columns or {}).items()}
    stories = [] if table else [each for each in file.content.members or [file.content] if each.name.endswith(".story")]
    if stories:
        examples = _from_stories(file, stories)
    elif not table and (pair := _paired(file, references)):
        examples = _from_lines(*pair)
    elif (table := table or read_rows(file, fields, chosen.values())) is None:
        examples = _from_lines(file, references)
    elif references is not None:
        raise file.error("a table holds its references in a column. A second file goes with plain text only.")
    else:
        examples = _from_table(table, fields, chosen)
    total = bare = answered = 0
    for example in examples:
        total, bare, answered = total + 1, bare + (not example.references), answered + bool(example.answer)
        yield example
    if not total:
        raise file.error("it holds no example.")
    if bare:
        file.note(
            f"{bare:,} of {count(total, 'example')} without a reference. "
            "People can rate their outputs, but they have no Gold text and no reference-based scores."
        )
    if task == "question-generation" and not answered:
        file.note("there are no answers, so models will be asked for any question about each passage.")


def _paired(file: InputFile, references: InputFile | None) -> tuple[InputFile, InputFile | None] | None:
    """The sources and references, where names such as test.source and test.target say what they are."""
    members = {each.name: each for each in file.content.members}
    for name in members if len(members) == 2 else ():
        if (suffix := PurePath(name).suffix) in _PAIRS and (
            other := name.removesuffix(suffix) + _PAIRS[suffix]
        ) in members:
            return file.member(members[name]), file.member(members[other])
    if file.suffix not in _PAIRS:
        return None
    if references is None and isinstance(path := file.source, Path):
        before, _, after = path.name.rpartition(file.suffix)
        if before and (beside := path.with_name(before + _PAIRS[file.suffix] + after)).is_file():
            file.note(f"took the references from {beside.name}.")
            references = InputFile(str(beside), beside, file.encoding, notes=file.notes)
    return file, references


def _from_stories(file: InputFile, stories: Sequence[Content]) -> Iterator[ExampleRecord]:
    """CNN/Daily Mail's own form: the article, then each highlight after a line "@highlight"."""
    seen, empty = Ledger(), []
    for story in stories:
        own = file.member(story) if file.content.members else file
        with reading(own.name):
            cells = {"id": PurePath(story.name).stem, "text": own.text.replace("\r\n", "\n") if story.size else ""}
        row = Row(own, "", cells)
        article, *highlights = (part.strip() for part in re.split(r"(?m)^@highlight[ \t]*$", row.text("text")))
        if earlier := seen.earlier(story.name, key := row.name("id")):
            raise own.error(f"its name was already used by {earlier}.")
        if article:
            yield ExampleRecord(key, article, ("\n".join(highlights),) if any(highlights) else ())
        else:
            empty.append(story.name)
    if empty:  # the published set has 114 of them
        file.note(f"left out {count(len(empty), 'story', 'stories')} without an article, such as {empty[0]}.")
    if others := len(file.content.members or stories) - len(stories):
        file.note(f"left out {count(others, 'file')} not named .story.")


def _from_lines(file: InputFile, references: InputFile | None) -> Iterator[ExampleRecord]:
    if not (size := count_lines(file)):
        raise file.error("the file is empty.")
    if references and (found := count_lines(references, at_least=size)) != size:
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
    if unused := [header for header in table.headers if header and header not in used]:
        taken = ", ".join(f"{field}={header!r}" for field, header in found.items())
        table.file.note(f"took {taken}, and did not use {', '.join(map(repr, unused[:20]))}.")

    seen, unanswerable = Ledger(), 0
    for number, row in enumerate(table, 1):
        key = row.name(found["id"]) if "id" in found else str(number)
        if "id" in found and (earlier := seen.earlier(row.place, key)):
            raise row.error(f"the id {key!r} was already used in {earlier}.", found["id"])
        if is_blank(source := row.text(found["source"])):
            raise row.error("the source is empty.", found["source"])
        spans = row.cells.get(found.get("answer", ""))
        if isinstance(spans, str) and spans.startswith(
            ("{'text':", "{'answer_start':", '{"text":', '{"answer_start":')
        ):
            raise row.error("a list of answers was saved as text. Use the Parquet or JSON Lines file.", found["answer"])
        if isinstance(spans, dict) and "text" in spans:
            if not (answers := replace(row, cells={found["answer"]: spans["text"]}).texts(found["answer"])):
                unanswerable += 1
                continue
        else:
            answers = [row.text(found.get("answer"))]
        texts = tuple(text for column in reference_columns for text in row.texts(column) if not is_blank(text))
        yield ExampleRecord(key, source, texts, answers[0])
    if unanswerable:
        table.file.note(f"left out {count(unanswerable, 'question')} that the passage does not answer.")
