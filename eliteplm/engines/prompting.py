"""From a request to the tokens that a local model is given."""

from dataclasses import dataclass
from datetime import datetime
from functools import cache

from eliteplm.breaks import for_model
from eliteplm.engines.catalogue import load_tokenizer
from eliteplm.engines.interface import Plan, Request
from eliteplm.errors import InputError
from eliteplm.prompts import Style, as_text, as_turns, cut_to_fit

# Some chat templates write today's date into the prompt, which would make a run unrepeatable.
_FIXED_DAY = datetime(2025, 1, 1)
_LEAST_SOURCE = 8


@dataclass(frozen=True)
class Prompt:
    request: Request
    tokens: list[int]
    source_cut: bool


class Prompter:
    def __init__(self, plan: Plan) -> None:
        self._plan, self.tokenizer = plan, load_tokenizer(plan.model, plan.revision)
        self._room = plan.window - (0 if plan.style.is_encoder_decoder else plan.settings["max_new_tokens"])

    def check_room(self) -> None:
        if (used := len(self._encode("", ""))) + _LEAST_SOURCE > self._room:
            what = "The prompt and its worked examples take" if self._plan.shots else "The prompt takes"
            raise InputError(
                f"{what} {used} of the {self._room} tokens that are free, which leaves no room for the source."
            )

    def fit(self, request: Request, room: int | None = None) -> Prompt | None:
        """Only the source is ever cut. None if even that does not make it fit."""
        source, limit = for_model(request.source), self._room if room is None else room
        encode = cache(lambda text: self._encode(text, request.answer))
        part = cut_to_fit(source, request.answer, lambda text: len(encode(text)) - limit)
        return None if part is None else Prompt(request, encode(part), source_cut=part != source)

    def _encode(self, source: str, answer: str) -> list[int]:
        plan = self._plan
        if plan.style is not Style.CHAT:
            return list(self.tokenizer(as_text(plan.prompt, plan.shots, source, answer), verbose=False).input_ids)
        text = self.tokenizer.apply_chat_template(
            as_turns(plan.prompt, plan.shots, source, answer),
            add_generation_prompt=True,
            tokenize=False,
            enable_thinking=False,
            strftime_now=_FIXED_DAY.strftime,
        )
        return list(self.tokenizer(text, add_special_tokens=False, verbose=False).input_ids)
