"""Damaged texts for quality checks: nonsense to a reader, and ordinary at a glance."""

import random
import re
from itertools import pairwise

import regex

_WORD = regex.compile(
    r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+(?:'\p{L}+)?"
)
_FEWEST_WORDS = 5


def damage(text: str, chance: random.Random) -> str | None:
    """The same words in a scrambled order, with punctuation and opening capitals left in place. None if too short."""
    found = list(_WORD.finditer(text))
    opens = [bool(re.search(r"(\A|[.!?\n])\W*\Z", text[max(0, word.start() - 4) : word.start()])) for word in found]
    plain = [
        word[0].lower() if first and word[0][1:].islower() else word[0]
        for word, first in zip(found, opens, strict=True)
    ]
    if len(set(plain)) < _FEWEST_WORDS:
        return None

    def kept_neighbours(order: list[str]) -> int:
        return len(set(pairwise(order)) & set(pairwise(plain)))

    order = min((chance.sample(plain, len(plain)) for _ in range(10)), key=kept_neighbours)
    words = (
        new[0].upper() + new[1:] if first and old[0][0].isupper() else new
        for new, old, first in zip(order, found, opens, strict=True)
    )
    return str(_WORD.sub(lambda _: next(words), text))
