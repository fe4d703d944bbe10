"""What every engine takes and gives."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

from eliteplm.decoding import Settings
from eliteplm.errors import InputError
from eliteplm.prompts import Shot, Style

ENGINES = ("auto", "transformers", "ctranslate2", "endpoint")
PRECISIONS = ("auto", "float32", "bfloat16", "int8")


class NotConvertible(InputError):
    """CTranslate2 cannot run this model, though transformers may."""


@dataclass(frozen=True)
class Plan:
    """All that decides a run's texts. It is stored, so that a run resumes just as it began.

    An endpoint has its address as `revision`, and a `window` of 0, for it is not known.
    """

    model: str
    revision: str
    style: Style
    window: int
    prompt: str
    settings: Settings
    seed: int
    engine: str = "transformers"
    precision: str = "float32"
    shots: list[Shot] = field(default_factory=list)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "style": Style(stored["style"]), "shots": [Shot(*each) for each in stored["shots"]]})

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.precision == "int8":
            found.append("int8 changes the model under test: its texts differ, and can be clearly worse.")
        if self.engine == "ctranslate2" and self.settings["do_sample"]:
            found.append("CTranslate2 samples from one shared generator, so these texts cannot be repeated exactly.")
        return found


@dataclass(frozen=True)
class Request:
    key: str
    source: str
    answer: str = ""
    sample: int = 0

    def seed(self, run_seed: int) -> int:
        """Its own seed, so that a sampled text does not depend on what is generated beside it."""
        return int.from_bytes(hashlib.sha256(f"{run_seed}:{self.sample}:{self.key}".encode()).digest()[:7])


@dataclass(frozen=True)
class Generated:
    key: str
    sample: int = 0
    text: str = ""
    stop_reason: str = ""
    """Either "end" (the model finished), "stop" (at a stop string) or "length"."""
    source_cut: bool = False
    error: str = ""


class Engine(Protocol):
    device: str

    def prompt(self, request: Request) -> str:
        """What the model is given."""

    def generate(
        self, requests: Sequence[Request], done: Collection[tuple[str, int]] = ()
    ) -> Iterator[list[Generated]]:
        """Yield the results a batch at a time, in any order, leaving out the keys and samples in `done`."""
