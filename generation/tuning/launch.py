"""Launch a fine-tuning, do it, and hand out or remove the result."""

import shutil
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import ProtectedError

from eliteplm.documents import validate
from eliteplm.engines import Plan, plan_run
from eliteplm.errors import InputError, unknown
from eliteplm.names import check_name
from eliteplm.prompts import Shot, check_template
from eliteplm.tuning import Recipe, split
from generation.model_names import folder_or_name, locate_model
from generation.models import Dataset, Run, Tuning
from generation.tuning.overlap import overlap_warnings
from jobs.attempt import Attempt
from jobs.queue import queue_job
from workbench.log import delete_and_record, record_export

_REPORT_SECONDS = 1


def get_tuning(name: str) -> Tuning:
    try:
        return Tuning.objects.select_related("job").get(name=name)
    except Tuning.DoesNotExist:
        raise unknown("fine-tuned model", name, Tuning.objects.values_list("name", flat=True)) from None


def _plan(base: str, dataset: Dataset, recipe: Recipe) -> Plan:
    settings = {"max_new_tokens": 1}  # the room for a target is set for each example
    return plan_run(
        task=dataset.task,
        model=folder_or_name(base),
        settings=settings,
        prompt=recipe.prompt,
        has_answers=dataset.has_answers,
        engine="transformers",
    )


def launch_tuning(
    *,
    name: str,
    base: str,
    dataset: Dataset,
    validation: Dataset | None = None,
    foreground: bool = False,
    **options: Any,
) -> Tuning:
    """Start fine-tuning, or resume with the same arguments. `options` are those of a `Recipe`."""
    name, base, recipe = check_name(name, of="model"), locate_model(base), validate(Recipe, options)
    if "/" in name or "=" in name or name == base:
        raise InputError("The new model needs a name of its own, without / or =.")
    in_use = Run.objects.filter(request__model=name).exists() or Tuning.objects.filter(base=name).exists()
    if (in_use or name == base.rpartition("/")[2]) and not Tuning.objects.filter(name=name).exists():
        raise InputError(f"{name!r} already stands for another model, which this one would hide. Choose another name.")
    if recipe.prompt:
        check_template(recipe.prompt, has_answers=dataset.has_answers)
    for each in filter(None, (dataset, validation)):
        if each.task != dataset.task or each.examples.exclude(references=[])[:2].count() < 2:
            raise InputError(
                f"{each.name!r} needs at least two examples with a reference, for the task {dataset.task}."
            )
    if validation == dataset:
        raise InputError("Validate on another data set, or name none to hold out a share of this one.")
    asked = {"base": base, "dataset": dataset, "validation": validation, "recipe": recipe.model_dump()}
    plan = asdict(_plan(base, dataset, recipe)) if foreground else {}
    with transaction.atomic():
        tuning, _ = Tuning.objects.select_for_update().get_or_create(name=name, defaults=asked | {"plan": plan})
        if changed := [key for key, value in asked.items() if getattr(tuning, key) != value]:
            if tuning.curve or (tuning.job and tuning.job.is_active):
                raise InputError(
                    f"{name!r} was trained with another {changed[0]}. Use the same arguments to resume it, or "
                    f"another name."
                )
            Tuning.objects.filter(pk=tuning.pk).update(**asked, plan=plan)
            tuning.refresh_from_db()
        resume_tuning(tuning, foreground=foreground)
    return tuning


def resume_tuning(tuning: Tuning, *, foreground: bool = False) -> None:
    if not tuning.is_ready and (foreground or not (tuning.job and tuning.job.is_active)):
        tuning.job = queue_job(tuning.job, kind="train", arguments={"tuning_id": tuning.pk}, dispatch=not foreground)
        tuning.save(update_fields=["job"])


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
    plan = Plan.from_json(tuning.plan) if tuning.plan else _plan(tuning.base, dataset, recipe)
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


def export_tuning(tuning: Tuning, target: Path) -> None:
    """Copy the model to a new folder, which transformers can load as it is."""
    try:
        shutil.copytree(folder_or_name(tuning.name), target)
    except OSError as error:
        raise InputError(f"{target}: {error.strerror or 'the copy failed'}.") from error
    record_export(f"the fine-tuned model “{tuning}”")


def delete_tuning(tuning: Tuning) -> None:
    if tuning.job and tuning.job.is_active:
        raise InputError(f"{tuning.name!r} is still training. Cancel it first.")
    if run := Run.objects.filter(request__model=tuning.name).first():
        raise InputError(f"The run {run} was made with {tuning.name!r}. Delete that first.")
    folders = [tuning.folder, tuning.folder.with_suffix(".work")]
    try:
        delete_and_record(tuning)
    except ProtectedError as error:
        raise InputError(
            f"{tuning.name!r} was evaluated ({error.protected_objects.pop()}). Delete that first."
        ) from error
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
