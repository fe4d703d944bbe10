"""The rating form."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from annotation.blind.models import Candidate, Criterion
from eliteplm.tasks import TURING_VALUES


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    key: str
    value: float


def choices_of(criterion: Criterion) -> list[Choice]:
    if criterion.is_turing:
        return [Choice(name, name.capitalize(), name[0], value) for name, value in TURING_VALUES.items()]
    points = range(criterion.low, criterion.high + 1)
    return [Choice(str(point), str(point), str(point % 10), float(point)) for point in points]


@dataclass(frozen=True)
class Field:
    criterion: Criterion
    choices: list[Choice]
    chosen: Choice | None
    error: str


class RatingForm:
    """Unbound without `data`. Bound, it keeps the valid answers, so that they stay on the screen."""

    def __init__(self, criteria: Sequence[Criterion], candidate: Candidate, data: Mapping[str, object] | None = None):
        self.candidate = candidate
        self.fields = []
        for criterion in criteria:
            choices = choices_of(criterion)
            given = data.get(criterion.key) if data else None
            chosen = next((choice for choice in choices if choice.name == given), None)
            error = "" if data is None or chosen else "Choose one of these." if given else "Please answer this one."
            self.fields.append(Field(criterion, choices, chosen, error))

    @property
    def has_errors(self) -> bool:
        return any(field.error for field in self.fields)

    @property
    def answers(self) -> dict[tuple[int, int], float]:
        return {(self.candidate.pk, field.criterion.pk): field.chosen.value for field in self.fields if field.chosen}
