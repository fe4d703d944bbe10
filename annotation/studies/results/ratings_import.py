"""Store ratings that were collected elsewhere, in the tables that our own studies use."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery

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
from annotation.studies.new_study import new_study
from eliteplm.errors import InputError
from eliteplm.names import check_name
from eliteplm.readers import RatingRecord, RatingsFile
from eliteplm.readers.rows import normalise
from eliteplm.wording import count, listing
from generation.models import Dataset, Output
from workbench.staging import (
    Progress,
    chunks,
    insert,
    no_progress,
    short_transaction,
)


def known_scales(name: str) -> dict[str, tuple[int, int]]:
    """The scales that a study already has, for reading a further file into it."""
    return {each.key: (each.low, each.high) for each in Criterion.objects.filter(campaign__study__name=name.strip())}


def import_ratings(
    *, name: str, ratings: RatingsFile, dataset: Dataset | None = None, progress: Progress = no_progress
) -> tuple[Study, int]:
    """Add ratings to a closed study, made if need be. Returns it with the number of answers that were new."""
    name = check_name(name, of="study")
    with transaction.atomic():
        # What joins a study that can be seen must arrive all at once.
        if study := Study.objects.select_for_update().filter(name=name).first():
            _check_fits(study, ratings, dataset)
            return study, _Writer(study, ratings, dataset).write(no_progress)
    campaign = Campaign(
        status=Campaign.Status.CLOSED, protocol=ratings.protocol, source_label="Source", text_label="Text"
    )
    with new_study(name, campaign, imported=True, simulated=ratings.simulated) as study:
        added = _Writer(study, ratings, dataset).write(progress)
    return study, added


def describe_ratings(study: Study, ratings: RatingsFile, added: int) -> str:
    if not added:
        return f"These ratings are already in {study.name!r}. Nothing was added."
    return (
        f"Imported {count(ratings.ratings, 'rating')} by {count(len(ratings.raters), 'rater')} into {study.name!r}, "
        f"on {listing([question.key for question in ratings.questions])}."
    )


def _check_fits(study: Study, ratings: RatingsFile, dataset: Dataset | None) -> None:
    if not study.imported:
        raise InputError(f"{study.name!r} collects its own ratings. Import these into a study of another name.")
    if study.campaign.protocol != ratings.protocol:
        raise ratings.file.error(
            f"its protocol is {ratings.protocol}, and that of {study.name!r} is {study.campaign.protocol}."
        )
    if study.simulated != ratings.simulated:
        raise ratings.file.error(f"simulated and real ratings cannot share the study {study.name!r}.")
    if dataset and study.dataset not in (None, dataset):
        raise InputError(f"{study.name!r} is joined to the data set {str(study.dataset)!r}, not to {dataset.name!r}.")


class _Writer:
    """Stores a chunk at a time, and looks up only what that chunk needs. Its candidates hold no text."""

    def __init__(self, study: Study, ratings: RatingsFile, dataset: Dataset | None) -> None:
        self.study, self.campaign, self.ratings, self.file = study, study.campaign, ratings, ratings.file
        study.dataset, study.systems = dataset or study.dataset, list(dict.fromkeys([*study.systems, *ratings.systems]))
        study.save()
        self.criteria = self._criteria()
        self.raters = dict(self.campaign.participants.values_list("name", "pk"))
        self.excluded = set(self.campaign.participants.filter(excluded=True).values_list("name", flat=True))
        if barred := sorted(map(repr, self.excluded.intersection(ratings.raters))):
            self.file.note(f"the ratings of {listing(barred)} do not count, since this study has excluded them.")
        names = [name for name in ratings.raters if name not in self.raters]
        people = (
            Participant(campaign=self.campaign, name=name, number=number)
            for number, name in enumerate(names, next_number(self.campaign))
        )
        self.raters |= {each.name: each.pk for each in Participant.objects.bulk_create(people, 500)}

    def _criteria(self) -> dict[str, int]:
        criteria = {normalise(criterion.key): criterion for criterion in self.campaign.criteria.all()}
        for question in self.ratings.questions:
            if (known := criteria.get(normalise(question.key))) is None:
                criteria[normalise(question.key)] = self.campaign.criteria.create(
                    position=len(criteria), **asdict(question)
                )
            elif (known.low, known.high, known.kind, tuple(known.options)) != (
                question.low,
                question.high,
                question.kind,
                question.options,
            ):
                raise InputError(
                    f"In {self.study.name!r}, {question.key} already has the scale {known.low}-{known.high}."
                )
        return {question.key: criteria[normalise(question.key)].pk for question in self.ratings.questions}

    def write(self, progress: Progress) -> int:
        added = 0
        for chunk in chunks(self.ratings.read(), "Storing", progress, self.ratings.rows):
            records = [side for record in chunk for side in _both_sides(self._with_exclusion(record))]
            with short_transaction(self.study):
                added += self._answers([each for each in records if each.rater], self._origins(records))
        self.campaign.size = self.campaign.items.count()
        self.campaign.save(update_fields=["size"])
        if self.study.dataset:
            bare = self.study.origins.filter(output=None)
            if systems := sorted(map(repr, set(bare.values_list("system", flat=True)))):
                self.file.note(
                    f"no stored output, and so no metrics, for {count(bare.count(), 'item')} of {listing(systems)}."
                )
        return added

    def _with_exclusion(self, record: RatingRecord) -> RatingRecord:
        barred = record.rater in self.excluded and record.status == Response.Status.COUNTED
        return replace(record, status=Response.Status.EXCLUDED.value) if barred else record

    def _text_of(self, item: str, system: str, opponent: str) -> tuple[tuple[str, ...], str]:
        """Its screen, and its text on that. A text that the file marks as shared stays one text."""
        own, other = (self.ratings.copies.get((item, each), each) for each in (system, opponent))
        return (item, *(() if self.campaign.protocol == "side-by-side" else sorted((own, other)))), own

    def _origins(self, records: Sequence[RatingRecord]) -> dict[tuple[str, str, str], Origin]:
        keys, dataset = {record.item for record in records}, self.study.dataset
        known = set(dataset.examples.filter(key__in=keys).values_list("key", flat=True)) if dataset else keys
        stored = self.study.origins.filter(example_key__in=keys)
        origins = {
            (each.example_key, each.system, each.opponent): each
            for each in stored.select_related("candidate__item__source")
        }
        texts = {self._text_of(*key): each.candidate for key, each in origins.items() if each.candidate}
        items = {screen: candidate.item for (screen, _), candidate in texts.items()}
        sources = {screen[0]: item.source for screen, item in items.items()}
        for record in records:
            if record.item not in known:
                raise self.file.error(f"{str(dataset)!r} has no example with the id {record.item!r}.", record.place)
            if (key := (record.item, record.system, record.opponent)) not in origins:
                origins[key] = Origin(study=self.study, example_key=key[0], system=key[1], opponent=key[2])
                if record.rater:
                    screen, _ = text = self._text_of(*key)
                    source = sources.setdefault(record.item, Source(campaign=self.campaign))
                    item = items.setdefault(screen, Item(campaign=self.campaign, source=source))
                    origins[key].candidate = texts.setdefault(text, Candidate(item=item))
                else:
                    origins[key].absence = record.status
            if bool(record.rater) != bool(origins[key].candidate):
                raise self.file.error("this text has ratings, and also a score by rule.", record.place)
        made: dict[Any, Any] = {Source: sources, Item: items, Candidate: texts, Origin: origins}
        for model, rows in made.items():
            model.objects.bulk_create([each for each in rows.values() if each.pk is None])
        if dataset:
            outputs = Output.objects.filter(
                example__dataset=dataset, example__key=OuterRef("example_key"), run__system=OuterRef("system"), sample=0
            )
            stored.filter(output=None).update(output=Subquery(outputs.values("pk")[:1]))
        return origins

    def _answers(self, records: Sequence[RatingRecord], origins: dict[tuple[str, str, str], Origin]) -> int:
        rated = [
            (record, text)
            for record in records
            if (text := origins[record.item, record.system, record.opponent].candidate)
        ]
        earlier = Response.objects.filter(assignment__item__in={text.item_id for _, text in rated}).select_related(
            "assignment"
        )
        responses = {(each.assignment.participant_id, each.assignment.item_id): each for each in earlier}
        rows = Answer.objects.filter(candidate__in={text.pk for _, text in rated}).values_list(
            "response", "candidate", "criterion", "value"
        )
        stored, moved = {row[:3]: row[3] for row in rows}, set()
        for record, text in rated:
            if (key := (self.raters[record.rater], text.item_id)) not in responses:
                facts = {name: getattr(record, name) for name in ("status", "submitted_at", "seconds", "comments")}
                responses[key] = Response(
                    assignment=Assignment(participant_id=key[0], item_id=key[1], closed=True), **facts
                )
            assignment = (response := responses[key]).assignment
            if response.status != record.status:
                raise self.file.error(
                    f"this rating is already stored as {response.status}. Import into a new study.", record.place
                )
            if record.position and text.pk not in assignment.order:
                assignment.order += [None] * (record.position - len(assignment.order))
                assignment.order[record.position - 1] = text.pk
                moved |= {assignment} if assignment.pk else set()
        fresh = [response for response in responses.values() if response.pk is None]
        Assignment.objects.bulk_update(moved, ["order"])
        Assignment.objects.bulk_create([response.assignment for response in fresh])
        Response.objects.bulk_create(fresh)

        new = []
        for record, text in rated:
            for name, value in record.answers.items():
                place = (responses[self.raters[record.rater], text.item_id].pk, text.pk, self.criteria[name])
                new += [(*place, value)] if place not in stored else []
                if stored.setdefault(place, value) != value:
                    cause = (
                        f"{record.rater!r} already has another answer on {name} for this text. Ratings are "
                        f"never replaced."
                    )
                    raise self.file.error(cause, record.place)
        insert(Answer, "response_id candidate_id criterion_id value", new)
        return len(new)


def _both_sides(record: RatingRecord) -> list[RatingRecord]:
    """A choice between two texts says as much about the opponent, whether or not the file has a row for that."""
    if not (record.opponent and record.rater):
        return [record]
    answers = {key: round(1 - value, 12) for key, value in record.answers.items()}
    position = record.position and max(1, 3 - record.position)
    return [record, replace(record, system=record.opponent, opponent=record.system, answers=answers, position=position)]
