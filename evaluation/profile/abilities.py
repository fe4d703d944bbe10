"""An ability's table: a row for each task and metric, and a column for each model."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from eliteplm.abilities.scoring import LABELS
from eliteplm.abilities.spec import ABILITIES
from eliteplm.abilities.trial import MEMORIZE, ZERO_SHOT
from eliteplm.stats import Estimate
from eliteplm.stats.pooling import mean_of_independent
from eliteplm.tables import Cell, Column, Row, Table, mark_best
from eliteplm.tables.table import Mark
from evaluation.profile.gathering import PERCENT, Profile, Result
from evaluation.results import notes_on, page_of

MAJORITY = "majority"
_LAMA = ("lama-google-re", "lama-trex", "lama-conceptnet", "lama-squad")


@dataclass
class Line:
    """One row, with each model's estimate and the page behind it."""

    key: str
    title: str
    metric: str
    how: str
    is_headline: bool = True
    is_ranked: bool = True
    cells: dict[str, Estimate] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    leaders: list[str] | None = None
    """Where a study's verdict says which cells are bold. Otherwise the highest is."""

    def bold(self, systems: Sequence[str]) -> list[str]:
        if self.leaders is not None:
            return self.leaders
        if not self.is_ranked:
            return []
        rows = mark_best([Row(name, {"": self.cells.get(name)}) for name in systems], [Column("", "", 1)])
        return [row.key for row in rows if row.marks.get("") == "best"]

    def add(self, result: Result, metric: str = "") -> None:
        self.cells[result.first.system] = result.estimate(metric)
        self.links[result.first.system] = page_of(result.first)


def _plain(profile: Profile, ability: str) -> list[Result]:
    """Those that are not a point of a curve, or a cell of transfer."""
    return [
        each
        for each in profile.results
        if each.first.data.spec.ability == ability
        and not (each.first.trial.train_size or each.first.trial.after or each.first.trial.floor)
        and each.first.mode != MEMORIZE
    ]


def lines_of(profile: Profile, ability: str) -> list[Line]:
    lines: dict[tuple[str, str, str], Line] = {}
    for result in _plain(profile, ability):
        data = result.first.data
        how = result.how()
        for metric in data.spec.scored_by:
            fresh = Line(data.name, data.title, LABELS[metric], how, metric == result.metric)
            line = lines.setdefault((data.name, how, metric), fresh)
            line.add(result, metric)
            if metric in result.first.majority:
                line.cells[MAJORITY] = Estimate(**result.first.majority[metric])
    return [
        *lines.values(),
        *_memory_score({key[0]: line for key, line in lines.items() if key[1:] == (ZERO_SHOT, "p_at_1")}),
    ]


def _memory_score(lines: Mapping[str, Line]) -> list[Line]:
    """The mean of the LAMA average and Wikipedia, for each model that has all five."""
    total = Line("memory", "Memory score", LABELS["p_at_1"], ZERO_SHOT)
    if {*_LAMA, "wikipedia"} <= lines.keys():
        for system, wikipedia in lines["wikipedia"].cells.items():
            if all(system in lines[name].cells for name in _LAMA):
                lama = mean_of_independent([lines[name].cells[system] for name in _LAMA], PERCENT)
                total.cells[system] = mean_of_independent([lama, wikipedia], PERCENT)
    return [total] if total.cells else []


def as_table(
    profile: Profile, lines: Sequence[Line], caption: str, notes: Iterable[str] = (), warnings: Sequence[str] = ()
) -> Table:
    systems = [name for name in profile.models if any(name in line.cells for line in lines)]
    columns = [Column(name, name, 1) for name in systems]
    rows: list[Row] = []
    for line in lines:
        marks: dict[str, Mark] = dict.fromkeys(line.bold(systems), "best")
        cells: dict[str, Cell] = {"metric": line.metric, "how": line.how, **line.cells}
        starts = bool(rows) and rows[-1].key != line.key
        rows.append(Row(line.key, cells, line.title, marks, starts_group=starts, links=line.links))
    if any(MAJORITY in line.cells for line in lines):
        columns.append(Column(MAJORITY, "Majority", 1))
    return Table(
        caption=caption,
        heading=Column("task", "Task"),
        columns=[Column("metric", "Metric"), *columns, Column("how", "How")],
        rows=rows,
        warnings=warnings,
        notes=list(dict.fromkeys(notes)),
    )


def seeds_note(results: Iterable[Result]) -> list[str]:
    counts = {len(each.seeds) for each in results if each.first.trial.trains and not each.first.unable}
    most = max(counts, default=0)
    notes = []
    if most > 1:
        notes.append(f"With several seeds (up to {most}), a score is their mean, and its interval allows for them.")
    if 1 in counts:
        notes.append("With one seed, an interval leaves out the luck of training.")
    return notes


def ability_table(profile: Profile, ability: str) -> Table:
    results = _plain(profile, ability)
    notes = [note for each in results for note in notes_on(each.first)] + seeds_note(results)
    if any(each.first.dropped for each in results):
        notes.append("Models that drop different facts take different tests. A task's page compares the shared facts.")
    caption = f"{ABILITIES[ability]}, with 95% intervals. The highest is in bold, which is no test of significance."
    return as_table(profile, lines_of(profile, ability), caption, notes)
