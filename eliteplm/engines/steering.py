"""Hooks into transformers' decoding loop that keep each text independent of its batch."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import torch
import transformers

from eliteplm.decoding import Settings

# Each with the value that turns it off, in the order in which transformers applies them.
_WARPERS: tuple[tuple[str, float, Callable[[Any], transformers.LogitsProcessor]], ...] = (
    ("temperature", 1, transformers.TemperatureLogitsWarper),
    ("top_k", 0, transformers.TopKLogitsWarper),
    ("top_p", 1, transformers.TopPLogitsWarper),
    ("min_p", 0, transformers.MinPLogitsWarper),
    ("typical_p", 1, transformers.TypicalLogitsWarper),
)


class RowSampler(transformers.LogitsProcessor):
    """Draws each row's token from that example's own generator, and leaves greedy search no other choice.

    With transformers' one global generator, a sampled text depends on what else is in its batch.
    """

    def __init__(self, settings: Settings, seed: int, keys: Sequence[str]) -> None:
        self._warpers = [make(settings[name]) for name, off, make in _WARPERS if settings.get(name, off) != off]
        digests = (hashlib.sha256(f"{seed}:{key}".encode()).digest() for key in keys)
        self._generators = [torch.Generator().manual_seed(int.from_bytes(digest[:7])) for digest in digests]

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        for warper in self._warpers:
            scores = warper(input_ids, scores)
        cumulative = scores.double().softmax(dim=-1).cumsum(dim=-1)
        draws = torch.stack([torch.rand(1, generator=each, dtype=torch.float64) for each in self._generators])
        chosen = torch.searchsorted(cumulative, draws.to(scores.device) * cumulative[:, -1:], right=True)
        return torch.full_like(scores, -torch.inf).scatter(1, chosen, 0.0)


class RefuseNaN(transformers.LogitsProcessor):
    """Greedy search would turn NaN into fluent-looking rubbish without a word."""

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        if scores.isnan().any():
            raise FloatingPointError("the model gave NaN instead of probabilities")
        return scores


def before_stop(text: str, stops: Sequence[str]) -> str | None:
    """The text up to its first stop string, or None if it has none. Leading space stops nothing."""
    text = text.lstrip()
    return text[: min(found)] if (found := [text.index(stop) for stop in stops if stop in text]) else None


class StopAtStrings(transformers.StoppingCriteria):
    def __init__(self, stops: Sequence[str], tokenizer: Any, start: int) -> None:
        self._stops, self._tokenizer, self._start = stops, tokenizer, start

    def __call__(self, input_ids: Any, scores: Any, **kwargs: Any) -> Any:
        texts = self._tokenizer.batch_decode(input_ids[:, self._start :], skip_special_tokens=True)
        return torch.tensor([before_stop(text, self._stops) is not None for text in texts], device=input_ids.device)
