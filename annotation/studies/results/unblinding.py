"""Join a study's answers with the authors of its texts."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from annotation.blind.models import Answer, Response
from annotation.studies.models import Study
from eliteplm.stats import Preference, Preferences, Rating, Ratings, Scale
from eliteplm.stats.estimate import YES_OR_NO
from eliteplm.tasks import Question

OPTION = "option"
"""The kind of measure that says whether one option of a choice was picked."""


@dataclass(frozen=True)
class Judgment:
    """One rater's answers about one text. `position` counts from 1 where the screen had several."""

    rater: str
    """A pseudonym."""
    name: str
    status: str
    submitted_at: datetime | None
    seconds: float | None
    answers: dict[str, float] = field(default_factory=dict)
    response: int = 0
    comments: dict[str, str] = field(default_factory=dict)
    position: int | None = None
    opponent: str = ""
    is_copy: bool = False
    """It also stands for another system, or pair, with the same text."""


@dataclass
class Entry:
    """One system's text for one source, with all that was said of it."""

    source: str
    system: str
    absence: str
    """Why nobody saw it: "empty" or "failed"."""
    same_text_as: str | None = None
    shown: bool = False
    judgments: list[Judgment] = field(default_factory=list)
    counted: list[Judgment] = field(default_factory=list)
    rulings: dict[str, float] = field(default_factory=dict)
    """Its share against each opponent that it was not shown with: a text beats none, and equals tie."""


@dataclass(frozen=True)
class Results:
    study: Study
    questions: list[Question]
    entries: list[Entry]

    @cached_property
    def in_report(self) -> list[Entry]:
        """The rated texts, and those beside them that are scored by rule.

        A score by rule must not weigh too much or too little early on. So an absent text counts once the same system's
        nearest earlier text has been rated. Where there is none, and for a pair, it counts once its source has been.
        """
        rated = {entry.source for entry in self.entries if entry.counted}
        waiting = {entry.source for entry in self.entries if entry.shown} - rated
        shown = [] if self.study.campaign.is_paired else [entry for entry in self.entries if entry.shown]
        nearest, found = {entry.system: entry for entry in reversed(shown)}, []
        for entry in self.entries:
            if shown and entry.shown:
                nearest[entry.system] = entry
            twin = nearest.get(entry.system)
            is_due = twin.counted if twin else rated and entry.source not in waiting
            if entry.counted or (is_due and (entry.absence or entry.rulings)):
                found.append(entry)
        return found

    @cached_property
    def measures(self) -> list[Question]:
        """What has a mean: each question but the comments, and of a choice, each option."""
        found = []
        for question in self.questions:
            found += [] if question.kind in ("choice", "comment") else [question]
            found += (
                Question(f"{question.key}={option}", f"{question.label}: {option}", "", 0, 1, kind=OPTION)
                for option in question.options
            )
        return found

    @property
    def deciding(self) -> Question:
        """The question that rounds and looks go by."""
        return {each.key: each for each in self.questions}[self.study.design["criterion"]]

    def ratings(self, question: Question) -> Ratings:
        """Its counted ratings. An empty or failed output gets the lowest score, and "machine"."""
        key, factor = question.key, 1 if question.kind in ("scale", "choice") else 100
        rows = [
            Rating(entry.source, entry.system, judgment.rater, factor * judgment.answers[key], entry.same_text_as)
            for entry in self.in_report
            for judgment in entry.counted
            if key in judgment.answers
        ]
        if question.kind == "choice":
            return Ratings.of(rows, Scale(question.low, question.high, 1, "nominal"))
        if question.kind != OPTION:
            rows += [Rating(each.source, each.system, None, question.low) for each in self.in_report if each.absence]
        values = {row.value for row in rows}
        continuous = len(values) > 11 and any(value % 0.5 for value in values)
        return Ratings.of(
            rows, YES_OR_NO if factor > 1 else Scale.of_points(question.low, question.high, continuous=continuous)
        )

    def preferences(self, question: Question) -> Preferences:
        choices = []
        for entry in self.in_report:
            choices += [
                Preference(
                    entry.source, entry.system, each.opponent, each.rater, each.answers[question.key], each.is_copy
                )
                for each in entry.counted
                if question.key in each.answers
            ]
            choices += [
                Preference(entry.source, entry.system, other, None, share) for other, share in entry.rulings.items()
            ]
        return Preferences.of(choice for choice in choices if choice.a < choice.b)


def unblind(study: Study, *, counting: Collection[str] = ("counted",)) -> Results:
    """`counting` are the statuses that enter the means."""
    questions = {criterion.pk: criterion.question for criterion in study.campaign.criteria.all()}
    judgments = _judgments(study, questions)
    origins = list(
        study.origins.order_by("pk").values_list("example_key", "system", "opponent", "candidate", "absence")
    )
    entries = {(source, system): Entry(source, system, absence) for source, system, _, _, absence in origins}
    absent = {key for key, entry in entries.items() if entry.absence}
    first_author: dict[int, str] = {}
    for source, system, opponent, candidate, absence in origins:
        entry = entries[source, system]
        if candidate is None:
            if opponent:
                entry.rulings[opponent] = (1 + ((source, opponent) in absent) - bool(absence)) / 2
            continue
        is_copy, author = candidate in first_author, first_author.setdefault(candidate, system)
        said = judgments.get(candidate, [])
        entry.shown, entry.same_text_as = True, entry.same_text_as or (None if author == system else author)
        entry.judgments += (
            [replace(each, opponent=opponent, is_copy=is_copy) for each in said] if opponent or is_copy else said
        )
    for entry in entries.values():
        entry.counted = [judgment for judgment in entry.judgments if judgment.status in counting]
    found = list(entries.values())
    return Results(study, list(questions.values()), _in_contention(study, found) if study.finds_best else found)


def _in_contention(study: Study, entries: list[Entry]) -> list[Entry]:
    """Each system's texts for the sources that a search reached while it was in.

    Beyond those it would be scored only where it wrote nothing, or the same as another system.
    """
    places = {source: place for place, source in enumerate(dict.fromkeys(each.source for each in entries), 1)}
    reached = max((places[each.source] for each in entries if each.judgments), default=0)
    reach = {system: sources for each in study.rounds for system, sources in each["left"].items()}
    return [each for each in entries if places[each.source] <= reach.get(each.system, reached)]


def _judgments(study: Study, questions: dict[int, Question]) -> dict[int, list[Judgment]]:
    """For each candidate, in the order in which they were given."""
    # Answers are read first: a response that arrives between the two queries is then left out whole.
    answers = list(
        Answer.objects.filter(criterion__in=questions).values_list("response", "candidate", "criterion", "value")
    )
    has_more = study.campaign.protocol != "single" or any(each.kind == "comment" for each in questions.values())
    fields = [
        "pk",
        "assignment__participant__number",
        "assignment__participant__name",
        "status",
        "submitted_at",
        "seconds",
    ]
    responses = Response.objects.filter(assignment__participant__campaign=study.campaign_id)
    facts: dict[int, Any] = {
        row[0]: row[1:] for row in responses.values_list(*fields, *(["comments", "assignment__order"] * has_more))
    }
    found: dict[int, dict[int, Judgment]] = {}
    for response, candidate, criterion, value in answers:
        own = found.setdefault(candidate, {})
        if response not in own:
            if response not in facts:  # erased meanwhile
                continue
            number, name, status, at, seconds, *more = facts[response]
            comments, order = more or ({}, ())
            position = order.index(candidate) + 1 if len(order) > 1 and candidate in order else None
            own[response] = Judgment(
                study.pseudonym(number), name, status, at, seconds, {}, response, comments, position
            )
        question = questions[criterion]
        own[response].answers[question.key] = value
        for place, option in enumerate(question.options):
            own[response].answers[f"{question.key}={option}"] = float(value == place)
    return {candidate: [own[response] for response in sorted(own)] for candidate, own in found.items()}
