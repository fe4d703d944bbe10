"""How a model takes a test."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from eliteplm.documents import Document, Name
from eliteplm.wording import count

ZERO_SHOT, TUNED, FINE_TUNE, MEMORIZE = "zero-shot", "tuned", "fine-tune", "memorize"
MODES = ("auto", ZERO_SHOT, TUNED, FINE_TUNE, MEMORIZE)
_EPOCHS, _FEWEST_STEPS = 3, 100
Size = Annotated[int, Field(ge=1, le=10**9)]


class CannotTake(Exception):
    """The test is not one that this model can take. That is a result, and no score of 0."""


class Trial(Document):
    """`after` names the data to train on first, all at once. `floor` freezes an untrained copy of the model.

    A blank is ranked over the words of `vocabulary`, and over those that are one token in each of `shared_with`.
    """

    mode: Literal["auto", "zero-shot", "tuned", "fine-tune", "memorize"] = "auto"
    limit: Size | None = None
    labels: list[Name] = []
    vocabulary: str = ""
    shared_with: list[Annotated[str, Field(max_length=300)]] = []

    epochs: Annotated[int, Field(ge=1, le=1000)] | None = None
    learning_rate: Annotated[float, Field(gt=0, le=1)] | None = None
    batch_size: Annotated[int, Field(ge=1, le=4096)] = 16
    max_tokens: Annotated[int, Field(ge=16, le=100_000)] = 384
    train_size: Size | None = None
    after: list[Name] = []
    floor: bool = False
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0

    @model_validator(mode="after")
    def _makes_sense(self) -> Self:
        if (self.train_size or self.after or self.floor) and self.mode != FINE_TUNE:
            raise ValueError("training sizes, transfer and the floor need the mode fine-tune")
        if self.floor and self.after:
            raise ValueError("a frozen encoder learns nothing from an earlier task")
        return self

    @property
    def trains(self) -> bool:
        return self.mode in (FINE_TUNE, MEMORIZE)

    def epochs_of(self, steps: int) -> int:
        """For epochs of so many steps. Three of a few examples would end before the model has learnt anything."""
        return self.epochs or max(_EPOCHS, -(-_FEWEST_STEPS // steps) * (self.mode == FINE_TUNE))

    @property
    def source(self) -> str:
        """Its row in a table of transfer."""
        return "untrained, frozen" if self.floor else f"after {' + '.join(self.after)}" if self.after else "as it is"

    def describe(self, *ignored: str) -> str:
        """What sets it apart from the usual trial, in words."""
        wordings = {
            "limit": f"first {self.limit}",
            "labels": f"labels {'/'.join(self.labels)}",
            "vocabulary": "words of {} ({:.4})".format(*self.vocabulary.rpartition(":")[::2]),
            "shared_with": f"words common to {', '.join(each.rpartition('/')[2] for each in self.shared_with)}",
            "epochs": count(self.epochs or 0, "epoch"),
            "learning_rate": f"rate {self.learning_rate}",
            "batch_size": f"batches of {self.batch_size}",
            "max_tokens": f"{self.max_tokens} tokens",
            "train_size": count(self.train_size or 0, "example"),
            "after": self.source,
            "floor": self.source,
            "seed": f"seed {self.seed}",
        }
        changed = self.model_dump(exclude_defaults=True)
        return ", ".join(text for key, text in wordings.items() if key in changed and key not in ignored)
