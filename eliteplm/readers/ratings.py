"""Ratings that were collected elsewhere."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from eliteplm.errors import unknown
from eliteplm.names import GOLD, MAX_LENGTH, check_name, is_reserved
from eliteplm.readers.files import InputFile
from eliteplm.readers.formats import read_table
from eliteplm.readers.measures import Cells, find_measures, read_value
from eliteplm.readers.rows import Ledger, Row, Rows, normalise
from eliteplm.readers.scales import Ends, settle_scales
from eliteplm.tasks import MOST_CHOICES, TURING, Question
from eliteplm.wording import count, listing

_FIELDS = {
    "item": ("item", "item_id", "example", "example_id", "id"),
    "system": ("system", "system_id", "model"),
    "rater": ("rater", "rater_id", "annotator", "annotator_id", "worker", "worker_id", "judge"),
    "criterion": ("criterion",),
    "value": ("value", "score", "rating"),
    **{
        name: (name,)
        for name in ("status", "submitted_at", "seconds", "same_text_as", "simulated", "opponent", "position")
    },
}
_COUNTED = ("", "counted", "approved", "accepted", "submitted", "completed", "done", "ok", "awaitingreview")
_UNCOUNTED = {
    "late": "late",
    "displaced": "displaced",
    **dict.fromkeys(
        ("excluded", "rejected", "returned", "timedout", "expired", "skipped", "spam", "failed"), "excluded"
    ),
}
_BY_RULE = {"empty": "empty", "failed": "failed", "byrule": ""}
"""The statuses of a row that has no rater, because it was scored by rule, and why its text is absent."""


@dataclass(frozen=True)
class RatingRecord:
    """One row. Without a rater it is a score by rule, and `status` says why the text is absent, if it is."""

    item: str
    system: str
    rater: str
    place: str
    answers: dict[str, float] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)
    status: str = "counted"
    submitted_at: datetime | None = None
    seconds: float | None = None
    same_text_as: str = ""
    opponent: str = ""
    position: int | None = None


@dataclass(frozen=True)
class RatingsFile:
    """A file that has been checked whole. `read` streams its rows again."""

    file: InputFile
    read: Callable[[], Iterator[RatingRecord]]
    questions: list[Question]
    protocol: str
    systems: list[str]
    raters: list[str]
    rows: int
    ratings: int
    copies: dict[tuple[str, str], str]
    """For an item and system, the system that wrote the same text."""
    simulated: bool


def read_ratings(
    file: InputFile,
    *,
    columns: Mapping[str, str] | None = None,
    criteria: Sequence[str] = (),
    scales: Mapping[str, Ends] | None = None,
    known_scales: Mapping[str, Ends] | None = None,
    gold: str = "",
) -> RatingsFile:
    """Read a wide or a long table. A name in `columns` that is no field names a criterion.

    `known_scales` serve where `scales` are silent. `gold` is the file's name for the people's texts.
    """
    columns = columns or {}
    table = read_table(file, _FIELDS, [*columns.values(), *criteria])
    found = table.columns(
        _FIELDS, {name: columns[name] for name in columns if name in _FIELDS}, ["item", "system", "rater"]
    )
    if "criterion" in found and "value" not in found:
        raise file.error("there is a criterion column, but none for its value. Map one with value=HEADER.", "header")
    long = (found["criterion"], found["value"]) if "criterion" in found else None
    used = [header for name, header in found.items() if long or name != "value"]
    mapped = {name: header for name, header in columns.items() if name not in _FIELDS}
    is_ours = "same_text_as" in found and "simulated" in found
    words = _worded_questions(table, found["rater"], used) if is_ours and not (mapped or criteria) else {}
    found = {name: header for name, header in found.items() if is_ours or name != "position"}
    cells = find_measures(table, long=long, mapped=mapped, wanted=criteria, used=[*used, *words])
    reader = _Reader(table, found, cells, words, gold)

    survey = _Survey(file, found)
    for row, record in reader:
        survey.add(row, record, dict(cells(row)))
    survey.finish(gold)
    paired = any(survey.paired)
    ends = settle_scales(file, survey.extremes, {"": (0, 1)} if paired else scales or {}, known_scales or {})
    kinds = {key: TURING if key == TURING else "preference" if paired else "scale" for key in ends}
    questions = [Question(key, _label(key), "", *ends[key], kind=kinds[key]) for key in ends] + list(words.values())
    if words:
        questions.sort(key=lambda question: table.headers.index(question.key))
    if paired:
        protocol = "paired-turing" if list(ends) == [TURING] else "pairwise"
    else:
        protocol = "side-by-side" if "position" in found else "single"
    return RatingsFile(
        file,
        lambda: (record for _, record in reader),
        questions,
        protocol,
        list(survey.systems),
        list(survey.raters),
        survey.rows,
        survey.ratings,
        survey.copies,
        any(survey.simulated),
    )


def _label(key: str) -> str:
    return key[0].upper() + key[1:].replace("_", " ")


def _worded_questions(table: Rows, rater: str, used: Sequence[str]) -> dict[str, Question]:
    """The choices and comments of our own export. A choice is always answered, in one of a few ways."""
    found = {}
    for header in (header for header in table.headers if header not in (*used, TURING)):
        answers: dict[str, None] = {}
        is_number = True
        for text in (row.text(header) for row in table if row.text(rater)):
            is_number = is_number and bool(re.fullmatch(r"(-?(0|[1-9]\d*)(\.\d+)?(e-\d+)?)?", text))
            answers |= {text: None} if len(answers) <= MOST_CHOICES else {}
        if (
            not is_number
            and "" not in answers
            and 1 < len(answers) <= MOST_CHOICES
            and max(map(len, answers)) <= MAX_LENGTH
        ):
            found[header] = Question(
                header, _label(header), "", 0, len(answers) - 1, kind="choice", options=tuple(answers)
            )
        elif not is_number or list(answers) == [""]:
            found[header] = Question(header, _label(header), "", 0, 1, kind="comment")
    return found


@dataclass(frozen=True)
class _Reader:
    table: Rows
    found: Mapping[str, str]
    cells: Cells
    words: Mapping[str, Question]
    gold: str

    def __iter__(self) -> Iterator[tuple[Row, RatingRecord]]:
        return ((row, record) for row in self.table if (record := self._record(row)))

    def _system(self, row: Row, field: str) -> str:
        name = row.name(self.found[field]) if field == "system" or row.text(self.found.get(field)).strip() else ""
        return GOLD if name.casefold() == GOLD or (self.gold and name == self.gold) else name

    def _record(self, row: Row) -> RatingRecord | None:
        found, status = self.found, normalise(row.text(self.found.get("status")))
        by_rule = status in _BY_RULE and not row.text(found["rater"]).strip()
        values = {} if by_rule else {key: read_value(row, column, key) for key, column in self.cells(row)}
        values |= {
            key: each.options.index(row.text(key)) for key, each in self.words.items() if each.options and not by_rule
        }
        answers = {key: float(value) for key, value in values.items() if value is not None}
        if not (answers or by_rule):
            return None
        # Times are a courtesy: other tools' spellings of them must not keep the ratings out.
        submitted_at = seconds = None
        with suppress(ValueError, OverflowError):
            moment = datetime.fromisoformat(row.text(found.get("submitted_at")))
            submitted_at = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        with suppress(ValueError):
            seconds = number if math.isfinite(number := float(row.text(found.get("seconds")))) else None
        if (position := row.text(found.get("position")).strip()) not in ("", *"123456"):
            raise row.error("a position is a number from 1 to 6.", found["position"])
        return RatingRecord(
            item=row.name(found["item"]),
            system=self._system(row, "system"),
            rater="" if by_rule else row.name(found["rater"]),
            place=row.place,
            answers=answers,
            comments={key: row.text(key) for key, each in self.words.items() if not each.options and row.text(key)},
            status=_BY_RULE[status] if by_rule else _UNCOUNTED.get(status, "counted"),
            submitted_at=submitted_at,
            seconds=seconds,
            same_text_as=self._system(row, "same_text_as"),
            opponent=self._system(row, "opponent"),
            position=int(position) if position else None,
        )


class _Survey:
    """One pass that checks the rows against one another, and gathers what must be known before storing them."""

    def __init__(self, file: InputFile, found: Mapping[str, str]) -> None:
        self._file, self._found, self._seen = file, found, Ledger()
        self._odd: set[str] = set()
        self.extremes: dict[str, list[tuple[float, Row, str]]] = {}
        self.systems: dict[str, None] = {}
        self.raters: dict[str, None] = {}
        self.copies: dict[tuple[str, str], str] = {}
        self.simulated: set[bool] = set()
        self.paired: set[bool] = set()
        self.rows = self.ratings = self._uncounted = 0

    def add(self, row: Row, record: RatingRecord, columns: Mapping[str, str]) -> None:
        self.rows += 1
        self.systems |= dict.fromkeys(filter(None, [record.system, record.opponent]))
        self.simulated.add(row.text(self._found.get("simulated")).strip().lower() in ("yes", "true", "1"))
        self.paired.add(bool(record.opponent))
        if len(self.simulated) > 1:
            raise row.error("the file mixes simulated ratings with real ones.", self._found["simulated"])
        if len(self.paired) > 1 or record.opponent == record.system:
            raise row.error(
                "every row needs an opponent other than its system, or none may have one.", self._found["opponent"]
            )
        if record.same_text_as:
            self.copies[record.item, record.system] = record.same_text_as
        if not record.rater:
            return
        self.raters[record.rater] = None
        if (
            normalise(status := row.text(self._found.get("status"))) not in (*_COUNTED, *_UNCOUNTED)
            and len(self._odd) < 5
        ):
            self._odd.add(repr(status[:30]))
        rating = (record.item, record.system, record.opponent, record.rater)
        if not (first := self._seen.earlier(row.place, *rating)):
            self.ratings, self._uncounted = self.ratings + 1, self._uncounted + (record.status != "counted")
        for key in columns.keys() & record.answers.keys() if "criterion" in self._found else ():
            first = self._seen.earlier(row.place, *rating, key)
        if first:
            raise row.error(f"{record.rater!r} already rated {record.system!r} on item {record.item!r}, in {first}.")
        for key, column in columns.items():
            if (value := record.answers.get(key)) is not None:
                ends = self.extremes.setdefault(key, [(value, row, column)] * 2)
                if not ends[0][0] <= value <= ends[1][0]:
                    ends[value > ends[1][0]] = (value, row, column)

    def finish(self, gold: str) -> None:
        file = self._file
        if not self.ratings:
            raise file.error("it holds no ratings. Name a criterion's column with CRITERION=HEADER.")
        for key in self.extremes:
            if is_reserved(check_name(key, of="criterion")):
                raise file.error(f"{key!r} is reserved, and cannot name a criterion. Rename it with NAME={key}.")
        if gold and GOLD not in self.systems and file.sample is None:
            raise unknown(f"system in {file.name}", gold, self.systems)
        if self._odd:
            file.note(f"ratings with the unknown status {listing(sorted(self._odd))} were counted.")
        if self._uncounted:
            file.note(f"{count(self._uncounted, 'rating')} will be kept but not counted, because of the status column.")
