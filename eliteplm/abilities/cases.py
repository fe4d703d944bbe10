"""One question of a test, and a model's reply to it."""

import re
from dataclasses import dataclass, field

MASK = "[MASK]"
_ARTICLE = "(a|an)"


@dataclass(frozen=True)
class Case:
    """`answers` are the right words, label, number or spans, and `right` the places of the right `choices`.

    A cloze has its blank in `text`. With a `pair` too, its one choice should be likelier in `text` than in `pair`.
    A span's passage is `text`, its question is `pair`, and its first answer begins at `start`.
    """

    id: str
    text: str
    pair: str = ""
    answers: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    right: list[int] = field(default_factory=list)
    start: int | None = None
    part: str = ""
    cluster: str = ""
    """Cases that share one, such as a passage, are not independent."""

    @property
    def expected(self) -> list[str]:
        return self.answers or [self.choices[place] for place in self.right]

    @property
    def options(self) -> list[str]:
        """What follows `text` for each choice."""
        return [self.pair.replace(MASK, choice) if MASK in self.pair else choice for choice in self.choices]


@dataclass(frozen=True)
class Prediction:
    """`scores` go with the choices or labels. `top` has a blank's likeliest words, and `rank` that of its answer."""

    answer: str = ""
    scores: list[float] = field(default_factory=list)
    top: list[tuple[str, float]] = field(default_factory=list)
    rank: int | None = None
    dropped: str = ""
    """Why the blank's answer could not be ranked."""
    cut: bool = False


NOT_ONE_TOKEN, NOT_COMMON, NOT_LAST = "not one token", "outside the common vocabulary", "not at a sentence's end"


def around_blank(text: str, word: str) -> tuple[str, str]:
    """What stands before and after the blank, with the article that suits the word."""
    before, _, after = text.partition(MASK)
    return before.replace(_ARTICLE, "an" if re.match("[aeiou]", word) else "a"), after
