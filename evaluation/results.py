"""One evaluation, or those of one task, as JSON and as tables."""

from collections.abc import Iterator, Sequence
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
    if dropped := evaluation.dropped:
        total, reasons = evaluation.trial.limit or evaluation.data.size, [f"{n:,} {why}" for why, n in dropped.items()]
        notes.append(f"{who} dropped {sum(dropped.values()):,} of {count(total, 'fact')}: {listing(reasons)}.")
    return notes


def score_table(evaluations: Sequence[Evaluation], *, parts: bool = False, links: bool = False) -> Table:
    """A row for each evaluation, and for the majority baseline of each task that has one."""
    metrics = dict.fromkeys(metric for each in evaluations for metric in each.data.spec.scored_by)
    rows, baselines = [], {}
    for each in evaluations:
        pages = dict.fromkeys(each.estimates if links else (), page_of(each))
        rows.append(
            Row(
                each.data.name, {"system": each.system, "how": each.how, **each.estimates}, each.data.title, links=pages
            )
        )
        more = [(name, own) for name, own in sorted(each.parts.items()) if parts]
        more += [(f"after {count(epoch, 'epoch')}", own) for epoch, own in enumerate(each.curve) if parts]
        for name, own in more:
            cells = {metric: Estimate(**value) for metric, value in own.items()}
            rows.append(Row(each.data.name, {"system": each.system, "how": name, **cells}, each.data.title))
        if each.majority:
            cells = {metric: Estimate(**value) for metric, value in each.majority.items()}
            how = f"first {each.trial.limit}" if each.trial.limit else ""
            baselines[each.data_id, how] = Row(
                each.data.name, {"system": "majority", "how": how, **cells}, each.data.title
            )
    return Table(
        caption="Scores from 0 to 100, with 95% intervals over the test cases.",
        heading=Column("task", "Task"),
        columns=[Column("system", "Model"), Column("how", "How"), *(Column(key, LABELS[key], 1) for key in metrics)],
        rows=[*rows, *baselines.values()],
        notes=list(dict.fromkeys(note for each in evaluations for note in notes_on(each))),
    )


def comparison_table(data: TaskData, evaluations: Sequence[Evaluation]) -> Table:
    """Paired tests of the headline score between the latest plain evaluations, on the cases that all have scored."""
    plain = [each for each in evaluations if each.scores and not each.trial.describe("vocabulary", "shared_with")]
    latest = {f"{each.system} ({each.how})": each.read() for each in plain[-_MOST_COMPARED:] if len(plain) > 1}
    cases, metric = data.read() if latest else [], data.spec.scored_by[0]
    left_out = {place for own in latest.values() for place, each in own.items() if each.dropped and "p_at" in metric}
    found = {
        name: statistics(data.spec, cases, {place: each for place, each in own.items() if place not in left_out})
        for name, own in latest.items()
    }
    tested = compare({name: own[metric] for name, own in found.items() if metric in own}, list(latest))
    notes = [f"Only the {len(cases) - len(left_out):,} facts that no model dropped are compared."] * bool(left_out)
    return pair_table([(metric, LABELS[metric], tested)], notes=notes)


def prediction_record(case: Case, prediction: Prediction, is_right: bool | None) -> dict[str, Any]:
    asked = {"id": case.id, "text": case.text, "pair": case.pair, "choices": case.choices, "part": case.part}
    return {**asked, "expected": case.expected, **vars(prediction), "is_right": is_right}


def records(evaluation: Evaluation, predictions: Sequence[Any]) -> list[dict[str, Any]]:
    rows = evaluation.data.cases.filter(is_training=False, position__in=[each.position for each in predictions])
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
