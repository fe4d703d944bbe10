"""Marks that data sets use for sentence and paragraph breaks."""

import re

_MARK = re.compile(r"</?t>|<newline>|<n>")  # <n> is how Pegasus writes a line break


def lines(text: str) -> list[str]:
    """The non-empty stretches of a text between its line breaks and break marks."""
    return [line for part in _MARK.sub("\n", text).split("\n") if (line := part.strip())]


def is_blank(text: str) -> bool:
    return not lines(text)


def for_model(text: str) -> str:
    """A source as a model should read it: sentence marks dropped, paragraph marks as line breaks."""
    text = re.sub(r"\s*(?:</?t>\s*)+", " ", text)
    return re.sub(r" *<newline> *", "\n", text).strip()
