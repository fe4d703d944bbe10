"""The job that fine-tunes a model."""

import time
from dataclasses import asdict

from eliteplm.engines import Plan
from eliteplm.prompts import Shot
from eliteplm.tuning import Recipe, split
from generation.models import Dataset, Tuning
from generation.tuning.launch import plan_base_model
from generation.tuning.overlap import overlap_warnings
from jobs.attempt import Attempt

_REPORT_SECONDS = 1


def _examples(dataset: Dataset, limit: int | None = None) -> list[Shot]:
    rows = dataset.examples.filter(position__lt=limit or dataset.size).order_by("position")
    fields = rows.values_list("source", "answer", "references").iterator()
    return [Shot(source, answer, references[0]) for source, answer, references in fields if references]


def execute(attempt: Attempt, *, tuning_id: int) -> None:
    from eliteplm.engines.training import Progress, train

    tuning = Tuning.objects.select_related("dataset", "validation").get(pk=tuning_id)
    if tuning.folder.exists():  # it was killed just after it had finished
        return
    dataset, recipe, row = tuning.dataset, Recipe(**tuning.recipe), Tuning.objects.filter(pk=tuning_id)
    attempt.report(stage="Loading the model")
    plan = Plan.from_json(tuning.plan) if tuning.plan else plan_base_model(tuning.base, dataset, recipe)
    examples = _examples(dataset, recipe.limit)
    training, validation = (examples, _examples(tuning.validation)) if tuning.validation else split(examples, recipe)
    others = Dataset.objects.filter(task=dataset.task).exclude(pk=dataset.pk)
    warnings = overlap_warnings(tuning, others, launching=True)
    with attempt.storing(stage="Training"):
        row.update(plan=asdict(plan), warnings=warnings)

    first: tuple[float, int] | None = None
    last = (0.0, 0)

    def report(progress: Progress) -> None:
        nonlocal first, last
        now, checked = time.monotonic(), sum("validation" in point for point in progress.curve)
        if now - last[0] < _REPORT_SECONDS and checked == last[1] and progress.step < progress.steps:
            return
        first, last = first or (now, progress.step), (now, checked)
        pace = (now - first[0]) / (progress.step - first[1]) if progress.step > first[1] else 0
        # Only a new checkpoint shows that the crashes so far were not the work's own fault.
        fresh = {"crashes": 0} if checked > max(len(tuning.losses), 1) else {}
        with attempt.storing(
            done=progress.step, total=progress.steps, seconds_left=pace * (progress.steps - progress.step), **fresh
        ):
            row.update(curve=progress.curve)
        attempt.stop_if_cancelled()

    tuning.folder.parent.mkdir(exist_ok=True)
    train(
        plan, recipe, task=dataset.task, training=training, validation=validation, folder=tuning.folder, report=report
    )
    tuning.refresh_from_db()
    if tuning.best and tuning.best["validation"] >= tuning.losses[0]["validation"]:
        row.update(warnings=[*warnings, "Training did not lower the validation loss. Try a lower learning rate."])
