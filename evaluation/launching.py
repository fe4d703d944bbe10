"""Launch a suite: every model on every task, under every variation."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.db import transaction

from eliteplm.abilities import Trial
from eliteplm.abilities.trial import FINE_TUNE, MEMORIZE
from eliteplm.arguments import parse_list
from eliteplm.documents import validate
from eliteplm.errors import InputError
from eliteplm.names import check_name, is_reserved
from evaluation.importing import get_data
from evaluation.models import Evaluation, TaskData
from generation.model_names import folder_or_name, locate_model
from generation.models import Tuning
from jobs.queue import queue_job
from workbench.log import delete_and_record

MOST_EVALUATIONS = 5000
_TRAINING = ("epochs", "learning_rate", "batch_size", "seed")
# The other columns of a profile's tables.
_COLUMNS = ("task", "metric", "how", "majority")


@dataclass(frozen=True)
class Suite:
    """`options` are those of a `Trial`. Each of `sources` is a list of tasks to train on together, before the target.

    With `sources` or `floor`, plain fine-tuning is run too, as they mean nothing without it.
    """

    data: Sequence[TaskData]
    systems: Sequence[tuple[str, str]]
    options: Mapping[str, Any] = field(default_factory=dict)
    train_sizes: Sequence[int] = ()
    seeds: int = 1
    sources: Sequence[Sequence[str]] = ()
    floor: bool = False
    common_vocabulary: bool = False


def parse_sizes(text: str) -> list[int]:
    sizes = []
    for size in parse_list(text):
        if not (size.isascii() and size.isdecimal() and len(size) < 10):
            raise InputError(f"Training sizes are whole numbers, such as 16,64,256, not {text[:40]!r}.")
        sizes.append(int(size))
    return sizes


def parse_sources(text: str) -> list[list[str]]:
    """`a, b+c` is two sources, of which the second is two tasks at once."""
    sources = []
    for source in parse_list(text):
        sources.append([name.strip() for name in source.split("+")])
    return sources


def _trials(suite: Suite, data: TaskData, models: Sequence[str]) -> Iterator[Trial]:
    """What cannot matter is left out, so that the same test has one identity."""
    options = {key: value for key, value in suite.options.items() if value not in (None, "", [], ())}
    mode = _choose_mode(suite, data, asked=options.get("mode", "auto"))
    if mode == FINE_TUNE:
        _check_training_cases(data, suite.train_sizes)
    trains = mode in (FINE_TUNE, MEMORIZE)

    idle = _idle_options(data, trains=trains, limit=options.get("limit", 0))
    base = {key: value for key, value in options.items() if key not in idle}
    base["mode"] = mode
    if suite.common_vocabulary and _ranks_words(data):
        base["shared_with"] = sorted(set(models))

    variants = _fine_tuning_variants(suite, data) if mode == FINE_TUNE else [{}]
    seeds = suite.seeds if trains else 1
    first_seed = base.get("seed", 0)
    for variant in variants:
        for step in range(seeds):
            yield validate(Trial, base | variant | {"seed": first_seed + step})


def _ranks_words(data: TaskData) -> bool:
    return any(metric.startswith("p_at_") for metric in data.spec.scored_by)


def _choose_mode(suite: Suite, data: TaskData, *, asked: str) -> str:
    mode = asked
    if suite.train_sizes or suite.sources or suite.floor:
        if asked not in ("auto", FINE_TUNE):
            raise InputError("Training sizes, transfer and the floor need the mode fine-tune.")
        mode = FINE_TUNE
    if mode == MEMORIZE and not _ranks_words(data):
        raise InputError(f"{data} has no facts to memorize. That is for LAMA and Wikipedia.")
    if mode == FINE_TUNE and data.spec.kind == "cloze":
        if all(each.spec.kind == "cloze" for each in suite.data):
            raise InputError(f"{data} is taken zero-shot. For further training on its texts, use the mode memorize.")
        return "auto"
    return mode


def _check_training_cases(data: TaskData, sizes: Sequence[int]) -> None:
    if not data.train_size:
        raise InputError(f"{data} has no training cases. Import its training file too.")
    for size in sizes:
        if size > data.train_size:
            raise InputError(f"{data} has {data.train_size:,} training cases, which is fewer than {size:,}.")


def _idle_options(data: TaskData, *, trains: bool, limit: int) -> set[str]:
    """The options that cannot change the result."""
    idle: set[str] = set()
    if not trains:
        idle.update(_TRAINING)
    if not _ranks_words(data):
        idle.add("vocabulary")
    if data.spec.kind == "cloze":
        idle.add("max_tokens")
    if trains or not data.spec.labels:
        idle.add("labels")
    if limit >= data.size:
        idle.add("limit")
    return idle


def _fine_tuning_variants(suite: Suite, data: TaskData) -> list[dict[str, Any]]:
    """Plain fine-tuning, each transfer and the floor, at each training size."""
    starts: list[dict[str, Any]] = [{}]
    for names in suite.sources:
        if set(names) != {data.name}:
            starts.append({"after": sorted(set(names))})
    if suite.floor:
        starts.append({"floor": True})
    sizes: Sequence[int | None] = suite.train_sizes or [None]
    variants = []
    for start in starts:
        for size in sizes:
            variants.append(start | {"train_size": size})
    return variants


def _digest(trial: Trial) -> str:
    sources = [get_data(name) for name in trial.after]
    for source in sources:
        if not source.train_size:
            raise InputError(f"{source} has no training cases, so nothing can be learnt from it first.")
    identity = [trial.model_dump(exclude_defaults=True), [each.train_digest for each in sources]]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def _models(systems: Sequence[tuple[str, str]]) -> dict[str, str]:
    models: dict[str, str] = {}
    for given_name, given_model in systems:
        name = check_name(given_name, of="system")
        model = locate_model(given_model)
        if is_reserved(name) or name in _COLUMNS:
            raise InputError(f"{name!r} is the name of a column in the tables. Give the model another name.")
        earlier = Evaluation.objects.filter(system=name).exclude(model=model).exclude(revision="").first()
        other = earlier.model if earlier else models.get(name, model)
        if other != model:
            raise InputError(f"{name!r} already stands for {other}. Give {model} another name.")
        models[name] = model
    return models


def launch_suite(suite: Suite, *, foreground: bool = False) -> list[Evaluation]:
    """All of it or none. What is finished stays as it is, and what was stopped resumes.

    With `foreground`, the caller is to execute the unfinished ones' jobs.
    """
    if not suite.data or not suite.systems:
        raise InputError("Choose at least one task and one model.")
    models = _models(suite.systems)
    if suite.common_vocabulary and len(set(models.values())) < 2:
        raise InputError("A common vocabulary takes at least two models. For one, give a list of words.")
    trials = []
    for data in suite.data:
        for trial in _trials(suite, data, list(models.values())):
            trials.append((data, trial))
    total = len(trials) * len(models)
    if total > MOST_EVALUATIONS:
        raise InputError(f"That makes {total:,} evaluations. Launch up to {MOST_EVALUATIONS:,}.")
    evaluations = []
    with transaction.atomic():
        for name, model in models.items():
            if not foreground:
                _check_folder_is_older(name, model)
            tuning = Tuning.objects.filter(name=model).first()
            for data, trial in trials:
                fresh = {"model": model, "tuning": tuning, "options": trial.model_dump(exclude_defaults=True)}
                evaluation, _ = Evaluation.objects.select_for_update().update_or_create(
                    data=data, system=name, digest=_digest(trial), defaults=fresh
                )
                resume(evaluation, foreground=foreground)
                evaluations.append(evaluation)
    return list(dict.fromkeys(evaluations))


def _check_folder_is_older(system: str, model: str) -> None:
    """A finished evaluation goes to no worker, and the web server cannot take the time to hash a model."""
    earlier = Evaluation.objects.filter(system=system).exclude(revision="").order_by("pk").last()
    folder = Path(model)
    if earlier is None or not folder.is_absolute() or not folder.is_dir():
        return
    evaluated_at = earlier.created_at.timestamp()
    if any(each.is_file() and each.stat().st_mtime > evaluated_at for each in folder.iterdir()):
        raise InputError(f"The files behind {system!r} are newer than its evaluations. Give it another name.")


def check_models(systems: Sequence[tuple[str, str]]) -> None:
    """Before anything is stored. It loads transformers, so it is not for the web server."""
    from eliteplm.engines.solvers.subject import Subject

    for name, model in _models(systems).items():
        subject = Subject.named(folder_or_name(model))
        check_revision(name, subject.revision)


def check_revision(system: str, revision: str) -> None:
    if Evaluation.objects.filter(system=system).exclude(revision__in=["", revision]).exists():
        raise InputError(f"The model behind {system!r} has changed since its other evaluations. Give it another name.")


def resume(evaluation: Evaluation, *, foreground: bool = False) -> None:
    if evaluation.is_finished:
        return
    is_active = evaluation.job is not None and evaluation.job.is_active
    if foreground or not is_active:
        arguments = {"evaluation_id": evaluation.pk}
        evaluation.job = queue_job(evaluation.job, kind="evaluate", arguments=arguments, dispatch=not foreground)
        evaluation.save(update_fields=["job"])


@transaction.atomic
def delete_evaluation(evaluation: Evaluation) -> None:
    """Without its job, whoever is working on it stops."""
    if evaluation.job:
        evaluation.job.delete()
    delete_and_record(evaluation)
