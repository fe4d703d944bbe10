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
    if not all(each.isascii() and each.isdecimal() and len(each) < 10 for each in parse_list(text)):
        raise InputError(f"Training sizes are whole numbers, such as 16,64,256, not {text[:40]!r}.")
    return list(map(int, parse_list(text)))


def parse_sources(text: str) -> list[list[str]]:
    """`a, b+c` is two sources, of which the second is two tasks at once."""
    return [[name.strip() for name in source.split("+")] for source in parse_list(text)]


def _trials(suite: Suite, data: TaskData, models: Sequence[str]) -> Iterator[Trial]:
    """What cannot matter is left out, so that the same test has one identity."""
    options = {key: value for key, value in suite.options.items() if value not in (None, "", [], ())}
    spec, is_varied = data.spec, bool(suite.train_sizes or suite.sources or suite.floor)
    mode = options.get("mode", "auto")
    mode = FINE_TUNE if is_varied and mode == "auto" else mode
    if is_varied and mode != FINE_TUNE:
        raise InputError("Training sizes, transfer and the floor need the mode fine-tune.")
    ranks = any(metric.startswith("p_at_") for metric in spec.scored_by)
    if mode == MEMORIZE and not ranks:
        raise InputError(f"{data} has no facts to memorize. That is for LAMA and Wikipedia.")
    if spec.kind == "cloze" and mode == FINE_TUNE:
        if all(each.spec.kind == "cloze" for each in suite.data):
            raise InputError(f"{data} is taken zero-shot. For further training on its texts, use the mode memorize.")
        mode = "auto"
    if mode == FINE_TUNE and not data.train_size:
        raise InputError(f"{data} has no training cases. Import its training file too.")
    if too_many := [size for size in suite.train_sizes if mode == FINE_TUNE and size > data.train_size]:
        raise InputError(f"{data} has {data.train_size:,} training cases, which is fewer than {too_many[0]:,}.")

    trains = mode in (FINE_TUNE, MEMORIZE)
    idle = [*_TRAINING * (not trains), *["vocabulary"] * (not ranks), *["max_tokens"] * (spec.kind == "cloze")]
    idle += ["labels"] * (trains or not spec.labels) + ["limit"] * (options.get("limit", 0) >= data.size)
    base = {key: value for key, value in options.items() if key not in idle} | {"mode": mode}
    base |= {"shared_with": sorted(set(models))} if suite.common_vocabulary and ranks else {}
    variants: list[dict[str, Any]] = [{}]
    if mode == FINE_TUNE:
        variants += [{"after": sorted(set(names))} for names in suite.sources if set(names) != {data.name}]
        variants += [{"floor": True}] * suite.floor
        variants = [
            each | {"train_size": size} for each in variants for size in list[int | None](suite.train_sizes) or [None]
        ]
    for each in variants:
        for step in range(suite.seeds if trains else 1):
            yield validate(Trial, base | each | {"seed": base.get("seed", 0) + step})


def _digest(trial: Trial) -> str:
    sources = [get_data(name) for name in trial.after]
    if bare := [each for each in sources if not each.train_size]:
        raise InputError(f"{bare[0]} has no training cases, so nothing can be learnt from it first.")
    identity = [trial.model_dump(exclude_defaults=True), [each.train_digest for each in sources]]
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()


def _models(systems: Sequence[tuple[str, str]]) -> dict[str, str]:
    models: dict[str, str] = {}
    for name, model in ((check_name(name, of="system"), locate_model(model)) for name, model in systems):
        if is_reserved(name) or name in _COLUMNS:
            raise InputError(f"{name!r} is the name of a column in the tables. Give the model another name.")
        earlier = Evaluation.objects.filter(system=name).exclude(model=model).exclude(revision="").first()
        if (other := earlier.model if earlier else models.setdefault(name, model)) != model:
            raise InputError(f"{name!r} already stands for {other}. Give {model} another name.")
    return models


def launch_suite(suite: Suite, *, foreground: bool = False) -> list[Evaluation]:
    """All of it or none. What is finished stays as it is, and what was stopped resumes.

    With `foreground`, the caller is to execute the unfinished ones' jobs.
    """
    if not (suite.data and (models := _models(suite.systems))):
        raise InputError("Choose at least one task and one model.")
    if suite.common_vocabulary and len(set(models.values())) < 2:
        raise InputError("A common vocabulary takes at least two models. For one, give a list of words.")
    trials = [(data, trial) for data in suite.data for trial in _trials(suite, data, list(models.values()))]
    if len(trials) * len(models) > MOST_EVALUATIONS:
        raise InputError(f"That makes {len(trials) * len(models):,} evaluations. Launch up to {MOST_EVALUATIONS:,}.")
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
    files = Path(model).iterdir() if earlier and Path(model).is_absolute() and Path(model).is_dir() else ()
    if earlier and any(each.is_file() and each.stat().st_mtime > earlier.created_at.timestamp() for each in files):
        raise InputError(f"The files behind {system!r} are newer than its evaluations. Give it another name.")


def check_models(systems: Sequence[tuple[str, str]]) -> None:
    """Before anything is stored. It loads transformers, so it is not for the web server."""
    from eliteplm.engines.solvers.subject import Subject

    for name, model in _models(systems).items():
        check_revision(name, Subject.named(folder_or_name(model)).revision)


def check_revision(system: str, revision: str) -> None:
    if Evaluation.objects.filter(system=system).exclude(revision__in=["", revision]).exists():
        raise InputError(f"The model behind {system!r} has changed since its other evaluations. Give it another name.")


def resume(evaluation: Evaluation, *, foreground: bool = False) -> None:
    if not evaluation.is_finished and (foreground or not (evaluation.job and evaluation.job.is_active)):
        arguments = {"evaluation_id": evaluation.pk}
        evaluation.job = queue_job(evaluation.job, kind="evaluate", arguments=arguments, dispatch=not foreground)
        evaluation.save(update_fields=["job"])


@transaction.atomic
def delete_evaluation(evaluation: Evaluation) -> None:
    """Without its job, whoever is working on it stops."""
    if job := evaluation.job:
        job.delete()
    delete_and_record(evaluation)
