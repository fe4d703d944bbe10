"""The job that writes a run's outputs."""

import time
from dataclasses import asdict
from importlib.metadata import version

from eliteplm import __version__
from eliteplm.engines import Plan, Request, load_engine
from eliteplm.errors import InputError
from eliteplm.prompts import Style
from generation.jobs.attempt import Attempt, Cancelled
from generation.models import Example, Output, Run
from generation.outputs import status_of
from generation.runs import RunRequest
from generation.scoring import score_run

# Enough for an engine to group texts of like length, and few enough to keep memory flat.
_WINDOW = 64


def execute(attempt: Attempt, *, run_id: int) -> None:
    run = Run.objects.select_related("dataset").get(pk=run_id)
    try:
        _generate(attempt, run)
    except (Cancelled, InputError):
        score_run(run)  # what was written can still be compared and rated
        raise
    attempt.report(stage="Scoring")
    score_run(run)
    if not run.outputs.exclude(status=Output.Status.FAILED).exists():
        raise InputError(f"Every example failed: {run.outputs.earliest('pk').error}.")


def _generate(attempt: Attempt, run: Run) -> None:
    total = min(run.limit or run.dataset.size, run.dataset.size)
    examples = run.dataset.examples.filter(position__lt=total).order_by("position")
    pending = list(examples.exclude(outputs__run=run).values_list("pk", flat=True))
    done = at_start = total - len(pending)
    attempt.report(stage="Loading the model", done=done, total=total)
    if not pending:
        return
    run.plan = run.plan or asdict(RunRequest(**run.request).plan(run.dataset))
    engine = load_engine(Plan(**run.plan | {"style": Style(run.plan["style"])}))
    versions = {name: version(name) for name in ("torch", "transformers")}
    run.environment = {"device": engine.device, "eliteplm": __version__, **versions}
    with attempt.storing(stage="Generating"):
        run.save(update_fields=["plan", "environment"])

    began = time.monotonic()
    for start in range(0, len(pending), _WINDOW):
        chunk = Example.objects.filter(pk__in=pending[start : start + _WINDOW]).order_by("position")
        window = {example.key: example for example in chunk}
        for batch in engine.generate([Request(key, each.source, each.answer) for key, each in window.items()]):
            done += len(batch)
            pace = (time.monotonic() - began) / (done - at_start)
            with attempt.storing(done=done, seconds_left=pace * (total - done)):
                Output.objects.bulk_create(
                    Output(
                        run=run,
                        example=window[result.key],
                        text=result.text,
                        status=status_of(result.text, result.error),
                        stop_reason=result.stop_reason,
                        source_cut=result.source_cut,
                        error=result.error,
                    )
                    for result in batch
                )
            if done < total:
                attempt.stop_if_cancelled()
