"""A task as data. `docs/abilities.md` explains each key."""

import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from eliteplm.documents import Document, Name, Text, load_yaml, validate
from eliteplm.readers import InputFile

ABILITIES = {
    "memory": "Memory",
    "probes": "Zero-shot probes",
    "comprehension": "Comprehension",
    "reasoning": "Reasoning",
}
METRICS = {
    "cloze": ("p_at_1", "p_at_5", "accuracy"),
    "choice": ("accuracy", "accuracy_norm", "f1", "exact_match"),
    "classification": ("accuracy", "f1", "matthews", "exact_match"),
    "regression": ("pearson", "spearman"),
    "span": ("f1", "exact_match"),
}

Template = Annotated[Text, Field(max_length=2000)]
Templates = Annotated[list[Template], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Label(Document):
    """A file may give it by its `name`, one of its `values`, its place from 0, or the `word` that answers a prompt."""

    name: Name
    word: Template = ""
    values: list[Name] = []


class Hub(Document):
    path: Name
    config: Template = ""
    revision: Template = ""
    test: Templates = ["validation"]
    train: Templates = ["train"]


def _named(label: Any) -> Any:
    return {"name": label} if isinstance(label, str) else label


class TaskSpec(Document):
    version: Annotated[int, Field(ge=1, le=1)] = 1
    name: Annotated[str, Field(pattern=r"^[a-z0-9][a-z0-9._-]{0,59}$")]
    label: Template = ""
    ability: Literal["memory", "probes", "comprehension", "reasoning"]
    kind: Literal["cloze", "choice", "classification", "regression", "span"]

    test: Templates = []
    train: Templates = []
    hub: Hub | None = None
    layout: Literal[
        "table", "tsv", "squad", "race", "multirc", "record", "sense-making", "lama", "wikipedia", "role", "neg"
    ] = "table"
    columns: list[Name] = []

    id: Template = ""
    text: Template = ""
    pair: Template = ""
    choices: Templates = []
    keys: Templates = []
    answer: Template
    part: Template = ""
    cluster: Template = ""

    labels: list[Annotated[Label, BeforeValidator(_named)]] = []
    scale: tuple[int, int] = (0, 5)
    prompt: Template = ""
    metrics: list[str] = []
    mean_of_parts: bool = False
    any_blank: bool = False
    unanswerable: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if stray := [name for name in self.metrics if name not in METRICS[self.kind]]:
            raise ValueError(
                f"a {self.kind} task has no metric {stray[0]!r}. Choose from: {', '.join(METRICS[self.kind])}"
            )
        needs = {
            "at least two different labels": self.kind == "classification"
            and not 2 <= len({each.name.casefold() for each in self.labels}) == len(self.labels),
            "choices": (self.kind == "choice" or ("accuracy" in self.metrics and self.kind == "cloze"))
            and not self.choices,
            "labels or an answer, and no choices": self.kind not in ("choice", "cloze") and self.choices,
            "a text": self.kind != "choice" and not self.text,
            "its question as the pair": self.kind == "span" and not self.pair,
            "a scale of 2 to 11 points": not 0 < self.scale[1] - self.scale[0] <= 10,
        }
        if missing := next((what for what, lacks in needs.items() if lacks), None):
            raise ValueError(f"a {self.kind} task needs {missing}")
        if stray := [name for name in re.findall(r"\{([^{}]*)\}", self.prompt) if name not in ("text", "pair")]:
            raise ValueError(f"a prompt takes {{text}} and {{pair}}, not {{{stray[0]}}}")
        return self

    @property
    def title(self) -> str:
        return self.label or self.name

    @property
    def scored_by(self) -> list[str]:
        """The first is the task's headline score."""
        return self.metrics or ["accuracy" if self.choices else METRICS[self.kind][0]]

    def prompt_for(self, text: str, pair: str) -> str:
        usual = "{text} {pair}" if self.kind == "choice" else "{text}\n{pair}\nAnswer:" if pair else "{text}\nAnswer:"
        values = {"{text}": text, "{pair}": pair}
        return re.sub(r"\{text\}|\{pair\}", lambda found: values[found[0]], self.prompt or usual).strip()


def read_spec(file: InputFile) -> TaskSpec:
    return validate(TaskSpec, load_yaml(file), file)


@cache
def built_in_tasks() -> dict[str, TaskSpec]:
    files = sorted(Path(__file__).with_name("tasks").glob("*.yaml"))
    specs = [validate(TaskSpec, each, file) for file in map(InputFile.open, files) for each in load_yaml(file)]
    return {spec.name: spec for spec in sorted(specs, key=lambda spec: list(ABILITIES).index(spec.ability))}
