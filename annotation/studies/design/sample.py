"""Draw a study's sources, and read their texts."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eliteplm.blinding import clean
from eliteplm.errors import InputError
from generation.datasets.outputs import get_run
from generation.models import Dataset, Example, Output, Run

_CHUNK = 500


@dataclass(frozen=True)
class Sample:
    keys: list[str]
    """Every source that can be drawn, in the order of the draw."""
    uncovered: int


def draw_sample(runs: Sequence[Run], *, seed: int) -> Sample:
    """Draw from the sources that every system attempted, whether or not it managed a text.

    Gold does not narrow the choice: a source without a reference is still rated for the others.
    """
    models = [run for run in runs if run.kind != Run.Kind.REFERENCE] or runs
    covered = [set(run.outputs.filter(sample=0).values_list("example__key", flat=True)) for run in models]
    for run, keys in zip(models, covered, strict=True):
        if not keys:
            raise InputError(f"{run.system!r} has no outputs yet.")
    eligible = set.intersection(*covered)
    if not eligible:
        raise InputError("These systems have no source in common.")
    # Sorting by a hash gives the same draw on every version of Python, and a larger sample extends a smaller.
    drawn = sorted(eligible, key=lambda key: hashlib.sha256(f"{seed}:{key}".encode()).digest())
    return Sample(drawn, len(set.union(*covered) - eligible))


def finished_runs(dataset: Dataset, systems: Sequence[str]) -> list[Run]:
    runs = [get_run(dataset, system) for system in systems]
    for run in runs:
        if run.kind == Run.Kind.GENERATED and run.job and run.job.is_active:
            raise InputError(f"{run.system!r} is still being generated. Wait for it, or cancel it first.")
    return runs


@dataclass(frozen=True)
class Written:
    """One output, with its text as it is shown. That is empty where `absence` says why there is none."""

    output: int
    stored: str
    shown: str
    absence: str


def read_texts(
    runs: Sequence[Run], keys: Sequence[str], steps: Sequence[str]
) -> Iterator[tuple[Example, dict[str, Written]]]:
    """Each of these sources, in order, with the systems' texts for it."""
    for start in range(0, len(keys), _CHUNK):
        chunk = keys[start : start + _CHUNK]
        examples = {each.key: each for each in Example.objects.filter(dataset=runs[0].dataset_id, key__in=chunk)}
        outputs = Output.objects.filter(run__in=runs, example__in=examples.values(), sample=0)
        found = {row[:2]: row[2:] for row in outputs.values_list("run", "example", "pk", "text", "status")}
        for key in chunk:
            example = examples[key]
            texts = {}
            for run in runs:
                if (run.pk, example.pk) in found:
                    texts[run.system] = _written(*found[run.pk, example.pk], source=example.source, steps=steps)
            yield example, texts


def _written(output: int, text: str, status: str, *, source: str, steps: Sequence[str]) -> Written:
    if status == Output.Status.FAILED:
        return Written(output, text, "", "failed")
    shown = clean(text, steps, source=source).strip() if status == Output.Status.OK else ""
    return Written(output, text, shown, "" if shown else "empty")
