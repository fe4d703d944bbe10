"""Metrics that need no reference: length, distinct-n (Li et al. 2016) and repetition (Welleck et al. 2020)."""

from collections.abc import Sequence

import numpy as np

from eliteplm.metrics.scores import Scores
from eliteplm.metrics.tokens import flatten, words


def describe_texts(texts: Sequence[str], keys: Sequence[str]) -> list[Scores]:
    tokens = [words(flatten(text), "unicode") for text in texts]
    repeated = [100 - 100 * len(set(grams)) / len(grams) if (grams := _grams(own, 4)) else 0.0 for own in tokens]
    return [
        Scores.of_values("length", "mean words|tok:unicode", dict(zip(keys, map(len, tokens), strict=True))),
        _distinct(tokens, keys, 1),
        _distinct(tokens, keys, 2),
        Scores.of_values(
            "repetition",
            "mean % of a text's 4-grams that repeat|tok:unicode|case:lower",
            dict(zip(keys, repeated, strict=True)),
        ),
    ]


def _grams(tokens: Sequence[str], n: int) -> list[tuple[str, ...]]:
    return list(zip(*(tokens[start:] for start in range(n)), strict=False))


def _distinct(tokens: Sequence[Sequence[str]], keys: Sequence[str], n: int) -> Scores:
    numbers: dict[tuple[str, ...], int] = {}
    rows, found = [], []
    for own in tokens:
        grams = _grams(own, n)
        different = sorted({numbers.setdefault(gram, len(numbers)) for gram in grams})
        rows.append([len(different), len(grams)])
        found += different
    signature = "% of n-grams that differ, over all texts together|tok:unicode|case:lower"
    return Scores(
        f"distinct{n}", signature, list(keys), np.array(rows, dtype=float), grams=np.array(found, dtype=np.uint32)
    )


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
