"""Store, find and export data sets."""

import hashlib
import json
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from eliteplm.errors import InputError, unknown
from eliteplm.metrics.tokens import LetterCount
from eliteplm.names import GOLD, check_name
from eliteplm.readers import ExampleRecord
from eliteplm.tasks import get_task
from generation.models import Dataset, Example, Output, Run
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

OUTPUT_COLUMNS = "run_id example_id sample text status stop_reason source_cut looping error"


def get_dataset(name: str) -> Dataset:
    try:
        return Dataset.objects.get(name=name)
    except Dataset.DoesNotExist:
        raise unknown("data set", name, Dataset.objects.values_list("name", flat=True)) from None


def import_dataset(
    *, name: str, task: str, examples: Iterable[ExampleRecord], note: str = "", progress: Progress = no_progress
) -> tuple[Dataset, bool]:
    """Store a data set, with its first references as the system "gold".

    Returns it and whether it is new: the same examples under the same name are stored once.
    """
    name, task = check_name(name, of="data set"), get_task(task).key
    digest, letters = hashlib.sha256(), LetterCount()
    dataset = Dataset(name=hidden_name(), task=task, note=note, size=0, staged_at=timezone.now())
    with staging(Dataset, delete_dataset) as staged, tempfile.TemporaryFile("w+") as checked:
        # The whole file is checked first, so that a fault in its last row costs no writing.
        for chunk in chunks(examples, "Checking", progress):
            lines = "".join(json.dumps([each.id, each.source, each.references, each.answer]) + "\n" for each in chunk)
            checked.write(lines)
            digest.update(lines.encode())
            letters.add(text for each in chunk for text in each.references or [each.source])
            dataset.size += len(chunk)
            dataset.has_answers |= any(each.answer for each in chunk)
        dataset.digest, dataset.tokenizer = digest.hexdigest(), letters.tokenizer
        if not Dataset.objects.filter(name=name).exists():
            dataset.save()
            staged.append(dataset)
            checked.seek(0)
            for chunk_of_rows in chunks(enumerate(map(json.loads, checked)), "Storing", progress, dataset.size):
                _store_examples(dataset, chunk_of_rows)
            with suppress(IntegrityError), transaction.atomic():  # someone else took the name meanwhile
                including_hidden(Dataset).filter(pk=dataset.pk).update(name=name, staged_at=None)
    stored = Dataset.objects.get(name=name)
    if (stored.task, stored.digest) != (task, dataset.digest):
        raise InputError(f"A different data set is already named {name!r}. Choose another name.")
    return stored, stored == dataset


def _store_examples(dataset: Dataset, chunk: Sequence[tuple[int, Any]]) -> None:
    rows = [
        (dataset.pk, place, key, source, json.dumps(references), answer)
        for place, (key, source, references, answer) in chunk
    ]
    firsts = {place: row[2][0] for place, row in chunk if row[2]}
    with short_transaction(dataset):
        insert(Example, "dataset_id position key source references answer", rows)
        if firsts:
            gold, _ = Run.objects.get_or_create(dataset=dataset, system=GOLD, kind=Run.Kind.REFERENCE)
            stored = dataset.examples.filter(position__range=(chunk[0][0], chunk[-1][0])).values_list("position", "pk")
            outputs = (
                (gold.pk, pk, 0, firsts[place], "ok", "", False, False, "") for place, pk in stored if place in firsts
            )
            insert(Output, OUTPUT_COLUMNS, outputs)


def delete_dataset(dataset: Dataset) -> None:
    delete_in_steps(Output.objects.filter(run__dataset=dataset), dataset.examples.all())
    dataset.delete()


def export_dataset(dataset: Dataset) -> Iterator[str]:
    """The data set as JSON Lines."""
    record_export(f"the data set “{dataset}”")
    return map(_as_line, dataset.examples.order_by("position").iterator())


def _as_line(example: Example) -> str:
    return json_line(id=example.key, source=example.source, references=example.references, answer=example.answer)
