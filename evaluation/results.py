"""One evaluation, or those of one task, as JSON and as tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from django.urls import reverse

from eliteplm.abilities import Case, Prediction
from eliteplm.abilities.scoring import LABELS, statistics
from eliteplm.stats import Estimate
from eliteplm.stats.comparisons import compare
from eliteplm.tables import Column, Row, Table
from eliteplm.tables.pairs import pair_table
from eliteplm.wording import count, listing
from evaluation.models import Evaluation, TaskData
from workbench.json_lines import json_line
from workbench.log import record_export
from workbench.staging import chunks

_MOST_COMPARED = 8


def as_json(evaluation: Evaluation) -> dict[str, Any]:
    fields = ("model", "system", "revision", "family", "mode", "majority", "parts", "curve", "dropped", "warnings")
    return {
        "task": evaluation.data.spec.name,
        "data_name": evaluation.data.name,
        "scores": {metric: each.as_json() for metric, each in evaluation.estimates.items()},
        "options": evaluation.trial.model_dump(),
        "cannot_take": evaluation.unable or None,
        **{name: getattr(evaluation, name) for name in fields},
    }


def page_of(evaluation: Evaluation) -> str:
    return reverse("admin:evaluation_evaluation_change", args=[evaluation.pk])


def notes_on(evaluation: Evaluation) -> list[str]:
    who = f"{evaluation.system} on {evaluation.data.title}"
    notes = [f"{who}: {text}" for text in evaluation.warnings]
    if evaluation.unable:
        notes.append(f"{who} is n/a: {evaluation.unable}.")
    dropped = evaluation.dropped
    if dropped:
        total = evaluation.trial.limit or evaluation.data.size
        reasons = [f"{number:,} {why}" for why, number in dropped.items()]
        notes.append(f"{who} dropped {sum(dropped.values()):,} of {count(total, 'fact')}: {listing(reasons)}.")
    return notes


def score_table(evaluations: Sequence[Evaluation], *, parts: bool = False, links: bool = False) -> Table:
    """A row for each evaluation, and for the majority baseline of each task that has one."""
    metrics: list[str] = []
    rows = []
    baselines = {}
    notes = []
    for each in evaluations:
        metrics.extend(each.data.spec.scored_by)
        rows.append(_main_row(each, links=links))
        if parts:
            rows.extend(_part_rows(each))
        if each.majority:
            how = f"first {each.trial.limit}" if each.trial.limit else ""
            baselines[each.data_id, how] = _stored_row(each.data, "majority", how, each.majority)
        notes.extend(notes_on(each))
    metric_columns = [Column(metric, LABELS[metric], 1) for metric in dict.fromkeys(metrics)]
    return Table(
        caption="Scores from 0 to 100, with 95% intervals over the test cases.",
        heading=Column("task", "Task"),
        columns=[Column("system", "Model"), Column("how", "How"), *metric_columns],
        rows=[*rows, *baselines.values()],
        notes=list(dict.fromkeys(notes)),
    )


def _main_row(evaluation: Evaluation, *, links: bool) -> Row:
    data = evaluation.data
    estimates = evaluation.estimates
    pages = dict.fromkeys(estimates, page_of(evaluation)) if links else {}
    return Row(data.name, {"system": evaluation.system, "how": evaluation.how, **estimates}, data.title, links=pages)


def _part_rows(evaluation: Evaluation) -> Iterator[Row]:
    for name, scores in sorted(evaluation.parts.items()):
        yield _stored_row(evaluation.data, evaluation.system, name, scores)
    for epoch, scores in enumerate(evaluation.curve):
        yield _stored_row(evaluation.data, evaluation.system, f"after {count(epoch, 'epoch')}", scores)


def _stored_row(data: TaskData, system: str, how: str, scores: Mapping[str, Any]) -> Row:
    estimates = {metric: Estimate(**value) for metric, value in scores.items()}
    return Row(data.name, {"system": system, "how": how, **estimates}, data.title)


def comparison_table(data: TaskData, evaluations: Sequence[Evaluation]) -> Table:
    """Paired tests of the headline score between the latest plain evaluations, on the cases that all have scored."""
    latest = _latest_predictions(evaluations)
    cases = data.read() if latest else []
    metric = data.spec.scored_by[0]
    left_out = _dropped_by_any(latest.values()) if "p_at" in metric else set()
    compared = {}
    for name, predictions in latest.items():
        kept = {place: each for place, each in predictions.items() if place not in left_out}
        found = statistics(data.spec, cases, kept)
        if metric in found:
            compared[name] = found[metric]
    tested = compare(compared, list(latest))
    notes = []
    if left_out:
        notes.append(f"Only the {len(cases) - len(left_out):,} facts that no model dropped are compared.")
    return pair_table([(metric, LABELS[metric], tested)], notes=notes)


def _latest_predictions(evaluations: Sequence[Evaluation]) -> dict[str, dict[int, Prediction]]:
    """Those of the latest plain evaluations, by name. There are none unless two can be compared."""
    plain = [each for each in evaluations if each.scores and not each.trial.describe("vocabulary", "shared_with")]
    if len(plain) < 2:
        return {}
    return {f"{each.system} ({each.how})": each.read() for each in plain[-_MOST_COMPARED:]}


def _dropped_by_any(systems: Iterable[Mapping[int, Prediction]]) -> set[int]:
    dropped: set[int] = set()
    for predictions in systems:
        dropped.update(place for place, each in predictions.items() if each.dropped)
    return dropped


def prediction_record(case: Case, prediction: Prediction, is_right: bool | None) -> dict[str, Any]:
    asked = {"id": case.id, "text": case.text, "pair": case.pair, "choices": case.choices, "part": case.part}
    return {**asked, "expected": case.expected, **vars(prediction), "is_right": is_right}


def records(evaluation: Evaluation, predictions: Sequence[Any]) -> list[dict[str, Any]]:
    positions = [each.position for each in predictions]
    rows = evaluation.data.cases.filter(is_training=False, position__in=positions)
    cases = dict(rows.values_list("position", "content"))
    return [
        prediction_record(Case(**cases[each.position]), Prediction(**each.content), each.is_right)
        for each in predictions
    ]


def export_predictions(evaluation: Evaluation) -> Iterator[str]:
    record_export(f"the predictions of “{evaluation}”")
    return _prediction_lines(evaluation)


def _prediction_lines(evaluation: Evaluation) -> Iterator[str]:
    for chunk in chunks(evaluation.predictions.order_by("position").iterator()):
        for record in records(evaluation, chunk):
            names = {"task": evaluation.data.spec.name, "data_name": evaluation.data.name}
            yield json_line(**names, system=evaluation.system, how=evaluation.how, **record)
