"""Create a study: copy its texts, without their authors, to the annotator's side."""

import random
from collections.abc import Sequence
from dataclasses import asdict

from django.db import transaction

from annotation.blind.models import Campaign, Candidate, Criterion, Item, Slot, Source
from annotation.studies.models import Origin, Study
from annotation.studies.sampling import draw_sample
from eliteplm.errors import InputError
from eliteplm.names import check_name
from eliteplm.tasks import TURING_QUESTION, get_task
from generation.models import Dataset, Example, Output, Run
from generation.outputs import get_run

DEFAULT_SAMPLE = 500
MAX_RATINGS_PER_ITEM = 100

# Sources are finished a block at a time, so a study that stops early has whole sources, rated for every system.
_BLOCK = 10


@transaction.atomic
def create_study(
    *,
    name: str,
    dataset: Dataset,
    systems: Sequence[str],
    sample: int = DEFAULT_SAMPLE,
    ratings_per_item: int = 3,
    seed: int = 0,
    draft: bool = False,
    simulated: bool = False,
) -> Study:
    """Create a study with the task's rubric and the Turing question, and open it unless `draft`."""
    name = check_name(name, of="study")
    if Study.objects.filter(name=name).exists():
        raise InputError(f"A study is already named {name!r}.")
    if sample < 1 or not 1 <= ratings_per_item <= MAX_RATINGS_PER_ITEM:
        raise InputError(f"A study needs at least one source, and 1 to {MAX_RATINGS_PER_ITEM} ratings an item.")
    runs = _finished_runs(dataset, systems)
    drawn = draw_sample(runs, size=sample, seed=seed)
    task = get_task(dataset.task)
    campaign = Campaign.objects.create(
        status=Campaign.Status.DRAFT if draft else Campaign.Status.OPEN,
        instructions=task.instructions,
        source_label=task.source_label,
        text_label=task.text_label,
    )
    Criterion.objects.bulk_create(
        Criterion(campaign=campaign, position=position, **asdict(question))
        for position, question in enumerate((*task.rubric, TURING_QUESTION))
    )
    study = Study.objects.create(
        name=name,
        dataset=dataset,
        campaign=campaign,
        systems=[run.system for run in runs],
        ratings_per_item=ratings_per_item,
        seed=seed,
        sources_eligible=drawn.eligible,
        sources_uncovered=drawn.uncovered,
        simulated=simulated,
    )
    for start in range(0, len(drawn.keys), _BLOCK):
        examples = list(dataset.examples.filter(key__in=drawn.keys[start : start + _BLOCK]))
        items = _copy_texts(study, runs, examples)
        _add_slots(campaign, items, ratings_per_item)
    if not campaign.size:
        raise InputError("Every output in the sample is empty or failed, so there is nothing to rate.")
    campaign.save(update_fields=["size"])
    return study


def _finished_runs(dataset: Dataset, systems: Sequence[str]) -> list[Run]:
    runs = [get_run(dataset, system) for system in systems]
    if not runs:
        raise InputError("A study needs at least one system.")
    for run in runs:
        if runs.count(run) > 1:
            raise InputError(f"The system {run.system!r} is listed twice.")
        if run.kind == Run.Kind.GENERATED and run.job and run.job.is_active:
            raise InputError(f"{run.system!r} is still being generated. Wait for it, or cancel it first.")
    return runs


def _copy_texts(study: Study, runs: Sequence[Run], examples: Sequence[Example]) -> list[Item]:
    campaign = study.campaign
    copies = Source.objects.bulk_create(
        Source(campaign=campaign, text=each.source, answer=each.answer) for each in examples
    )
    sources = {example.pk: copy for example, copy in zip(examples, copies, strict=True)}
    outputs = list(Output.objects.filter(run__in=runs, example__in=examples, sample=0).order_by("run", "example"))

    texts = list({(each.example_id, each.text.strip()) for each in outputs if each.status == Output.Status.OK})
    # Not the study's seed: anyone who guessed it could work out the authors from the order.
    random.SystemRandom().shuffle(texts)
    items = Item.objects.bulk_create(Item(campaign=campaign, source=sources[example]) for example, _ in texts)
    candidates = {key: Candidate(item=item, text=key[1]) for key, item in zip(texts, items, strict=True)}
    Candidate.objects.bulk_create(candidates.values())

    keys, systems = {each.pk: each.key for each in examples}, {run.pk: run.system for run in runs}
    Origin.objects.bulk_create(
        Origin(
            study=study,
            example_key=keys[output.example_id],
            system=systems[output.run_id],
            output=output,
            candidate=candidates.get((output.example_id, output.text.strip())),
            absence="" if output.status == Output.Status.OK else output.status,
        )
        for output in outputs
    )
    return items


def _add_slots(campaign: Campaign, items: Sequence[Item], seats: int) -> None:
    slots: list[Slot] = []
    for seat in range(seats):
        for item in random.SystemRandom().sample(items, len(items)):
            slots.append(Slot(campaign=campaign, item=item, seat=seat, rank=campaign.size * seats + len(slots)))
    Slot.objects.bulk_create(slots)
    campaign.size += len(items)
