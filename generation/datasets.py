"""Store, find and export data sets."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import astuple

from django.db import transaction

from eliteplm.errors import InputError, unknown
from eliteplm.metrics.tokens import choose_tokenizer
from eliteplm.names import GOLD, check_name
from eliteplm.readers import ExampleRecord
from eliteplm.tasks import get_task
from generation.models import Dataset, Example, Output, Run


def get_dataset(name: str) -> Dataset:
    try:
        return Dataset.objects.get(name=name)
    except Dataset.DoesNotExist:
        raise unknown("data set", name, Dataset.objects.values_list("name", flat=True)) from None


def import_dataset(*, name: str, task: str, examples: Sequence[ExampleRecord], note: str = "") -> tuple[Dataset, bool]:
    """Store a data set, with its first references as the system "gold".

    Returns it and whether it is new: the same examples under the same name are stored once.
    """
    name = check_name(name, of="data set")
    digest = hashlib.sha256()
    for example in examples:
        digest.update(json.dumps(astuple(example)).encode())
    facts = {
        "task": get_task(task).key,
        "digest": digest.hexdigest(),
        "note": note,
        "size": len(examples),
        "has_answers": any(example.answer for example in examples),
        "tokenizer": choose_tokenizer(text for example in examples for text in example.references or [example.source]),
    }
    with transaction.atomic():
        dataset, created = Dataset.objects.get_or_create(name=name, defaults=facts)
        if created:
            _store_examples(dataset, examples)
        elif (dataset.task, dataset.digest) != (task, facts["digest"]):
            raise InputError(f"A different data set is already named {name!r}. Choose another name.")
    return dataset, created


def _store_examples(dataset: Dataset, records: Sequence[ExampleRecord]) -> None:
    examples = Example.objects.bulk_create(
        (
            Example(
                dataset=dataset,
                position=position,
                key=record.id,
                source=record.source,
                references=list(record.references),
                answer=record.answer,
            )
            for position, record in enumerate(records)
        ),
        batch_size=500,
    )
    if referenced := [example for example in examples if example.references]:
        gold = Run.objects.create(dataset=dataset, system=GOLD, kind=Run.Kind.REFERENCE)
        Output.objects.bulk_create(
            (Output(run=gold, example=each, text=each.references[0], status=Output.Status.OK) for each in referenced),
            batch_size=500,
        )


def export_dataset(dataset: Dataset) -> Iterator[str]:
    """The data set as JSON Lines."""
    for example in dataset.examples.order_by("position").iterator():
        yield json_line(id=example.key, source=example.source, references=example.references, answer=example.answer)


def json_line(**record: object) -> str:
    line = json.dumps(record, ensure_ascii=False)
    # JSON allows these three unescaped, but many programs end a line at them.
    for character in "\x85\u2028\u2029":
        line = line.replace(character, f"\\u{ord(character):04x}")
    return line + "\n"
