"""Join a study's answers with the authors of its texts."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from annotation.blind.models import Answer, Response
from annotation.studies.models import Study
from eliteplm.stats import Rating, Ratings, Scale
from eliteplm.stats.estimate import YES_OR_NO
from eliteplm.tasks import TURING, Question

_COUNTED = Response.Status.COUNTED.value


@dataclass(frozen=True)
class Judgment:
    """One rater's answers about one text."""

    rater: str
    """A pseudonym."""
    name: str
    status: str
    submitted_at: datetime | None
    seconds: float | None
    answers: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """One system's text for one source, with all that was said of it."""

    source: str
    system: str
    absence: str
    """Why nobody saw it: "empty" or "failed". Blank for a text that was shown."""
    same_text_as: str | None
    judgments: list[Judgment]

    @cached_property
    def counted(self) -> list[Judgment]:
        return [judgment for judgment in self.judgments if judgment.status == _COUNTED]


@dataclass(frozen=True)
class Results:
    study: Study
    questions: list[Question]
    entries: list[Entry]

    @cached_property
    def in_report(self) -> list[Entry]:
        """The rated texts, and the empty or failed outputs that stand beside them.

        An absent output counts once its source has been rated, or else it would weigh too much early on.
        """
        rated = {entry.source for entry in self.entries if entry.counted}
        waiting = {entry.source for entry in self.entries if not entry.absence} - rated
        return [
            entry
            for entry in self.entries
            if entry.counted or (rated and entry.absence and entry.source not in waiting)
        ]

    def ratings(self) -> dict[str, Ratings]:
        """Each criterion's counted ratings. An empty or failed output gets the lowest score, and "machine"."""
        entries = [(entry, entry.counted) for entry in self.in_report]
        tables = {}
        for question in self.questions:
            key, factor = question.key, 100 if question.key == TURING else 1
            rows = [
                Rating(
                    entry.source,
                    entry.system,
                    judgment.rater,
                    factor * judgment.answers[key],
                    entry.same_text_as,
                )
                for entry, judgments in entries
                for judgment in judgments
                if key in judgment.answers
            ]
            rows += [Rating(entry.source, entry.system, None, question.low) for entry, _ in entries if entry.absence]
            values = {row.value for row in rows}
            continuous = len(values) > 11 and any(value % 0.5 for value in values)
            scale = YES_OR_NO if key == TURING else Scale.of_points(question.low, question.high, continuous=continuous)
            tables[key] = Ratings.of(rows, scale)
        return tables


def unblind(study: Study) -> Results:
    criteria = {criterion.pk: criterion for criterion in study.campaign.criteria.all()}
    # Answers are read first: a response that arrives between the two queries is then left out whole.
    answers = list(
        Answer.objects.filter(criterion__in=criteria).values_list("response", "candidate", "criterion", "value")
    )
    responses = Response.objects.filter(assignment__participant__campaign=study.campaign_id).values_list(
        "pk", "assignment__participant__number", "assignment__participant__name", "status", "submitted_at", "seconds"
    )
    facts = {row[0]: (study.pseudonym(row[1]), *row[2:]) for row in responses}
    judgments: dict[int | None, dict[int, Judgment]] = {}
    for response, candidate, criterion, value in answers:
        own = judgments.setdefault(candidate, {})
        if response not in own:
            own[response] = Judgment(*facts[response])
        own[response].answers[criteria[criterion].key] = value

    entries = []
    first_author: dict[int | None, str] = {}
    origins = study.origins.order_by("pk").values_list("example_key", "system", "candidate", "absence")
    for source, system, candidate, status in origins:
        author = first_author.setdefault(candidate, system) if candidate else system
        said = [judgment for _, judgment in sorted(judgments.get(candidate, {}).items())]
        entries.append(Entry(source, system, "" if candidate else status, None if author == system else author, said))
    return Results(study, [criterion.question for criterion in criteria.values()], entries)
