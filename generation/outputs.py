"""Import, count and export systems' outputs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import Count, Q

from eliteplm.breaks import is_blank
from eliteplm.errors import InputError, unknown
from eliteplm.metrics.variety import is_looping
from eliteplm.names import GOLD
from eliteplm.readers import OutputRecord
from eliteplm.wording import count
from generation.datasets import json_line
from generation.models import Dataset, Output, Run


@dataclass(frozen=True)
class Tally:
    outputs: int = 0
    empty: int = 0
    failed: int = 0
    sources_cut: int = 0
    cut_off: int = 0
    looping: int = 0

    def __str__(self) -> str:
        parts = [
            count(self.outputs, "output"),
            self.empty and f"{self.empty:,} empty",
            self.failed and f"{self.failed:,} failed",
            self.sources_cut and f"{count(self.sources_cut, 'source')} cut to fit the model",
            self.cut_off and f"{self.cut_off:,} stopped at the length limit",
            self.looping and f"{self.looping:,} looping",
        ]
        return ", ".join(part for part in parts if isinstance(part, str))


def tally(runs: Iterable[Run]) -> dict[int, Tally]:
    """Each run's counts, by the run's id."""
    tallies = {run.pk: Tally() for run in runs}
    rows = (
        Output.objects.filter(run__in=list(tallies))
        .values_list("run")
        .annotate(
            outputs=Count("pk"),
            empty=Count("pk", filter=Q(status=Output.Status.EMPTY)),
            failed=Count("pk", filter=Q(status=Output.Status.FAILED)),
            sources_cut=Count("pk", filter=Q(source_cut=True)),
            cut_off=Count("pk", filter=Q(stop_reason="length")),
            loops=Count("pk", filter=Q(looping=True)),
        )
    )
    return tallies | {run: Tally(*counts) for run, *counts in rows}


def new_output(run: Run, example_id: int, text: str, error: str = "", **facts: Any) -> Output:
    status = Output.Status.FAILED if error else Output.Status.EMPTY if is_blank(text) else Output.Status.OK
    return Output(
        run=run, example_id=example_id, text=text, status=status, error=error, looping=is_looping(text), **facts
    )


def get_run(dataset: Dataset, system: str) -> Run:
    runs = {run.system: run for run in dataset.runs.select_related("job")}
    system = GOLD if system.casefold() == GOLD else system
    if system == GOLD and GOLD not in runs:
        raise InputError(f"The data set {dataset.name!r} has no references, so it has no Gold.")
    if system not in runs:
        raise unknown(f"system in {dataset.name!r}", system, runs)
    return runs[system]


def example_keys(dataset: Dataset) -> list[str]:
    return list(dataset.examples.order_by("position").values_list("key", flat=True))


@transaction.atomic
def import_outputs(*, dataset: Dataset, records: Sequence[OutputRecord]) -> list[tuple[Run, int]]:
    """Store outputs, and return each system's run with how many were new. A stored text is never replaced."""
    examples = dict(dataset.examples.values_list("key", "pk"))
    by_system: dict[str, list[OutputRecord]] = {}
    for record in records:
        by_system.setdefault(GOLD if record.system.casefold() == GOLD else record.system, []).append(record)

    results = []
    for system, own in by_system.items():
        run, _ = Run.objects.get_or_create(dataset=dataset, system=system, defaults={"kind": Run.Kind.IMPORTED})
        stored = dict(run.outputs.values_list("example__key", "text"))
        new = [record for record in own if stored.get(record.id) != record.text]
        if new and system == GOLD:
            raise InputError("The name 'gold' stands for the data set's references. Give this system another name.")
        if new and run.kind != Run.Kind.IMPORTED:
            raise InputError(f"{system!r} was generated here. Import these outputs under another name.")
        if clash := next((record for record in new if record.id in stored), None):
            raise InputError(
                f"{system!r} already has a different output for the id {clash.id!r}. "
                "Stored texts are never replaced, so import these under another name."
            )
        Output.objects.bulk_create(
            (new_output(run, examples[each.id], each.text) for each in new),
            batch_size=500,
        )
        results.append((run, len(new)))
    return results


def describe_import(run: Run, added: int) -> str:
    if not added:
        return f"{run.label}: these outputs are already imported. Nothing was added."
    counts = tally([run])[run.pk]
    gap = run.dataset.size - counts.outputs
    return f"{run.label}: {counts}." + (f" It has none for {count(gap, 'example')}." if gap else "")


def export_outputs(dataset: Dataset, system: str | None = None) -> Iterator[str]:
    """One system's outputs as JSON Lines, or those of every system but Gold."""
    runs = [get_run(dataset, system)] if system else dataset.runs.exclude(system=GOLD).order_by("pk")
    for run in runs:
        outputs = run.outputs.order_by("example__position", "sample")
        fields = ("example__key", "sample", "text", "status", "stop_reason", "source_cut")
        for key, sample, text, status, stop_reason, source_cut in outputs.values_list(*fields).iterator():
            yield json_line(
                id=key,
                system=run.system,
                sample=sample,
                text=text,
                status=status,
                stop_reason=stop_reason,
                source_cut=source_cut,
            )
