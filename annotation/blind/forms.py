"""The rating form, for every protocol."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from string import ascii_uppercase

from annotation.blind.answering import Answers
from annotation.blind.models import Campaign, Candidate, Criterion
from eliteplm.design.completing import SIDES
from eliteplm.tasks import MOST_CHOICES, TURING, TURING_VALUES, Question

LONGEST_COMMENT = 5000


@dataclass(frozen=True)
class Choice:
    name: str
    label: str
    key: str
    value: float


@lru_cache(maxsize=1024)
def choices_of(criterion: Question, *, paired: bool) -> list[Choice]:
    if paired:
        sides = [name for name in SIDES if name != "tie" or criterion.key != TURING]
        return [Choice(name, name.capitalize(), name[0], SIDES[name]) for name in sides]
    if criterion.key == TURING:
        return [Choice(name, name.capitalize(), name[0], value) for name, value in TURING_VALUES.items()]
    if criterion.kind == "choice":
        return [
            Choice(str(place + 1), name, "1234567890x"[place], place) for place, name in enumerate(criterion.options)
        ]
    ten = "x" if criterion.low == 0 else "0"
    points = range(criterion.low, criterion.high + 1)
    return [Choice(str(point), str(point), ten if point == 10 else str(point), point) for point in points]


def clean_text(text: object) -> str:
    return str(text or "").replace("\0", "").replace("\r\n", "\n").strip()


@dataclass
class Field:
    """One question, about one text or a pair. A comment has no choices."""

    name: str
    criterion: Criterion
    about: Sequence[Candidate]
    choices: list[Choice]
    given: str = ""
    error: str = ""

    @property
    def widget(self) -> str:
        return "comment" if not self.choices else "slider" if len(self.choices) > MOST_CHOICES else "radio"

    @property
    def chosen(self) -> Choice | None:
        return next((choice for choice in self.choices if choice.name == self.given), None)


def _are_blank(fields: Sequence[Field]) -> bool:
    return not any(each.given or each.error for each in fields)


@dataclass(frozen=True)
class Panel:
    """A text, under its letter where there are several, with the questions that stand beside it."""

    letter: str
    text: str
    edition: str
    fields: list[Field] = field(default_factory=list)

    @property
    def blank_key(self) -> tuple[str, str] | None:
        return (self.edition, self.letter) if _are_blank(self.fields) else None


class RatingForm:
    """Once bound, it keeps the valid answers, so that they stay on the screen. Fields are named by position only."""

    def __init__(self, campaign: Campaign, criteria: Sequence[Criterion], candidates: Sequence[Candidate]) -> None:
        letters = ascii_uppercase if len(candidates) > 1 else [""]
        self.panels = [
            Panel(letter, each.text, campaign.edition) for letter, each in zip(letters, candidates, strict=False)
        ]
        self.is_grid = len(candidates) > 1 and not campaign.is_paired
        self.shared: list[Field] = []
        for criterion in criteria:
            choices = [] if criterion.kind == "comment" else choices_of(criterion.question, paired=campaign.is_paired)
            if choices and self.is_grid:
                for panel, candidate in zip(self.panels, candidates, strict=True):
                    panel.fields.append(Field(f"{criterion.key}-{panel.letter}", criterion, [candidate], choices))
            else:
                self.shared.append(Field(criterion.key, criterion, candidates, choices))
        self.fields = [each for panel in self.panels for each in panel.fields] + self.shared

    @property
    def blank_key(self) -> tuple[str, int] | None:
        """What decides the markup of its questions, while it holds nobody's answers."""
        return (self.panels[0].edition, len(self.panels)) if _are_blank(self.shared) else None

    def bind(self, data: Mapping[str, object], *, check: bool = True) -> bool:
        """Take what was posted, and say whether it is complete."""
        for each in self.fields:
            each.given = clean_text(data.get(each.name))
            if each.widget == "slider" and each.given.isdecimal():
                each.given = each.given.lstrip("0") or "0"
            if not check:
                continue
            if not each.choices and len(each.given) > LONGEST_COMMENT:
                each.error = f"Please keep this to {LONGEST_COMMENT:,} characters."
            elif each.choices and not each.chosen:
                each.error = "That is not one of the answers." if each.given else "Please answer this one."
        return not any(each.error for each in self.fields)

    def restore(self, answers: Answers, comments: Mapping[str, str]) -> None:
        for each in self.fields:
            value = answers.get((each.about[0].pk, each.criterion.pk))
            each.given = next((one.name for one in each.choices if one.value == value), comments.get(each.name, ""))

    @property
    def answers(self) -> dict[tuple[int, int], float]:
        return {
            (candidate.pk, each.criterion.pk): float(1 - each.chosen.value if place else each.chosen.value)
            for each in self.fields
            if each.chosen
            for place, candidate in enumerate(each.about)
        }

    @property
    def comments(self) -> dict[str, str]:
        return {each.name: each.given for each in self.fields if each.given and not each.choices}

    @property
    def hints(self) -> list[tuple[str, str]]:
        """The keys that this form answers to, and what they mean."""
        keys = {(choice.key, choice.label) for each in self.fields if each.widget == "radio" for choice in each.choices}
        named = sorted((key.upper(), label.lower()) for key, label in keys if not key.isdigit() or label == "10")
        digits = [("1–9", "answer")] if any(key.isdigit() for key, _ in keys) else []
        return digits + [(key, "" if key.lower() == label else f"is {label}") for key, label in named]
