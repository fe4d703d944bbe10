"""Fill in a design's defaults, and check that its parts fit together."""

import re
from dataclasses import asdict, replace
from typing import Any

import yaml

from eliteplm.budget.allocation import FIND_BEST
from eliteplm.design.schema import PAIRED, Design, RubricEntry
from eliteplm.documents import load_yaml, validate
from eliteplm.errors import InputError, unknown
from eliteplm.names import GOLD
from eliteplm.readers import InputFile
from eliteplm.stats.sequential import contenders
from eliteplm.tasks import COHERENCE, PREFERENCES, TURING, TURING_QUESTION, TURING_VALUES, Question, Task

MOST_SIDE_BY_SIDE = 6
ROUNDS_OR_LOOKS = "“Find the best” has rounds in place of planned looks."
SIDES = {"a": 1.0, "tie": 0.5, "b": 0.0}
"""The answers to a question about two texts, as the first text's value."""
_KINDS = {
    "pairwise": ("preference", "comment"),
    "paired-turing": (TURING, "comment"),
    **dict.fromkeys(("single", "side-by-side"), ("scale", "slider", "choice", TURING, "comment")),
}


def read_design(file: InputFile) -> Design:
    return validate(Design, load_yaml(file), file)


def dump_design(design: Design) -> str:
    """YAML with every top-level key, so that the file shows what can be set."""

    class Dumper(yaml.SafeDumper):
        pass

    Dumper.add_representer(
        str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)
    )
    content = design.model_dump(exclude_none=True) | {
        "rubric": [each.model_dump(exclude_defaults=True) for each in design.rubric]
    }
    return yaml.dump(content, Dumper=Dumper, sort_keys=False, allow_unicode=True, width=110)


def complete(design: Design, task: Task) -> Design:
    """The design with its wording spelt out, so that a later version's defaults cannot change it."""
    systems = [GOLD if system.casefold() == GOLD else system for system in design.systems]
    if twice := next((system for system in systems if systems.count(system) > 1), None):
        raise InputError(f"The system {twice!r} is listed twice.")
    if design.protocol != "single" and len(systems) < 2:
        raise InputError("Comparing texts takes at least two systems.")
    if design.protocol == "side-by-side" and len(systems) > MOST_SIDE_BY_SIDE:
        raise InputError(f"At most {MOST_SIDE_BY_SIDE} systems fit side by side.")
    if design.protocol == "paired-turing" and GOLD not in systems:
        raise InputError("A paired Turing test sets each system against gold, so gold must be among the systems.")

    usual = [question.key for question in task.rubric]
    keys = {"pairwise": usual, "paired-turing": [TURING]}.get(design.protocol, [*usual, TURING])
    rubric = [_entry(each, design.protocol, task) for each in design.rubric or [RubricEntry(key=key) for key in keys]]
    keys = [entry.key for entry in rubric]
    if twice := next((key for key in keys if keys.count(key) > 1), None):
        raise InputError(f"The rubric has the key {twice!r} twice.")
    if all(entry.kind == "comment" for entry in rubric):
        raise InputError("The rubric needs a question other than a comment.")
    design = design.model_copy(
        update={"systems": systems, "rubric": rubric, "instructions": design.instructions or task.instructions}
    )
    if design.damaged_every and damage_question(design) is None:
        raise InputError("For damaged texts, name in damaged_on a question of the rubric on which nonsense scores low.")
    for number in range(len(design.practice)):
        expected_in_practice(design, number)
    _check_spending(design)
    return design.model_copy(update={"criterion": _deciding(design)})


def _check_spending(design: Design) -> None:
    searches = design.allocation == FIND_BEST
    problems = {
        "“Find the best” needs a budget, in ratings.": searches and not design.budget,
        "A budget is for “find the best”. Otherwise the sample sets the size.": design.budget and not searches,
        "“Find the best” shows one text at a time.": searches and design.protocol != "single",
        "“Find the best” takes at least three systems besides Gold.": searches and len(contenders(design.systems)) < 3,
        "“Find the best” shows a source more than once, or people would run out of work between its rounds.": searches
        and design.each_source_once,
        ROUNDS_OR_LOOKS: searches and design.looks,
        "Planned looks take at least two systems.": design.looks and len(design.systems) < 2,
    }
    if problem := next((text for text, holds in problems.items() if holds), None):
        raise InputError(problem)


def _deciding(design: Design) -> str:
    """The question that rounds and looks go by: unless one is named, the last on which higher is better."""
    if not (design.budget or design.looks):
        return ""
    usable = [each.key for each in design.rubric if each.kind not in ("choice", "comment")]
    if not usable:
        raise InputError("Rounds and looks need a question on which higher is better.")
    if design.criterion and design.criterion not in usable:
        raise unknown("criterion that can decide", design.criterion, usable)
    return design.criterion or sorted(usable, key=lambda key: key != TURING)[-1]


def _entry(entry: RubricEntry, protocol: str, task: Task) -> RubricEntry:
    known = next((each for each in (*task.rubric, COHERENCE, TURING_QUESTION) if each.key == entry.key), None)
    if known and protocol in PAIRED:
        known = replace(known, definition=PREFERENCES[known.key], kind=TURING if known.key == TURING else "preference")
    given = entry.model_dump(exclude_defaults=True)
    usual_kind = "choice" if entry.options else "preference" if protocol == "pairwise" else "scale"
    kind = entry.kind or (known.kind if known and not entry.options else usual_kind)
    ends = {"scale": {"low": 1, "high": 5}, "slider": {"low": 0, "high": 100}}.get(kind, {})
    fields: dict[str, Any] = {"label": entry.key.replace("_", " ").capitalize(), **ends}
    if known:
        fields |= asdict(known) | (ends if kind == "slider" else {})
    fields |= given | {"kind": kind, "options": entry.options if kind == "choice" else []}
    if not ends:
        fields |= {"low": None, "high": None, "low_label": "", "high_label": ""}

    if (kind == TURING) != (entry.key == TURING):
        problem = "the Turing question, and only it, has the key turing"
    elif kind not in _KINDS[protocol]:
        problem = f"a {protocol} study takes only these kinds of question: {', '.join(_KINDS[protocol])}"
    elif ends and fields["low"] >= fields["high"]:
        problem = "its high end must be above its low end"
    elif ends and (fields["high"] > 10) != (kind == "slider"):
        problem = "a scale goes up to 10, and a slider beyond"
    elif kind == "choice" and not 2 <= len(set(entry.options)) == len(entry.options):
        problem = "a choice needs two or more different options"
    else:
        return RubricEntry(**fields)
    raise InputError(f"In the rubric, {entry.key}: {problem}.")


def damage_question(design: Design) -> Question | None:
    """The question on which a scrambled text must score low."""
    keys = [design.damaged_on] if design.damaged_on else ["fluency", "overall", "coherence", TURING]
    usable = [each.question for each in design.rubric if each.key in keys and each.kind not in ("choice", "comment")]
    return min(usable, key=lambda each: keys.index(each.key), default=None)


def expected_in_practice(design: Design, number: int) -> dict[str, tuple[float, float]]:
    """For each question, the lowest and highest right value of a practice item's first text."""
    practice, paired = design.practice[number], design.protocol in PAIRED
    if len(practice.texts) != 1 + paired:
        raise InputError(f"Practice item {number + 1} needs {'two texts' if paired else 'one text'}.")
    questions = {entry.key: entry.question for entry in design.rubric if entry.kind != "comment"}
    ranges = {}
    for key, text in practice.expect.items():
        if (question := questions.get(key)) is None:
            raise InputError(f"Practice item {number + 1} expects an answer to {key!r}, which is not in the rubric.")
        if question.kind == "scale":
            ends = re.fullmatch(r"(\d{1,3})(?:\s*[-–]\s*(\d{1,3}))?", text.strip())
            low, high = (float(ends[1]), float(ends[2] or ends[1])) if ends else (1, 0)
            usable, form = (
                question.low <= low <= high <= question.high,
                f"a point or range within {question.low}-{question.high}",
            )
        else:
            names = (
                SIDES
                if paired
                else TURING_VALUES
                if key == TURING
                else {option.lower(): float(place) for place, option in enumerate(question.options)}
            )
            low = high = names.get(text.strip().lower(), -1)
            usable, form = low >= 0 and not (key == TURING and low == SIDES["tie"]), f"one of {', '.join(names)}"
        if not usable:
            raise InputError(f"In practice item {number + 1}, {key} must be {form}, not {text!r}.")
        ranges[key] = (low, high)
    return ranges
