"""Read a study's bundle."""

from itertools import count

import numpy as np
from django.db import DataError, IntegrityError, transaction

from annotation.blind.models import (
    Answer,
    Assignment,
    Campaign,
    Candidate,
    Criterion,
    Item,
    Participant,
    Response,
    Source,
)
from annotation.studies.models import Origin, Study
from annotation.studies.results.allowance import allowance_of, describe_course
from annotation.studies.results.bundle import schema
from annotation.studies.results.unblinding import unblind
from eliteplm.blinding import STEPS
from eliteplm.documents import load_json, validate
from eliteplm.errors import InputError
from eliteplm.metrics import Scores
from eliteplm.names import GOLD, check_name
from eliteplm.questions import Reply, kind_of
from eliteplm.readers import ExampleRecord, InputFile
from generation.datasets.examples import import_dataset
from generation.models import Dataset, Output, Run
from generation.scores.storage import store_scores

_BATCH = 2000


def read_bundle(file: InputFile) -> schema.Bundle:
    content = load_json(file)
    if not isinstance(content, dict) or content.get("format") != schema.FORMAT:
        raise file.error("this is not a study bundle.")
    if isinstance(content.get("version"), int) and content["version"] > schema.VERSION:
        raise file.error(f"it has version {content['version']} of the format. Upgrade ElitePLM to open it.")
    return validate(schema.Bundle, content, file)


def import_bundle(file: InputFile, *, name: str = "") -> Study:
    """Store a bundle as a closed study, with a data set of its own that holds the sampled sources."""
    bundle = read_bundle(file)
    name = check_name(name or bundle.name, of="study")
    if Study.objects.filter(name=name).exists():
        raise InputError(f"A study is already named {name!r}. Give this one another name (--name).")
    try:
        with transaction.atomic():
            return _store(bundle, name)
    except InputError as error:
        raise file.error(str(error)) from error
    except (LookupError, ValueError, IntegrityError, DataError) as error:
        raise file.error(f"the bundle is damaged: its parts do not fit together ({error}).") from error


Candidates = dict[tuple[int, int], Candidate]
"""By the places of the item, and of the text within it."""


def _store(bundle: schema.Bundle, name: str) -> Study:
    dataset = _store_dataset(bundle.dataset) if bundle.dataset else None
    campaign = Campaign.objects.create(
        status=Campaign.Status.CLOSED, size=len(bundle.items), **bundle.presentation.model_dump()
    )
    study = Study.objects.create(
        name=name,
        dataset=dataset,
        campaign=campaign,
        imported=True,
        interim_copy=bundle.interim,
        design=bundle.design.model_dump() if bundle.design else {},
        ratings_wanted=bundle.ratings_wanted,
        **bundle.facts.model_dump(),
    )
    for step in study.cleanup:
        if step not in STEPS:
            raise InputError(f"there is no clean-up step {step!r}.")
    criteria = {
        each.key: Criterion.objects.create(campaign=campaign, position=position, **each.model_dump())
        for position, each in enumerate(bundle.criteria)
    }
    items, candidates = _store_items(bundle, campaign)
    _store_origins(bundle, study, candidates)
    responses = _store_responses(bundle, study, items, candidates)
    _store_answers(bundle, responses, criteria, candidates)
    # These fail here, not in the report, if an opponent, a position or the deciding criterion is missing.
    results = unblind(study)
    if describe_course(study):
        results.observations(results.deciding)
        allowance_of(study, len(responses))
    return study


def _store_items(bundle: schema.Bundle, campaign: Campaign) -> tuple[list[Item], Candidates]:
    sources = [Source(campaign=campaign, **each.model_dump()) for each in bundle.sources]
    Source.objects.bulk_create(sources, _BATCH)
    items = [Item(campaign=campaign, source=sources[each.source]) for each in bundle.items]
    Item.objects.bulk_create(items, _BATCH)
    candidates = {
        (number, place): Candidate(item=items[number], text=text)
        for number, item in enumerate(bundle.items)
        for place, text in enumerate(item.texts)
    }
    Candidate.objects.bulk_create(candidates.values(), _BATCH)
    return items, candidates


def _store_origins(bundle: schema.Bundle, study: Study, candidates: Candidates) -> None:
    stored = Output.objects.filter(run__dataset=study.dataset).values_list("example__key", "run__system", "pk")
    outputs = {(key, system): pk for key, system, pk in stored}
    origins = []
    for each in bundle.origins:
        if each.system not in study.systems:
            raise InputError(f"the system {each.system!r} is not in the design.")
        origin = Origin(
            study=study,
            example_key=each.id,
            system=each.system,
            output_id=outputs.get((each.id, each.system)),
            absence=each.absence,
            opponent=each.opponent,
            candidate=candidates[each.shown_as] if each.shown_as else None,
        )
        origins.append(origin)
    Origin.objects.bulk_create(origins, _BATCH)


def _store_responses(bundle: schema.Bundle, study: Study, items: list[Item], candidates: Candidates) -> list[Response]:
    excluded = set(bundle.excluded_raters)
    raters = {}
    skippers = {rater for rater, _ in bundle.skips}
    for number in sorted(excluded | skippers | {response.rater for response in bundle.responses}):
        name = study.pseudonym(number)
        raters[number] = Participant(campaign=study.campaign, name=name, number=number, excluded=number in excluded)
    Participant.objects.bulk_create(raters.values(), _BATCH)
    responses = []
    for each in bundle.responses:
        order = [candidates[each.item, place].pk for place in each.order]
        assignment = Assignment(participant=raters[each.rater], item=items[each.item], order=order)
        responses.append(
            Response(assignment=assignment, status=each.status, submitted_at=each.submitted_at, seconds=each.seconds)
        )
    Assignment.objects.bulk_create([response.assignment for response in responses], _BATCH)
    skips = [Assignment(participant=raters[rater], item=items[item], skipped=True) for rater, item in bundle.skips]
    Assignment.objects.bulk_create(skips, _BATCH)
    return Response.objects.bulk_create(responses, _BATCH)


def _store_answers(
    bundle: schema.Bundle, responses: list[Response], criteria: dict[str, Criterion], candidates: Candidates
) -> None:
    answers = []
    for number, (response, each) in enumerate(zip(responses, bundle.responses, strict=True), 1):
        details = {(place, key): detail for place, key, detail in each.details}
        for place, key, value in each.answers:
            criterion = criteria[key]
            detail = details.get((place, key))
            if not criterion.low <= value <= criterion.high:
                raise InputError(f"in responses.{number}, {value:g} is outside the scale of {key}.")
            if not kind_of(criterion.question).is_valid(criterion.question, Reply(value, detail)):
                raise InputError(f"in responses.{number}, the answer to {key} is not one that its question takes.")
            candidate = candidates[each.item, place]
            answers.append(
                Answer(response=response, candidate=candidate, criterion=criterion, value=value, detail=detail)
            )
    Answer.objects.bulk_create(answers, _BATCH)


def _store_dataset(data: schema.BundleDataset) -> Dataset:
    names = (data.name if number == 1 else f"{data.name[:190]} ({number})" for number in count(1))
    name = next(name for name in names if not Dataset.objects.filter(name=name).exists())
    examples = [ExampleRecord(each.id, each.source, tuple(each.references), each.answer) for each in data.examples]
    dataset, _ = import_dataset(name=name, task=data.task, examples=examples, note=data.note)
    dataset.tokenizer = data.tokenizer
    dataset.save(update_fields=["tokenizer"])
    keys = dict(dataset.examples.values_list("key", "pk"))
    for each in data.runs:
        run, _ = dataset.runs.update_or_create(
            system=each.system,
            defaults={
                "kind": Run.Kind.REFERENCE if each.system == GOLD else Run.Kind.IMPORTED,
                "plan": each.plan,
                "environment": each.environment,
                "warnings": each.warnings,
                "scored_outputs": len(each.outputs) if each.scores else 0,
            },
        )
        if each.system != GOLD:
            outputs = (
                Output(run=run, example_id=keys[output.id], **output.model_dump(exclude={"id"}))
                for output in each.outputs
            )
            Output.objects.bulk_create(outputs, _BATCH)
        for score in each.scores:
            grams = None if score.grams is None else np.array(score.grams, dtype=np.uint32)
            scores = Scores(
                score.metric, score.signature, score.keys, np.array(score.rows, dtype=float), score.note, grams
            )
            scores.only(scores.keys).estimate()  # fails here, not in the report, if the statistics are malformed
            store_scores(run, scores, summary=score.whole.as_json())
    return dataset
