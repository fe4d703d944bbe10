"""Learning curves, transfer, and how the tasks' scores correlate."""

from collections import Counter

import numpy as np

from eliteplm.abilities.scoring import LABELS
from eliteplm.abilities.trial import FINE_TUNE, MEMORIZE
from eliteplm.stats import Estimate
from eliteplm.tables import Cell, Column, Row, Table
from eliteplm.wording import count
from evaluation.profile.abilities import Line, as_table, seeds_note
from evaluation.profile.gathering import Profile, Result
from evaluation.results import page_of

Curves = dict[tuple[str, str, str], dict[str, dict[int, Estimate]]]
"""By the panel's title and the labels of its axes, each model's points."""
EXAMPLES, EPOCHS = "Training examples", "Epochs of further training"
_FEWEST_MODELS = 3


def _on_curves(profile: Profile) -> list[Result]:
    def line(result: Result) -> object:
        return (result.first.data_id, result.first.system, result.how("train_size"))

    scored = [each for each in profile.results if not each.first.unable]
    sizes, transfers = Counter(map(line, scored)), _transfer_settings(scored)
    # A single training size needs a place too, unless the table of transfer has it.
    return [
        each
        for each in scored
        if each.first.curve
        or sizes[line(each)] > 1
        or (each.first.trial.train_size and _setting(each) not in transfers)
    ]


def curves(profile: Profile) -> Curves:
    panels: Curves = {}
    for result in _on_curves(profile):
        first = result.first
        title = ", ".join(
            filter(
                None, [first.data.title, first.trial.describe("seed", "train_size", *["epochs"] * bool(first.curve))]
            )
        )
        points = panels.setdefault((title, EPOCHS if first.curve else EXAMPLES, LABELS[result.metric]), {}).setdefault(
            first.system, {}
        )
        if first.curve:
            points |= {epoch: result.estimate(epoch=epoch) for epoch in range(len(first.curve))}
        else:
            points[first.trial.train_size or first.data.train_size] = result.estimate()
    return panels


def curve_table(profile: Profile) -> Table:
    lines = []
    for (title, across, metric), own in curves(profile).items():
        for at in sorted({at for points in own.values() for at in points}):
            cells = {system: points[at] for system, points in own.items() if at in points}
            lines.append(Line(title, title, metric, count(at, "epoch" if across == EPOCHS else "example"), cells=cells))
    caption = "Scores against training examples, or against epochs of further training on the tested texts."
    return as_table(profile, lines, caption, seeds_note(_on_curves(profile)))


def _setting(result: Result) -> str:
    return result.first.trial.describe("seed", "after", "floor")


def _transfer_settings(results: list[Result]) -> set[str]:
    return {_setting(each) for each in results if each.first.trial.after or each.first.trial.floor}


def transfer_table(profile: Profile) -> Table:
    """A row for each model and source, and a column for each target."""
    settings = _transfer_settings(profile.results)
    results = [each for each in profile.results if each.first.mode == FINE_TUNE and _setting(each) in settings]
    columns: dict[str, Column] = {}
    rows: dict[tuple[str, str], dict[str, Result]] = {}
    for result in results:
        data, setting = result.first.data, _setting(result)
        key = f"{data.name}, {setting}" if setting else data.name
        columns[key] = Column(key, f"{data.title}, {setting}" if len(settings) > 1 and setting else data.title, 1)
        rows.setdefault((result.first.system, result.first.trial.source), {})[key] = result
    order = sorted(
        rows,
        key=lambda row: (list(profile.models).index(row[0]), row[1].startswith("after"), row[1] == "as it is", row[1]),
    )
    alike = f" Each target has {next(iter(settings))}." if len(settings) == 1 and "" not in settings else ""
    return Table(
        caption=f"Each target's headline score, by what the model was trained on first.{alike}",
        heading=Column("system", "Model"),
        columns=[Column("source", "Start"), *columns.values()],
        rows=[
            Row(
                system,
                {"source": source} | {key: each.estimate() for key, each in rows[system, source].items()},
                system,
                links={key: page_of(each.first) for key, each in rows[system, source].items()},
            )
            for system, source in order
        ],
        notes=seeds_note(results),
    )


def correlation_table(profile: Profile) -> Table:
    """Pearson's r between tasks, over models and their starts (Wang et al. 2019). The floor would dwarf the rest."""
    tasks: dict[str, dict[tuple[str, str], float]] = {}
    for result in profile.results:
        first, value = result.first, result.estimate().value
        if value is not None and not first.trial.floor and first.mode != MEMORIZE:
            how = result.how("after")
            tasks.setdefault(f"{first.data.title}, {how}", {})[first.system, first.trial.source] = value
    tasks = {name: own for name, own in tasks.items() if len(own) >= _FEWEST_MODELS}

    def correlation(a: str, b: str) -> Cell:
        shared = [(tasks[a][key], tasks[b][key]) for key in tasks[a] if key in tasks[b]]
        if len(shared) < _FEWEST_MODELS or not np.ptp(shared, axis=0).all():
            return Estimate.undefined("too few models, or their scores never vary", len(shared))
        r = float(np.corrcoef(np.transpose(shared))[0, 1])
        reach = 1.96 / np.sqrt(len(shared) - 3) if len(shared) > 3 else np.inf
        low, high = np.tanh(np.arctanh(np.clip(r, -1 + 1e-12, 1 - 1e-12)) + np.array([-reach, reach])).tolist()
        return Estimate(r, min(low, r), max(high, r), len(shared))

    names = list(tasks) if len(tasks) > 1 else []
    return Table(
        caption="Pearson's r between the tasks' headline scores, over models and what they were first trained on, with "
        "Fisher's 95% interval. With few models it says little, and starts of one model are not independent.",
        heading=Column("task", "Task"),
        columns=[Column(name, name) for name in names],
        rows=[Row(a, {b: correlation(a, b) for b in names if b != a}, a) for a in names],
    )
