"""Ratings that were collected elsewhere."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime

from eliteplm.errors import InputError, unknown
from eliteplm.names import GOLD, check_name, is_reserved
from eliteplm.readers.files import InputFile
from eliteplm.readers.formats import read_table
from eliteplm.readers.measures import read_measures
from eliteplm.readers.rows import Row, normalise
from eliteplm.tasks import TURING
from eliteplm.wording import count, listing

_FIELDS = {
    "item": ("item", "item_id", "example", "example_id", "id"),
    "system": ("system", "system_id", "model"),
    "rater": ("rater", "rater_id", "annotator", "annotator_id", "worker", "worker_id", "judge"),
    "criterion": ("criterion",),
    "value": ("value", "score", "rating"),
    **{name: (name,) for name in ("status", "submitted_at", "seconds", "same_text_as", "simulated")},
}
_COUNTED = ("", "counted", "approved", "accepted", "submitted", "completed", "done", "ok", "awaitingreview")
_UNCOUNTED = {
    "late": "late",
    "displaced": "displaced",
    **dict.fromkeys(
        ("excluded", "rejected", "returned", "timedout", "expired", "skipped", "spam", "failed"), "excluded"
    ),
}
ABSENT = ("empty", "failed")
"""The status of a row that has no rater, because its text was scored by rule."""
_USUAL_SCALES = ((0, 1), (1, 5), (1, 7), (0, 5), (1, 10), (0, 10), (0, 100))
_SCALE = re.compile(r"(-?\d{1,9})\s*(?:-|–|\.\.)\s*(-?\d{1,9})")

Ends = tuple[int, int]


@dataclass(frozen=True)
class RatingRecord:
    item: str
    system: str
    rater: str
    place: str
    answers: dict[str, float] = field(default_factory=dict)
    status: str = "counted"
    submitted_at: datetime | None = None
    seconds: float | None = None
    same_text_as: str = ""


@dataclass(frozen=True)
class RatingsFile:
    file: InputFile
    records: list[RatingRecord]
    scales: dict[str, Ends]
    """Each criterion, in the file's order."""
    simulated: bool


def parse_scales(texts: Sequence[str]) -> dict[str, Ends]:
    """From [CRITERION=]LOW-HIGH. The scale for all other criteria has the key ""."""
    scales = {}
    for text in filter(str.strip, texts):
        name, _, ends = text.rpartition("=")
        if not (match := _SCALE.fullmatch(ends.strip())) or int(match[1]) >= int(match[2]):
            raise InputError(f"{text!r} is not a scale. Write it as 1-5, or as overall=1-10.")
        scales[name.strip()] = (int(match[1]), int(match[2]))
    return scales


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

    records: dict[tuple[str, str, str], RatingRecord] = {}
    extremes: dict[str, list[tuple[float, Row, str]]] = {}
    last = None
    for row, column, key, value in read_measures(table, long=long, mapped=mapped, wanted=criteria, used=used):
        if row is not last:
            fresh, last = _record(row, found, gold), row
            record = records.setdefault((fresh.item, fresh.system, fresh.rater), fresh)
        if key in record.answers or record.status != fresh.status:
            raise row.error(
                f"{record.rater!r} already rated {record.system!r} on item {record.item!r}, in {record.place}."
            )
        record.answers[key] = value
        ends = extremes.setdefault(key, [(value, row, column)] * 2)
        if not ends[0][0] <= value <= ends[1][0]:
            ends[value > ends[1][0]] = (value, row, column)
    if not records:
        raise file.error("it holds no ratings. Name a criterion's column with CRITERION=HEADER.")
    for key in extremes:
        if is_reserved(check_name(key, of="criterion")):
            raise file.error(f"{key!r} is reserved, and cannot name a criterion. Rename it with NAME={key}.")
    for row in table.rows if "status" in found else ():
        if not row.text(found["rater"]).strip() and row.text(found["status"]).strip().lower() in ABSENT:
            record = _record(row, found, gold)
            records.setdefault((record.item, record.system, ""), record)
    statuses = {row.text(found.get("status")) for row in table.rows}
    if odd := sorted(each for each in statuses if normalise(each) not in (*_COUNTED, *_UNCOUNTED, *ABSENT)):
        file.note(f"ratings with the unknown status {listing([repr(each[:30]) for each in odd[:5]])} were counted.")
    if gold and all(record.system != GOLD for record in records.values()):
        raise unknown(f"system in {file.name}", gold, {record.system for record in records.values()})
    if uncounted := sum(record.status in _UNCOUNTED for record in records.values()):
        file.note(f"{count(uncounted, 'rating')} will be kept but not counted, because of the status column.")

    flags = {row.text(found.get("simulated")).strip().lower() in ("yes", "true", "1") for row in table.rows}
    if len(flags) > 1:
        raise file.error("it mixes simulated ratings with real ones.", f"column {found['simulated']!r}")
    return RatingsFile(
        file, list(records.values()), _scales(file, extremes, scales or {}, known_scales or {}), flags.pop()
    )


def _record(row: Row, found: Mapping[str, str], gold: str) -> RatingRecord:
    def system(name: str) -> str:
        return GOLD if name.casefold() == GOLD or (gold and name == gold) else name

    # Times are a courtesy: other tools' spellings of them must not keep the ratings out.
    submitted_at = seconds = None
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(row.text(found.get("submitted_at")))
        submitted_at = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    with suppress(ValueError):
        seconds = number if math.isfinite(number := float(row.text(found.get("seconds")))) else None
    status = normalise(row.text(found.get("status")))
    by_rule = status in ABSENT and not row.text(found["rater"]).strip()
    return RatingRecord(
        item=row.name(found["item"]),
        system=system(row.name(found["system"])),
        rater="" if by_rule else row.name(found["rater"]),
        place=row.place,
        status=status if by_rule else _UNCOUNTED.get(status, "counted"),
        submitted_at=submitted_at,
        seconds=seconds,
        same_text_as=system(row.text(found.get("same_text_as")).strip()),
    )


def _scales(
    file: InputFile,
    extremes: Mapping[str, list[tuple[float, Row, str]]],
    stated: Mapping[str, Ends],
    known: Mapping[str, Ends],
) -> dict[str, Ends]:
    for name in stated:
        if name and normalise(name) not in map(normalise, extremes):
            raise unknown("criterion", name, extremes)
    stated = {normalise(name): ends for name, ends in stated.items()}
    known = {normalise(name): ends for name, ends in known.items()}
    scales, guessed = {}, []
    for key, ends in extremes.items():
        scale = (0, 1) if key == TURING else stated.get(normalise(key)) or stated.get("") or known.get(normalise(key))
        if scale is None:
            low, high = ends[0][0], ends[1][0]
            fitting = (
                usual for usual in _USUAL_SCALES if usual[0] <= low and high <= usual[1] and (usual[1] > 1 or low < 1)
            )
            scale = next(fitting, (math.floor(low), max(math.ceil(high), math.floor(low) + 1)))
            if max(-low, high) > 1000:
                value, row, column = max(ends, key=lambda end: abs(end[0]))
                raise row.error(f"{value:g} does not look like a rating. Give its scale, or list the criteria.", column)
            guessed.append(f"{key}={scale[0]}-{scale[1]}")
        for value, row, column in ends:
            if not scale[0] <= value <= scale[1]:
                raise row.error(f"{value:g} is outside the scale of {key}, {scale[0]} to {scale[1]}.", column)
        scales[key] = scale
    if guessed:
        file.note(f"no scale was given, so it was guessed from the values: {', '.join(guessed)}.")
    return scales
