"""Import, count and export systems' outputs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Count, Max, Q
from django.utils import timezone

from eliteplm.breaks import is_blank
from eliteplm.errors import InputError, unknown
from eliteplm.metrics.variety import is_looping
from eliteplm.names import GOLD
from eliteplm.readers import OutputRecord
from eliteplm.wording import count
from generation.datasets.examples import OUTPUT_COLUMNS
from generation.models import Dataset, Output, Run
from workbench.json_lines import json_line
from workbench.log import record_export
from workbench.staging import (
    Progress,
    chunks,
    delete_in_steps,
    hidden_name,
    including_hidden,
    insert,
    no_progress,
    short_transaction,
    staging,
)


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


def import_outputs(
    *, dataset: Dataset, records: Iterable[OutputRecord], progress: Progress = no_progress
) -> list[tuple[Run, int]]:
    """Store outputs, and return each system's run with how many were new. A stored text is never replaced."""
    runs = {run.system: run for run in dataset.runs.all()}
    holding: dict[str, Run] = {}
    with staging(Run, _discard) as staged:
        for chunk in chunks(records, "Storing", progress):
            examples = dict(dataset.examples.filter(key__in={each.id for each in chunk}).values_list("key", "pk"))
            old = Output.objects.filter(run__in=runs.values(), example__in=examples.values())
            stored = {row[:3]: row[3] for row in old.values_list("run__system", "example", "sample", "text")}
            rows = []
            for each in chunk:
                system = GOLD if each.system.casefold() == GOLD else each.system
                if system not in holding:
                    holding[system] = dataset.runs.create(
                        system=hidden_name(), kind=Run.Kind.IMPORTED, staged_at=timezone.now()
                    )
                    staged.append(holding[system])
                if (before := stored.get((system, examples[each.id], each.sample))) != each.text:
                    _check_can_add(system, runs.get(system), each, clashes=before is not None)
                    error = "it failed where it was generated" if each.failed else ""
                    facts = {"sample": each.sample, "stop_reason": each.stop_reason, "source_cut": each.source_cut}
                    output = new_output(holding[system], examples[each.id], each.text, error, **facts)
                    rows.append([getattr(output, column) for column in OUTPUT_COLUMNS.split()])
            with short_transaction(staged[-1]):
                including_hidden(Run).filter(pk__in=[run.pk for run in staged]).update(staged_at=timezone.now())
                insert(Output, OUTPUT_COLUMNS, rows)
        try:
            with transaction.atomic():
                return [_reveal(held, system, runs.get(system)) for system, held in holding.items()]
        except IntegrityError:
            raise InputError("Another import stored outputs of the same system meanwhile. Try again.") from None


def _check_can_add(system: str, run: Run | None, record: OutputRecord, *, clashes: bool) -> None:
    if system == GOLD:
        raise InputError("The name 'gold' stands for the data set's references. Give this system another name.")
    if run and run.kind != Run.Kind.IMPORTED:
        raise InputError(f"{system!r} was generated here. Import these outputs under another name.")
    if clashes:
        raise InputError(
            f"{system!r} already has a different output for the id {record.id!r}. "
            "Stored texts are never replaced, so import these under another name."
        )


def _reveal(held: Run, system: str, existing: Run | None) -> tuple[Run, int]:
    facts = held.outputs.aggregate(added=Count("pk"), last=Max("sample", default=0))
    run = existing or held
    if existing:
        held.outputs.update(run=existing)
    run.system, run.staged_at, run.samples = system, None, max(run.samples, facts["last"] + 1)
    run.save(update_fields=["system", "staged_at", "samples"])
    return run, facts["added"]


def _discard(run: Run) -> None:
    delete_in_steps(run.outputs.all())
    run.delete()


def describe_import(run: Run, added: int) -> str:
    if not added:
        return f"{run.label}: these outputs are already imported. Nothing was added."
    counts = tally([run])[run.pk]
    gap = run.dataset.size - run.outputs.filter(sample=0).count()
    return f"{run.label}: {counts}." + (f" It has none for {count(gap, 'example')}." if gap else "")


def export_outputs(dataset: Dataset, system: str | None = None) -> Iterator[str]:
    """One system's outputs as JSON Lines, or those of every system but Gold."""
    runs = [get_run(dataset, system)] if system else dataset.runs.exclude(system=GOLD).order_by("pk")
    whose = f"“{system}”" if system else "all systems"
    record_export(f"the outputs of {whose} on “{dataset}”")
    return _output_lines(runs)


def _output_lines(runs: Iterable[Run]) -> Iterator[str]:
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
