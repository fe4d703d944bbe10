"""Prompt templates for each task and kind of model, and fitting a prompt into a model's window."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import count
from typing import NamedTuple

from eliteplm.errors import InputError


class Style(StrEnum):
    """How a model expects to be asked."""

    T5 = "t5"
    """An encoder-decoder that takes a task prefix."""
    INSTRUCTED = "instructed"
    """An encoder-decoder tuned on instructions, such as Flan-T5."""
    TUNED = "tuned"
    """An encoder-decoder that takes the bare source, such as BART."""
    CAUSAL = "causal"
    CHAT = "chat"

    @property
    def is_encoder_decoder(self) -> bool:
        return self not in (Style.CAUSAL, Style.CHAT)


class Shot(NamedTuple):
    """A worked example, shown to the model before the real one."""

    source: str
    answer: str
    target: str


_TEMPLATES = {
    "summarization": {
        Style.T5: "summarize: {source}",
        Style.INSTRUCTED: "Summarize this article:\n\n{source}",
        Style.TUNED: "{source}",
        Style.CAUSAL: "{source}\nTL;DR:",
        Style.CHAT: "Article:\n{source}\n\nSummarize the article briefly. Reply with the summary only.",
    },
    "question-generation": {
        Style.T5: "generate question: answer: {answer} context: {source}",
        Style.INSTRUCTED: '{source}\n\nWrite a question about the passage above whose answer is "{answer}".',
        Style.TUNED: "answer: {answer} context: {source}",
        Style.CAUSAL: "Passage: {source}\nAnswer: {answer}\nQuestion:",
        Style.CHAT: (
            'Passage:\n{source}\n\nWrite one question about the passage whose answer is "{answer}". '
            "Reply with the question only."
        ),
    },
    "story-generation": {
        Style.T5: "write a story: {source}",
        Style.INSTRUCTED: "Write a short story based on this prompt: {source}",
        Style.TUNED: "{source}",
        Style.CAUSAL: "Writing prompt: {source}\n\nStory:",
        Style.CHAT: "Write a short story for this prompt. Reply with the story only.\n\nPrompt: {source}",
    },
}
_QUESTIONS_WITHOUT_ANSWERS = {
    Style.T5: "generate question: {source}",
    Style.INSTRUCTED: "{source}\n\nWrite a question about the passage above.",
    Style.TUNED: "{source}",
    Style.CAUSAL: "Passage: {source}\nQuestion:",
    Style.CHAT: "Passage:\n{source}\n\nWrite one question about the passage. Reply with the question only.",
}
_FIELD = re.compile(r"\{(\w+)\}")


def default_template(task: str, style: Style, *, has_answers: bool) -> str:
    if task == "question-generation" and not has_answers:
        return _QUESTIONS_WITHOUT_ANSWERS[style]
    return _TEMPLATES[task][style]


def check_template(template: str, *, has_answers: bool) -> None:
    fields = set(_FIELD.findall(template))
    if stray := sorted(fields - {"source", "answer"}):
        raise InputError(f"The prompt has the field {{{stray[0]}}}. It may use {{source}} and {{answer}}.")
    if "source" not in fields:
        raise InputError("The prompt must contain {source}, where each example's source goes.")
    if "answer" in fields and not has_answers:
        raise InputError("The prompt uses {answer}, but this data set has no answers.")


def render(template: str, source: str, answer: str) -> str:
    """Fill the template in one pass, so that braces in a source stay text."""
    return _FIELD.sub(lambda field: {"source": source, "answer": answer}[field[1]], template)


def as_turns(template: str, shots: Sequence[Shot], source: str, answer: str) -> list[dict[str, str]]:
    turns = []
    for shot in shots:
        turns.append({"role": "user", "content": render(template, shot.source, shot.answer)})
        turns.append({"role": "assistant", "content": shot.target})
    return [*turns, {"role": "user", "content": render(template, source, answer)}]


def as_text(template: str, shots: Sequence[Shot], source: str, answer: str) -> str:
    worked = (f"{render(template, shot.source, shot.answer)} {shot.target}\n\n" for shot in shots)
    return "".join(worked) + render(template, source, answer)


def before_stop(text: str, stops: Sequence[str]) -> str | None:
    """The text up to its first stop string, or None if it has none. Leading space stops nothing."""
    text = text.lstrip()
    return text[: min(found)] if (found := [text.index(stop) for stop in stops if stop in text]) else None


def cut_to_fit(source: str, answer: str, excess: Callable[[str], int]) -> str | None:
    """The longest part of a source that fits, or None if none does. `excess` counts the tokens too many.

    The end is cut, unless that would lose the answer; then the part around the answer is kept.
    """
    found = source.find(answer) if answer else -1

    def part(length: int) -> str:
        start = 0
        if found >= 0 and found + len(answer) > length:
            start = max(0, min(found + len(answer) // 2 - length // 2, len(source) - length))
        text = source[start : start + length]
        return re.sub(r"\s+\S{0,30}\Z", "", text) if start + length < len(source) else text

    # Tokens grow nearly in step with characters, so interpolating needs half the tries of halving.
    low, high = 0, len(source)
    below, above = excess(""), excess(source)
    for turn in count():
        if high - low <= 1 or below > 0 or above <= 0:
            break
        share = (0.5 - below) / (above - below) if turn < 6 else 0.5
        middle = min(max(low + round(share * (high - low)), low + 1), high - 1)
        if (found_excess := excess(part(middle))) <= 0:
            low, below = middle, found_excess
        else:
            high, above = middle, found_excess
        if found_excess == 0:
            break
    return source if above <= 0 else part(low) if low else None
