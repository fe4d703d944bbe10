"""From a task's files, or its data set on the hub, to its cases."""

import hashlib
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import PurePath

from eliteplm.abilities.cases import MASK, Case
from eliteplm.abilities.finding import Place
from eliteplm.abilities.layouts import LAYOUTS, Source
from eliteplm.abilities.spec import TaskSpec
from eliteplm.abilities.templates import fill, fill_all
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.readers.columnar import read_hub
from eliteplm.readers.rows import Row


def read_cases(spec: TaskSpec, file: InputFile, *, train: bool = False) -> list[Case]:
    """`file` may be a folder or an archive, in which the task's test or training files are found."""
    place = Place(file)
    return read_files(spec, place, place.files(spec.train if train else spec.test))


def read_files(spec: TaskSpec, place: Place, files: Sequence[InputFile]) -> list[Case]:
    return _cases([Source(spec, file, partial(place.beside, file)) for file in files], place.file)


def read_from_hub(spec: TaskSpec, *, train: bool = False) -> list[Case]:
    if spec.hub is None or not (splits := spec.hub.train if train else spec.hub.test):
        raise InputError(f"{spec.name} has no {'training data' if train else 'data set'} on the hub. Give its files.")
    hub, sources = spec.hub, []
    for each in splits:
        config, _, split = each.rpartition("/")
        rows = read_hub(InputFile(hub.path, b""), split=split, config=config or hub.config, revision=hub.revision)
        file = InputFile(config or split, b"")
        sources.append(Source(spec, file, partial(Place(file).beside, file), rows))
    return _cases(sources, InputFile(hub.path, b""))


def _cases(sources: Sequence[Source], whole: InputFile) -> list[Case]:
    def rows() -> Iterator[Row]:
        for source in sources:
            name = PurePath(source.file.name).name.removesuffix(".json").removesuffix(".tsv").removesuffix(".jsonl")
            name = name.removeprefix("dev_").removeprefix("validation_").rpartition(".")[2]
            yield from (Row(row.file, row.place, {**row.cells, "@file": name}) for row in LAYOUTS[spec.layout](source))

    spec = sources[0].spec
    if not (found := list(rows())):
        raise whole.error(f"it holds no case of {spec.name}.")
    by_place = (
        bool(spec.choices) and not spec.keys and spec.layout not in ("role", "neg") and _answers_by_place(spec, found)
    )
    return [_case(spec, row, number, by_place=by_place) for number, row in enumerate(found, 1)]


def _answers_by_place(spec: TaskSpec, rows: Sequence[Row]) -> bool:
    """Whether a file gives the right choice by its place from 0, or by its text. One row may read both ways."""
    places = texts = 0
    differing = None
    for row in rows:
        choices, given = ([each.strip() for each in fill_all(own, row)] for own in (spec.choices, [spec.answer]))
        at = {str(place): choice for place, choice in enumerate(choices)}
        places, texts = places + (set(map(_whole, given)) <= set(at)), texts + (set(given) <= set(choices))
        differing = differing or (row if any(at.get(each) != each for each in given) else None)
    if differing and places == texts == len(rows):
        raise differing.error("the answer could be a choice's text or its place. Give the task `keys`.")
    return places > texts


def _case(spec: TaskSpec, row: Row, number: int, *, by_place: bool) -> Case:
    text, pair, choices = fill(spec.text, row), fill(spec.pair, row), fill_all(spec.choices, row)
    answers, start = [each for each in fill_all([spec.answer], row) if each.strip()], None
    if not (text + pair).strip() and spec.text:
        raise row.error("its text is empty.")
    if not all(map(str.strip, choices)):
        raise row.error("a choice is empty.")
    if not answers and not (spec.unanswerable or spec.layout == "neg"):
        raise row.error("it has no answer. Use a file with labels, such as the validation split.")
    right: list[int] = []
    if spec.kind == "cloze" and (blanks := text.count(MASK)) != 1:
        raise row.error(f"its text must hold {MASK} once, not {blanks} times.")
    if spec.layout in ("role", "neg"):
        right = [0] if choices else []
    elif choices or spec.kind == "choice":
        right = _right_choices(spec, row, choices, answers, by_place=by_place)
        keeps_words = {"p_at_1", "p_at_5", "f1", "exact_match"} & set(spec.metrics)
        answers = (answers if set(answers) & set(choices) else [choices[right[0]]]) if keeps_words else []
    elif spec.kind == "classification":
        answers = [_label(spec, row, answers[0].strip())]
    elif spec.kind == "regression":
        _check_number(spec, row, answers[0])
    elif spec.kind == "span" and answers:
        start = _start(row, text, answers[0])
    cluster = hashlib.sha256(fill(spec.cluster, row).encode()).hexdigest()[:16] if spec.cluster else ""
    return Case(
        _id(spec, row) or str(number), text, pair, answers, choices, right, start, fill(spec.part, row), cluster
    )


def _id(spec: TaskSpec, row: Row) -> str:
    try:
        return fill(spec.id, row)[:200]
    except InputError:  # copies of a data set differ in their ids, and nothing depends on them
        return ""


def _right_choices(spec: TaskSpec, row: Row, choices: list[str], answers: list[str], *, by_place: bool) -> list[int]:
    if len(choices) < 2 and spec.layout != "record":
        raise row.error("it has fewer than two choices.")
    places = list(map(str, range(len(choices))))
    keys = fill_all(spec.keys, row) or (places if by_place else [each.strip() for each in choices])
    given = {each.strip() if each.strip() in keys else _whole(each) for each in answers}
    if not (texts := {choice for key, choice in zip(keys, choices, strict=False) if key in given}):
        raise row.error(f"the answer {answers[0][:40]!r} is none of {', '.join(repr(key[:30]) for key in keys[:10])}.")
    return [place for place, choice in enumerate(choices) if choice in texts]


def _whole(answer: str) -> str:
    """pandas writes a column of whole numbers as 2.0 once it has had a gap."""
    return re.sub(r"^(\d+)\.0+$", r"\1", answer.strip())


def _label(spec: TaskSpec, row: Row, given: str) -> str:
    names = {label.word.casefold(): label.name for label in spec.labels if label.word}
    names |= {str(place): label.name for place, label in enumerate(spec.labels)}
    names |= {value.casefold(): label.name for label in spec.labels for value in (*label.values, label.name)}
    given = given if given.casefold() in names else _whole(given)
    if given.casefold() not in names:
        raise row.error(f"the label {given[:40]!r} is none of {', '.join(label.name for label in spec.labels)}.")
    return names[given.casefold()]


def _check_number(spec: TaskSpec, row: Row, given: str) -> None:
    try:
        value = float(given)
    except ValueError:
        value = math.nan
    if not spec.scale[0] <= value <= spec.scale[1]:
        raise row.error(f"the answer {given[:40]!r} is not a number from {spec.scale[0]} to {spec.scale[1]}.")


def _start(row: Row, passage: str, answer: str) -> int | None:
    """Where the file says, if the answer is there, and else where it first occurs."""
    stated = spans.get("answer_start") if isinstance(spans := row.cells.get("answers"), dict) else None
    first = stated[0] if isinstance(stated, list) and stated else ""
    if isinstance(first, str) and first.isdecimal() and passage.startswith(answer, int(first[:9])):
        return int(first[:9])
    return passage.index(answer) if answer in passage else None
