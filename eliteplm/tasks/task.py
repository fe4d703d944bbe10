"""A composition task: how its files are read, how models are asked, and what people are asked about the texts."""

from collections.abc import Mapping
from dataclasses import field
from typing import Any

from pydantic import ConfigDict
from pydantic.dataclasses import dataclass

from eliteplm.questions import Question

_STRICT = ConfigDict(extra="forbid")


@dataclass(frozen=True, config=_STRICT)
class WithoutAnswers:
    """What a task that uses each example's answer does with a data set that has none."""

    note: str
    prompts: Mapping[str, str] = field(hash=False)


@dataclass(frozen=True, config=_STRICT)
class Task:
    key: str
    label: str
    source_label: str
    text_label: str
    instructions: str
    rubric: tuple[Question, ...]
    further_questions: tuple[Question, ...] = ()
    """Not asked unless a design names them."""
    of_two: Mapping[str, str] = field(default_factory=dict, hash=False)
    """By key, a question's wording where two texts are compared."""
    source_columns: tuple[str, ...] = ()
    reference_columns: tuple[str, ...] = ()
    prompts: Mapping[str, str] = field(default_factory=dict, hash=False)
    """For each `eliteplm.prompts.Style`."""
    without_answers: WithoutAnswers | None = None
    decoding: Mapping[str, Any] = field(default_factory=dict, hash=False)
    causal_decoding: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """Added where a causal model without a chat template or tuning on the task does not sample."""
    metrics: tuple[str, ...] = ()
    """Those in a model's profile, with the headline first."""

    @property
    def uses_answers(self) -> bool:
        return self.without_answers is not None

    def question(self, key: str) -> Question | None:
        for each in (*self.rubric, *self.further_questions):
            if each.key == key:
                return each
        return None
