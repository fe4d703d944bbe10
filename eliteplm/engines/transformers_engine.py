"""Generation with transformers, for any encoder-decoder or causal model."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import torch
import transformers

from eliteplm.breaks import for_model
from eliteplm.decoding import SAMPLING
from eliteplm.engines.catalogue import folder_revision, loading, location
from eliteplm.engines.interface import Generated, Plan, Request
from eliteplm.engines.steering import RefuseNaN, RowSampler, StopAtStrings, before_stop
from eliteplm.errors import InputError
from eliteplm.prompts import Style, cut_to_fit, render

# What a model needs from its own generation config. The rest comes from the plan, where it is on record.
_MODEL_TOKENS = (
    "bos_token_id",
    "eos_token_id",
    "decoder_start_token_id",
    "forced_bos_token_id",
    "forced_eos_token_id",
    "bad_words_ids",
    "suppress_tokens",
    "begin_suppress_tokens",
)
# Some chat templates write today's date into the prompt, which would make a run unrepeatable.
_FIXED_DAY = datetime(2025, 1, 1)


@dataclass(frozen=True)
class _Prompt:
    key: str
    tokens: list[int]
    source_cut: bool


class TransformersEngine:
    def __init__(self, plan: Plan) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if plan.revision.startswith("sha256:") and folder_revision(plan.model) != plan.revision:
            raise InputError(f"The files in {Path(plan.model)} have changed since this run began. Start a new run.")
        self._plan = plan
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        kind = (
            transformers.AutoModelForSeq2SeqLM if plan.style.is_encoder_decoder else transformers.AutoModelForCausalLM
        )
        where = location(plan.model, plan.revision)
        with loading(plan.model):
            self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(plan.model, **where)
            model: Any = kind.from_pretrained(plan.model, dtype=getattr(torch, plan.precision), **where)
        self._model = model.to(self.device).eval()

        own = self._model.generation_config
        ends = own.eos_token_id if own.eos_token_id is not None else self._tokenizer.eos_token_id
        self._ends = [] if ends is None else [ends] if isinstance(ends, int) else list(ends)
        pads = (own.pad_token_id, self._tokenizer.pad_token_id, *self._ends, 0)
        self._pad = next(token for token in pads if token is not None)
        ours = (*SAMPLING, "do_sample", "stop_strings")
        self._model.generation_config = transformers.GenerationConfig(
            **{name: getattr(own, name, None) for name in _MODEL_TOKENS}
            | {name: value for name, value in plan.settings.items() if name not in ours}
            | {"eos_token_id": ends, "pad_token_id": self._pad, "do_sample": False}
        )

    def generate(self, requests: Sequence[Request]) -> Iterator[list[Generated]]:
        prompts = []
        for request in requests:
            if prompt := self._fit(request):
                prompts.append(prompt)
            else:
                yield [Generated(request.key, error="the prompt does not fit the model even without its source")]
        prompts.sort(key=lambda prompt: len(prompt.tokens))
        # On a CPU, transformers' beam search is slower in batches than one text at a time.
        size = 1 if self.device == "cpu" and self._plan.settings["num_beams"] > 1 else 8
        for start in range(0, len(prompts), size):
            yield self._attempt(prompts[start : start + size])

    def _fit(self, request: Request) -> _Prompt | None:
        plan = self._plan
        room = plan.window - (0 if plan.style.is_encoder_decoder else plan.settings["max_new_tokens"])
        source = for_model(request.source)
        if len(tokens := self._encode(source, request.answer)) <= room:
            return _Prompt(request.key, tokens, source_cut=False)
        part = cut_to_fit(source, request.answer, lambda text: len(self._encode(text, request.answer)) <= room)
        return None if part is None else _Prompt(request.key, self._encode(part, request.answer), source_cut=True)

    def _encode(self, source: str, answer: str) -> list[int]:
        text = render(self._plan.prompt, source, answer)
        chat = self._plan.style is Style.CHAT
        if chat:
            text = self._tokenizer.apply_chat_template(
                [{"role": "user", "content": text}],
                add_generation_prompt=True,
                tokenize=False,
                enable_thinking=False,
                strftime_now=_FIXED_DAY.strftime,
            )
        return list(self._tokenizer(text, add_special_tokens=not chat).input_ids)

    def _attempt(self, prompts: list[_Prompt]) -> list[Generated]:
        """Decode a batch. If that fails, go one by one, so that only the bad example is lost."""
        try:
            return self._decode(prompts)
        except (RuntimeError, IndexError, FloatingPointError) as error:
            out_of_memory = isinstance(error, torch.OutOfMemoryError)
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
        if len(prompts) > 1:
            return [result for prompt in prompts for result in self._attempt([prompt])]
        if out_of_memory:
            raise InputError("The GPU ran out of memory. Free some, or use a smaller model or fewer beams.")
        return [Generated(prompts[0].key, source_cut=prompts[0].source_cut, error=cause)]

    def _decode(self, prompts: list[_Prompt]) -> list[Generated]:
        plan = self._plan
        width = max(len(prompt.tokens) for prompt in prompts)
        rows, masks = [], []
        for prompt in prompts:
            gap, seen = width - len(prompt.tokens), [1] * len(prompt.tokens)
            if plan.style.is_encoder_decoder:
                rows.append(prompt.tokens + [self._pad] * gap)
                masks.append(seen + [0] * gap)
            else:
                # The repetition penalty ignores the mask. Padding with the end token would penalise ending.
                rows.append(prompt.tokens[:1] * gap + prompt.tokens)
                masks.append([0] * gap + seen)
        start = 1 if plan.style.is_encoder_decoder else width
        processors: list[transformers.LogitsProcessor] = [RefuseNaN()]
        if plan.settings["do_sample"]:
            processors.append(RowSampler(plan.settings, plan.seed, [prompt.key for prompt in prompts]))
        stops = plan.settings.get("stop_strings")
        with torch.inference_mode():
            sequences = self._model.generate(
                input_ids=torch.tensor(rows, device=self.device),
                attention_mask=torch.tensor(masks, device=self.device),
                logits_processor=transformers.LogitsProcessorList(processors),
                stopping_criteria=[StopAtStrings(stops, self._tokenizer, start)] if stops else None,
            )
        return [self._read(prompt, row[start:]) for prompt, row in zip(prompts, sequences.tolist(), strict=True)]

    def _read(self, prompt: _Prompt, tokens: list[int]) -> Generated:
        settings = self._plan.settings
        end = next((place for place, token in enumerate(tokens) if token in self._ends), len(tokens))
        text = self._tokenizer.decode(tokens[:end], skip_special_tokens=True).replace("\0", "")
        # BART forces an end token at the limit, which is still a cut.
        forced = self._model.generation_config.forced_eos_token_id is not None
        reason = "length" if end + forced >= settings["max_new_tokens"] else "end"
        if (stopped := before_stop(text, settings.get("stop_strings", ()))) is not None:
            text, reason = stopped, "stop"
        return Generated(prompt.key, text.strip(), reason, prompt.source_cut)
