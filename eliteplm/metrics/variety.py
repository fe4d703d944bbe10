"""Metrics that need no reference: length, distinct-n (Li et al. 2016) and repetition (Welleck et al. 2020)."""

from array import array
from collections.abc import Sequence

import numpy as np

from eliteplm.metrics.scores import Scores
from eliteplm.metrics.tokens import flatten, words


class Variety:
    """Gathers the texts one at a time, keeping only numbers."""

    def __init__(self) -> None:
        self._keys: list[str] = []
        self._rows = array("d")
        self._hashes = {1: array("q"), 2: array("q")}

    def add(self, key: str, text: str) -> None:
        tokens = words(flatten(text), "unicode")
        repeated = 100 - 100 * len(set(grams)) / len(grams) if (grams := _grams(tokens, 4)) else 0.0
        self._keys.append(key)
        self._rows.extend([len(tokens), 1, repeated, 1])
        for n, hashes in self._hashes.items():
            different = set(map(hash, grams := _grams(tokens, n)))
            hashes.extend(different)
            self._rows.extend([len(different), len(grams)])

    def scores(self) -> list[Scores]:
        length, repetition, *distinct = np.array(self._rows).reshape(-1, 4, 2).transpose(1, 0, 2)
        signature = "% of n-grams that differ, over all texts together|tok:unicode|case:lower"
        return [
            Scores("length", "mean words|tok:unicode", self._keys, length),
            *(
                Scores(
                    f"distinct{n}",
                    signature,
                    self._keys,
                    rows,
                    grams=np.unique(hashes, return_inverse=True)[1].astype(np.uint32),
                )
                for (n, hashes), rows in zip(self._hashes.items(), distinct, strict=True)
            ),
            Scores(
                "repetition", "mean % of a text's 4-grams that repeat|tok:unicode|case:lower", self._keys, repetition
            ),
        ]


def _grams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(n)), strict=False))


def is_looping(text: str) -> bool:
    """Whether most of a text repeats itself, or it ends on one phrase four times or more."""
    tokens = words(flatten(text), "unicode")
    grams = _grams(tokens, 4)
    if len(grams) >= 8 and len(set(grams)) <= len(grams) / 2:
        return True
    tail = tokens[:-1]  # the length limit may have cut the last word
    return any(
        tail[-size * times :] == tail[-size:] * times
        for size in range(1, 30)
        if len(tail) >= size * (times := max(4, 8 // size))
    )
