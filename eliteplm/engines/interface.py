"""What every engine takes and gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from eliteplm.decoding import Settings, check_settings, resolve_settings
from eliteplm.errors import InputError
from eliteplm.prompts import Style, check_template, default_template

ENGINES = ("auto", "transformers")


@dataclass(frozen=True)
class Plan:
    """All that decides a run's texts. It is stored, so that a run resumes just as it began."""

    model: str
    revision: str
    style: Style
    window: int
    prompt: str
    settings: Settings
    seed: int
    engine: str = "transformers"
    precision: str = "float32"


@dataclass(frozen=True)
class Request:
    key: str
    source: str
    answer: str = ""


@dataclass(frozen=True)
class Generated:
    key: str
    text: str = ""
    stop_reason: str = ""
    """Either "end" (the model finished), "stop" (at a stop string) or "length"."""
    source_cut: bool = False
    error: str = ""


class Engine(Protocol):
    device: str

    def generate(self, requests: Sequence[Request]) -> Iterator[list[Generated]]:
        """Yield the results a batch at a time, in any order."""


def plan_run(
    *,
    task: str,
    model: str,
    settings: Mapping[str, Any] | None = None,
    prompt: str = "",
    seed: int = 0,
    has_answers: bool = False,
) -> Plan:
    """Check a model and fill in the defaults, without fetching its weights."""
    from eliteplm.engines.catalogue import describe_model

    if prompt:
        check_template(prompt, has_answers=has_answers)
    chosen = check_settings(settings or {})
    facts = describe_model(model)
    resolved = resolve_settings(task, facts.style, own=facts.settings, chosen=chosen)
    if not facts.style.is_encoder_decoder and resolved["max_new_tokens"] >= facts.window:
        raise InputError(
            f"{model} holds {facts.window} tokens in all, so max_new_tokens={resolved['max_new_tokens']} "
            "leaves no room for the source. Set it lower."
        )
    template = prompt or default_template(task, facts.style, has_answers=has_answers)
    return Plan(model, facts.revision, facts.style, facts.window, template, resolved, seed)


def load_engine(plan: Plan) -> Engine:
    from eliteplm.engines.transformers_engine import TransformersEngine

    return TransformersEngine(plan)
