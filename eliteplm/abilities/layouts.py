"""Native files that are not one case a row, turned into rows like those that the hub has for them."""

import csv
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from eliteplm.abilities.cases import MASK
from eliteplm.abilities.spec import TaskSpec
from eliteplm.documents import load_json
from eliteplm.readers import InputFile
from eliteplm.readers.formats import not_empty, read_table
from eliteplm.readers.rows import Row, as_typed
from eliteplm.readers.structured import read_json
from eliteplm.wording import count

_MASKED_SHARE = 0.15
# The templates of Petroni et al. (2019). Google-RE's files do not hold them.
_GOOGLE_RE = {
    "place_of_birth": "[X] was born in [Y] .",
    "date_of_birth": "[X] (born [Y]).",
    "place_of_death": "[X] died in [Y] .",
}


@dataclass(frozen=True)
class Source:
    """A file, or with `rows` a split from the hub. `beside` finds a file that goes with it, by a pattern."""

    spec: TaskSpec
    file: InputFile
    beside: Callable[[str], InputFile]
    rows: Iterable[Row] | None = None

    def table(self) -> Iterable[Row]:
        if self.rows is not None:
            return self.rows
        return read_table(self.file, {name: [name] for name in self.fields}, self.fields)

    @property
    def fields(self) -> list[str]:
        templates = " ".join([self.spec.text, self.spec.pair, self.spec.answer, *self.spec.choices])
        return [name for field in re.findall(r"\{([^{}!]+)", templates) for name in field.split("|")]


@contextmanager
def _nested(row: Row) -> Iterator[Any]:
    try:
        yield row.cells
    except (KeyError, TypeError, IndexError, ValueError, AttributeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a value has the wrong type or length"
        raise row.error(f"this is not the task's layout: {cause}.") from error


def _with(row: Row, **cells: object) -> Row:
    return Row(row.file, row.place, {**row.cells, **cells})


def _expanding(marker: str, expand: Callable[[Any], Iterable[dict[str, Any]]]) -> Callable[[Source], Iterator[Row]]:
    """A row with a list or an object at `marker` holds several cases."""

    def rows(source: Source) -> Iterator[Row]:
        for row in source.table():
            with _nested(row) as cells:
                found = list(expand(cells)) if isinstance(cells.get(marker), list | dict) else [{}]
            yield from (_with(row, **each) for each in found)

    return rows


def _race(cells: Any) -> Iterator[dict[str, Any]]:
    for question, options, answer in zip(cells["questions"], cells["options"], cells["answers"], strict=True):
        yield {"example_id": cells["id"], "question": question, "options": options, "answer": answer}


def race(source: Source) -> Iterator[Row]:
    for row in _expanding("questions", _race)(source):
        level = re.match("middle|high|", row.text("example_id"))
        yield _with(row, level=level[0] if level else "")


def _multirc(cells: Any) -> Iterator[dict[str, Any]]:
    for question in cells["passage"]["questions"]:
        for answer in question["answers"]:
            yield {
                "idx": {"paragraph": cells["idx"], "question": question["idx"], "answer": answer["idx"]},
                "paragraph": cells["passage"]["text"],
                "question": question["question"],
                "answer": answer["text"],
                "label": answer["label"],
            }


def _record(cells: Any) -> Iterator[dict[str, Any]]:
    text = cells["passage"]["text"]
    entities = sorted({text[int(each["start"]) : int(each["end"]) + 1] for each in cells["passage"]["entities"]})
    for query in cells["qas"]:
        yield {
            "idx": {"passage": cells["idx"], "query": query["idx"]},
            "passage": text,
            "query": query["query"],
            "entities": entities,
            "answers": sorted({answer["text"] for answer in query["answers"]}),
        }


def record(source: Source) -> Iterator[Row]:
    for row in _expanding("qas", _record)(source):
        yield _with(row, query=row.text("query").replace("@placeholder", MASK))


def squad(source: Source) -> Iterator[Row]:
    """Passages are numbered within their file, so that translations of one have the same number."""
    passages: dict[str, str] = {}
    for row in _questions(source):
        yield _with(row, passage=passages.setdefault(row.text("context"), str(len(passages))))


def _questions(source: Source) -> Iterator[Row]:
    if source.rows is not None or source.file.starts_with(b"PAR1") or '"paragraphs"' not in source.file.head:
        yield from source.table()
        return
    rows = []
    with _nested(Row(source.file, "", {"file": as_typed(load_json(source.file))})) as cells:
        for paragraph in (each for article in cells["file"]["data"] for each in article["paragraphs"]):
            for each in paragraph["qas"]:
                answers = {key: [answer[key] for answer in each["answers"]] for key in ("text", "answer_start")}
                found = each | {"context": paragraph["context"], "answers": answers}
                rows.append(Row(source.file, f"question {each['id']}", found))
    yield from rows


def tsv(source: Source) -> Iterator[Row]:
    """Tab-separated without any quoting, as GLUE is. A copy in another format is read as a table."""
    file, headers = source.file, source.spec.columns
    is_tabbed = source.rows is None and file.suffix in (".tsv", ".txt") and "\t" in file.head
    # Where a spreadsheet has quoted the header, or put a title above it, it is no longer the native file.
    first = file.head.partition("\n")[0].split("\t") if is_tabbed else []
    is_native = headers or {each.strip() for each in first} & set(source.fields)
    if not (is_tabbed and is_native):
        yield from source.table()
        return
    for number, line in enumerate(file.each_line(), 1):
        cells = line.split("\t")
        if not line.strip() or cells == headers:
            continue
        if not headers:
            headers = [cell.strip() for cell in cells]
        elif len(cells) != len(headers):
            raise file.error(f"{count(len(cells), 'cell')}, but there are {len(headers)} columns.", f"line {number}")
        else:
            yield Row(file, f"line {number}", dict(zip(headers, cells, strict=True)))


def sense_making(source: Source) -> Iterator[Row]:
    """The answers are in a file of their own, without a header."""
    answers: dict[str, str] = {}
    for row in source.table():
        if "label" not in row.cells:
            if not answers:
                name = PurePath(source.file.content.name).name
                key = source.beside(f"{name[: len('subtaskA')]}_{'answers_all' if '_all' in name else 'gold_answers'}*")
                answers = {cells[0]: cells[-1] for cells in csv.reader(key.each_line()) if cells}
            if row.text("id") not in answers:
                raise row.error(f"the file of answers has none for the id {row.text('id')!r}.")
            row = _with(row, label=answers[row.text("id")])
        yield row


def lama(source: Source) -> Iterator[Row]:
    """Relations are asked by their template, and the rest by their own sentence."""
    templates: dict[str, str] = {}
    seen = set()
    for row in source.table():
        relation = row.text("predicate_id") or row.text("pred").rpartition("/")[2]
        template = row.text("template") or _GOOGLE_RE.get(relation)
        if not template and "predicate_id" in row.cells:
            templates = templates or {
                each.text("relation"): each.text("template")
                for each in not_empty(read_json(source.beside("relations.jsonl")))
            }
            if not (template := templates.get(relation)):
                raise row.error(f"relations.jsonl has no template for {relation!r}.")
        own = " ".join(row.texts("masked_sentences") or row.texts("masked_sentence"))
        sentence = template.replace("[Y]", MASK).replace("[X]", row.text("sub_label")) if template else own
        with _nested(row) as cells:
            # The hub has them as the text of a list.
            votes = re.findall(r"""['"]judgment['"]: ['"](\w+)""", str(cells.get("judgments", "")))
        fact = (row.text("uuid") or row.text("id") or row.place, sentence)
        if 2 * votes.count("yes") < len(votes):
            source.file.note("facts that most of their judges rejected are left out, as in LAMA.")
        elif sentence.count(MASK) > 1:
            source.file.note("sentences with more than one blank are left out.")
        elif fact not in seen:  # the hub has a row for each piece of evidence
            seen.add(fact)
            yield _with(row, id=fact[0], sentence=sentence, relation=relation)


def wikipedia(source: Source) -> Iterator[Row]:
    """15% of the words of each sentence, one at a time. The draw depends on the text alone."""
    is_plain = source.rows is None and source.file.suffix not in (".parquet", ".jsonl", ".json", ".csv")
    lines = (Row(source.file, f"line {n}", {"text": line}) for n, line in enumerate(source.file.each_line(), 1))
    for number, row in enumerate(lines if is_plain else source.table(), 1):
        text = re.sub(r" @(.)@ ", r"\1", row.text("text")).strip()
        for sentence in re.split(r"(?<= [.!?]) ", "" if text.startswith("=") or MASK in text else text):
            words = sentence.split()
            for place, word in enumerate(words):
                draw = int.from_bytes(hashlib.sha256(f"{place} {sentence}".encode()).digest()[:4]) / 2**32
                if draw < _MASKED_SHARE and word != "<unk>" and len(words) > 1:
                    blanked = " ".join([*words[:place], MASK, *words[place + 1 :]])
                    yield _with(row, paragraph=str(number), sentence=blanked, word=word)


def role(source: Source) -> Iterator[Row]:
    """Each verb suits sentence "a" of its pair, and not "b", in which the roles are reversed."""
    rows = {row.text("item"): row for row in source.table()}
    for item, row in rows.items():
        pair, _, side = item.rpartition("-")
        reverse = rows.get(f"{pair}-b") if side == "a" else None
        yield _with(
            row,
            pair=pair,
            expected=[phrase.split()[0] for phrase in row.text("expected").split("|") if phrase.strip()],
            reversed=f"{reverse.text('context').strip()} {MASK} ." if reverse else "",
            target=row.text("target").split()[:1] if reverse else [],
        )


def neg(source: Source) -> Iterator[Row]:
    """A negated sentence has no one expected word, so it only asks which of the two is preferred."""
    for row in source.table():
        for side, other, name in (("aff", "neg", "affirmative"), ("neg", "aff", "negative")):
            with _nested(row) as cells:
                found = {
                    "context": cells[f"context_{side}"],
                    "choices": [cells[f"target_{side}"], cells[f"target_{other}"]],
                }
            yield _with(row, **found, side=name, expected=found["choices"][:1] if side == "aff" else [])


LAYOUTS: Mapping[str, Callable[[Source], Iterable[Row]]] = {
    "table": Source.table,
    "tsv": tsv,
    "squad": squad,
    "race": race,
    "multirc": _expanding("passage", _multirc),
    "record": record,
    "sense-making": sense_making,
    "lama": lama,
    "wikipedia": wikipedia,
    "role": role,
    "neg": neg,
}
