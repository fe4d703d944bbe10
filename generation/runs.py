"""Launch and resume generation runs."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from django.db import transaction

from eliteplm.decoding import check_settings
from eliteplm.engines import ENGINES, Plan, plan_run
from eliteplm.errors import InputError, unknown
from eliteplm.names import GOLD, check_name
from eliteplm.prompts import check_template
from generation.jobs.queue import queue_job
from generation.models import Dataset, Run
from generation.scoring import queue_scoring


@dataclass(frozen=True)
class RunRequest:
    """What a user asks for. An empty prompt and absent settings mean the defaults for the task and model."""

    model: str
    settings: Mapping[str, Any] = field(default_factory=dict)
    prompt: str = ""
    seed: int = 0
    engine: str = "auto"

    def plan(self, dataset: Dataset) -> Plan:
        """Look the model up. This imports transformers, so the web process leaves it to the job."""
        return plan_run(
            task=dataset.task,
            model=self.model,
            settings=self.settings,
            prompt=self.prompt,
            seed=self.seed,
            has_answers=dataset.has_answers,
        )


def launch_run(
    *, dataset: Dataset, system: str, request: RunRequest, limit: int | None = None, foreground: bool = False
) -> Run:
    """Start a run over the first `limit` examples, or resume or extend the one that this request began.

    With `foreground`, the model is checked before anything is stored, and the caller is to execute the job.
    """
    system = check_name(system, of="system")
    request = _checked(request, dataset)
    existing = Run.objects.filter(dataset=dataset, system=system).first()
    resumes = _resumes(existing, system, request) and existing is not None and existing.plan
    plan = asdict(request.plan(dataset)) if foreground and not resumes else {}
    with transaction.atomic():
        run, _ = Run.objects.select_for_update().get_or_create(
            dataset=dataset, system=system, defaults={"kind": Run.Kind.GENERATED, "request": asdict(request)}
        )
        if not _resumes(run, system, request) or not run.plan:
            run.request, run.plan = asdict(request), plan
        if foreground or limit != run.limit or not (run.job and run.job.is_active):
            run.job = queue_job(run.job, kind="generate", arguments={"run_id": run.pk}, dispatch=not foreground)
        run.limit = limit
        run.save(update_fields=["request", "plan", "limit", "job"])
    return run


@transaction.atomic
def launch_batch(
    *, dataset: Dataset, requests: Sequence[tuple[str, RunRequest]], limit: int | None = None
) -> list[Run]:
    """Queue a run for each system name and request: all of them, or none."""
    names = [system for system, _ in requests]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Two models would both be named {twice!r}. Give one another name.")
    return [launch_run(dataset=dataset, system=system, request=request, limit=limit) for system, request in requests]


def resume_run(run: Run) -> None:
    if run.kind == Run.Kind.GENERATED:
        launch_run(dataset=run.dataset, system=run.system, request=RunRequest(**run.request), limit=run.limit)
    else:
        queue_scoring(run)


def _checked(request: RunRequest, dataset: Dataset) -> RunRequest:
    if request.engine not in ENGINES:
        raise unknown("engine", request.engine, ENGINES)
    if request.prompt:
        check_template(request.prompt, has_answers=dataset.has_answers)
    return RunRequest(
        locate_model(request.model), check_settings(request.settings), request.prompt, request.seed, request.engine
    )


def locate_model(model: str) -> str:
    """A hub name as it is, or a folder's full path: a worker has another working folder than the user."""
    if not (model := model.strip()) or not model.isprintable() or len(model) > 250:
        raise InputError(f"{model[:60]!r} is neither a hub name nor a folder.")
    folder = Path(model).expanduser() if model.startswith("~/") else Path(model)
    return str(folder.resolve()) if folder.is_dir() else model


def _resumes(run: Run | None, system: str, request: RunRequest) -> bool:
    """Whether the request continues this run. One that stopped before its first text gives up its name."""
    if system.casefold() == GOLD:
        raise InputError("The name 'gold' stands for the data set's references. Choose another system name.")
    if run is None:
        return False
    if run.kind != Run.Kind.GENERATED:
        raise InputError(f"{system!r} holds imported outputs on {run.dataset.name!r}. Choose another system name.")
    before, now = asdict(RunRequest(**run.request)), asdict(request)
    changed = [name for name in now if before[name] != now[name]]
    if changed == ["engine"] and request.engine in ("auto", run.plan.get("engine")):
        return True
    if changed and (run.outputs.exists() or (run.job and run.job.is_active)):
        name = changed[0]
        raise InputError(
            f"{system!r} was run on {run.dataset.name!r} with {name} {before[name]!r}, not {now[name]!r}. "
            "Use the same arguments to resume it, or another system name."
        )
    return not changed
