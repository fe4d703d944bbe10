"""Store ratings that were collected elsewhere, in the tables that our own studies use."""

from collections.abc import Mapping
from dataclasses import replace

from django.db import transaction

from annotation.blind.enrolment import next_number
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
from eliteplm.errors import InputError
from eliteplm.names import check_name
from eliteplm.readers import RatingsFile
from eliteplm.readers.rows import normalise
from eliteplm.tasks import TURING
from eliteplm.wording import count, listing
from generation.models import Dataset, Output

_BATCH = 2000


def known_scales(name: str) -> dict[str, tuple[int, int]]:
    """The scales that a study already has, for reading a further file into it."""
    return {each.key: (each.low, each.high) for each in Criterion.objects.filter(campaign__study__name=name.strip())}


@transaction.atomic
def import_ratings(*, name: str, ratings: RatingsFile, dataset: Dataset | None = None) -> tuple[Study, int]:
    """Add ratings to a closed study, made if need be. Returns it with the number of answers that were new."""
    study = _study(check_name(name, of="study"), ratings, dataset)
    criteria = _criteria(study, ratings)
    absent = [record for record in ratings.records if not record.rater]
    ratings = replace(ratings, records=[record for record in ratings.records if record.rater])
    candidates = _candidates(study, ratings)
    for record in absent:
        origin, _ = study.origins.get_or_create(
            example_key=record.item, system=record.system, defaults={"absence": record.status}
        )
        if not origin.absence:
            raise ratings.file.error(f"this text is marked as {record.status}, but it also has ratings.", record.place)
    _join_outputs(study, ratings)
    responses = _responses(study, ratings, candidates)

    rows = Answer.objects.filter(criterion__campaign=study.campaign).values_list("response", "criterion", "value")
    stored = {(response, criterion): value for response, criterion, value in rows}
    new = []
    for record, response in zip(ratings.records, responses, strict=True):
        for key, value in record.answers.items():
            place = (response, criteria[key])
            if place not in stored:
                stored[place] = value
                candidate = candidates[record.item, record.system].pk
                new.append(
                    Answer(response_id=response, candidate_id=candidate, criterion_id=criteria[key], value=value)
                )
            elif stored[place] != value:
                cause = (
                    f"{record.rater!r} already has another answer on {key} for this text. Ratings are never replaced."
                )
                raise ratings.file.error(cause, record.place)
    Answer.objects.bulk_create(new, batch_size=_BATCH)
    return study, len(new)


def describe_ratings(study: Study, ratings: RatingsFile, added: int) -> str:
    if not added:
        return f"These ratings are already in {study.name!r}. Nothing was added."
    raters = [record.rater for record in ratings.records if record.rater]
    return (
        f"Imported {count(len(raters), 'rating')} by {count(len(set(raters)), 'rater')} into {study.name!r}, "
        f"on {listing(list(ratings.scales))}."
    )


def _study(name: str, ratings: RatingsFile, dataset: Dataset | None) -> Study:
    if (study := Study.objects.select_for_update().filter(name=name).first()) is None:
        campaign = Campaign.objects.create(status=Campaign.Status.CLOSED, source_label="Source", text_label="Text")
        study = Study.objects.create(name=name, campaign=campaign, imported=True, simulated=ratings.simulated)
    if not study.imported:
        raise InputError(f"{name!r} collects its own ratings. Import these into a study of another name.")
    if study.campaign.protocol != "single":
        raise InputError(f"{name!r} compares texts on one screen. Import these ratings into a study of another name.")
    if study.simulated != ratings.simulated:
        raise ratings.file.error(f"simulated and real ratings cannot share the study {name!r}.")
    if dataset and study.dataset not in (None, dataset):
        raise InputError(f"{name!r} is joined to the data set {str(study.dataset)!r}, not to {dataset.name!r}.")
    study.dataset = dataset or study.dataset
    study.systems = list(dict.fromkeys([*study.systems, *(record.system for record in ratings.records)]))
    study.save()
    return study


def _criteria(study: Study, ratings: RatingsFile) -> dict[str, int]:
    criteria = {normalise(criterion.key): criterion for criterion in study.campaign.criteria.all()}
    for key, (low, high) in ratings.scales.items():
        if (known := criteria.get(normalise(key))) is None:
            label = key[0].upper() + key[1:].replace("_", " ")
            criteria[normalise(key)] = study.campaign.criteria.create(
                position=len(criteria),
                key=key,
                kind=TURING if key == TURING else "scale",
                label=label,
                low=low,
                high=high,
            )
        elif (known.low, known.high) != (low, high):
            raise InputError(f"In {study.name!r}, {key} already has the scale {known.low}-{known.high}.")
    return {key: criteria[normalise(key)].pk for key in ratings.scales}


def _candidates(study: Study, ratings: RatingsFile) -> dict[tuple[str, str], Candidate]:
    """The candidate for each item and system. They hold no text, because nobody will be shown them."""
    origins = study.origins.exclude(candidate=None).select_related("candidate__item")
    candidates = {(origin.example_key, origin.system): origin.candidate for origin in origins if origin.candidate}
    named = {(record.item, record.system): record.same_text_as for record in ratings.records}
    # A text that the file marks as shared stays one text, so that agreement counts its ratings once.
    copies = {key: (key[0], other) for key, other in named.items() if named.get((key[0], other)) == ""}
    fresh = [key for key in named if key not in candidates and key not in copies]

    for key in study.origins.exclude(absence="").values_list("example_key", "system"):
        if key in named:
            raise ratings.file.error(f"{key[1]!r} has ratings on item {key[0]!r}, where the study has no text of it.")

    campaign = study.campaign
    sources = {key[0]: candidate.item.source_id for key, candidate in candidates.items()}
    missing = list(dict.fromkeys(item for item, _ in fresh if item not in sources))
    made = Source.objects.bulk_create((Source(campaign=campaign) for _ in missing), batch_size=_BATCH)
    sources |= {item: source.pk for item, source in zip(missing, made, strict=True)}
    items = Item.objects.bulk_create(
        (Item(campaign=campaign, source_id=sources[key[0]]) for key in fresh), batch_size=_BATCH
    )
    added = dict(
        zip(
            fresh,
            Candidate.objects.bulk_create((Candidate(item=item) for item in items), batch_size=_BATCH),
            strict=True,
        )
    )
    added |= {key: added.get(first) or candidates[first] for key, first in copies.items() if key not in candidates}
    Origin.objects.bulk_create(
        (
            Origin(study=study, example_key=key[0], system=key[1], candidate=candidate)
            for key, candidate in added.items()
        ),
        batch_size=_BATCH,
    )
    campaign.size += len(items)
    campaign.save(update_fields=["size"])
    return candidates | added


def _join_outputs(study: Study, ratings: RatingsFile) -> None:
    if study.dataset is None:
        return
    known = set(study.dataset.examples.values_list("key", flat=True))
    if stray := next((record for record in ratings.records if record.item not in known), None):
        raise ratings.file.error(f"{study.dataset.name!r} has no example with the id {stray.item!r}.", stray.place)
    stored = Output.objects.filter(run__dataset=study.dataset, run__system__in=study.systems, sample=0)
    outputs = {(key, system): pk for key, system, pk in stored.values_list("example__key", "run__system", "pk")}
    origins = list(study.origins.filter(output=None))
    for origin in origins:
        origin.output_id = outputs.get((origin.example_key, origin.system))
    Origin.objects.bulk_update([origin for origin in origins if origin.output_id], ["output"], batch_size=500)
    if bare := [origin for origin in origins if origin.output_id is None]:
        systems = listing(sorted({repr(origin.system) for origin in bare}))
        ratings.file.note(f"no stored output, and so no metrics, for {count(len(bare), 'item')} of {systems}.")


def _responses(study: Study, ratings: RatingsFile, candidates: Mapping[tuple[str, str], Candidate]) -> list[int]:
    """The id of each record's response."""
    campaign, records = study.campaign, ratings.records
    raters = dict(campaign.participants.values_list("name", "pk"))
    strangers = dict.fromkeys(record.rater for record in records if record.rater not in raters)
    added = [
        Participant(campaign=campaign, name=name, number=number)
        for number, name in enumerate(strangers, next_number(campaign))
    ]
    raters |= {
        participant.name: participant.pk for participant in Participant.objects.bulk_create(added, batch_size=_BATCH)
    }

    stored = Response.objects.filter(assignment__participant__campaign=campaign)
    responses = {
        (rater, item): pk for rater, item, pk in stored.values_list("assignment__participant", "assignment__item", "pk")
    }
    keys = [(raters[record.rater], candidates[record.item, record.system].item_id) for record in records]
    fresh = {key: record for key, record in zip(keys, records, strict=True) if key not in responses}
    assignments = Assignment.objects.bulk_create(
        (Assignment(participant_id=rater, item_id=item) for rater, item in fresh), batch_size=_BATCH
    )
    made = Response.objects.bulk_create(
        (
            Response(
                assignment=assignment, status=record.status, submitted_at=record.submitted_at, seconds=record.seconds
            )
            for assignment, record in zip(assignments, fresh.values(), strict=True)
        ),
        batch_size=_BATCH,
    )
    responses |= {key: response.pk for key, response in zip(fresh, made, strict=True)}
    statuses = dict(stored.values_list("pk", "status"))
    for key, record in zip(keys, records, strict=True):
        if (status := statuses[responses[key]]) != record.status:
            raise ratings.file.error(
                f"this rating is already stored as {status}. Import into a new study.", record.place
            )
    return [responses[key] for key in keys]
