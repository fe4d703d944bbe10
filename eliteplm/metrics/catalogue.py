"""The metrics: their names, their scales, and how each follows from sums over outputs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from eliteplm.stats.estimate import Floats, Scale

_PERCENT = Scale(0.0, 100.0, 10.0)


def _share(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(part.shape), where=whole > 0)


def _mean(sums: Floats) -> Floats:
    return _share(sums[:, 0], sums[:, 1])


def _bleu(sums: Floats, *, short_texts: bool = False) -> Floats:
    """sacrebleu's formula, for many rows at once. `short_texts` is its `effective_order`."""
    length, wanted, matched, total = sums[:, 0], sums[:, 1], sums[:, 2:6], sums[:, 6:10]
    present = total > 0
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
    logs = np.where(present, np.log(smoothed / np.maximum(total, 1)), 0.0)
    brevity = np.minimum(0.0, 1 - wanted / np.maximum(length, 1))
    scores = 100 * np.exp(brevity + logs.sum(axis=1) / np.maximum(present.sum(axis=1), 1))
    return np.where(matched.any(axis=1) & (short_texts | present.all(axis=1)), scores, 0.0)


def _chrf(sums: Floats) -> Floats:
    """sacrebleu's chrF2, from the counts of output, reference and matching n-grams for each n."""
    written, wanted, matched = sums[:, 0::3], sums[:, 1::3], sums[:, 2::3]
    orders = np.maximum(((written > 0) & (wanted > 0)).sum(axis=1), 1)
    precision, recall = (_share(matched, whole).sum(axis=1) / orders for whole in (written, wanted))
    return 100 * _share(5 * precision * recall, 4 * precision + recall)


@dataclass(frozen=True)
class Metric:
    label: str
    scale: Scale = _PERCENT
    of_sums: Callable[[Floats], Floats] = _mean
    of_one: Callable[[Floats], Floats] | None = None
    ranks: bool = True
    """Whether higher is known to be better."""


_OVERLAP = {
    "rouge1": Metric("ROUGE-1"),
    "rouge2": Metric("ROUGE-2"),
    "rougeL": Metric("ROUGE-L"),
    "rougeLsum": Metric("ROUGE-Lsum"),
    "bleu": Metric("BLEU-4", of_sums=_bleu, of_one=lambda rows: _bleu(rows, short_texts=True)),
    "meteor": Metric("METEOR"),
    "meteor_no_synonyms": Metric("METEOR (no synonyms)"),
    "chrf": Metric("chrF", of_sums=_chrf),
}
DESCRIPTIVE = {
    "length": Metric("Length", Scale(0.0, np.inf, 1.0), ranks=False),
    "distinct1": Metric("Distinct-1", of_sums=lambda sums: 100 * _mean(sums), ranks=False),
    "distinct2": Metric("Distinct-2", of_sums=lambda sums: 100 * _mean(sums), ranks=False),
    "repetition": Metric("Repetition", ranks=False),
}
AUTOMATIC = (*_OVERLAP, *DESCRIPTIVE)
"""Computed for every run."""
BUILT_IN = {**_OVERLAP, "bertscore": Metric("BERTScore", Scale(-100.0, 100.0, 1.0)), **DESCRIPTIVE}


def describe(metric: str) -> Metric:
    """A metric that a user imported is a plain mean, on a scale and in a direction that we do not know."""
    return BUILT_IN.get(metric) or Metric(metric, Scale(), ranks=False)


def metric_label(metric: str) -> str:
    return describe(metric).label


def in_metric_order(metrics: Iterable[str]) -> list[str]:
    present = set(metrics)
    ours = [metric for metric in BUILT_IN if metric in present]
    return sorted([*ours, *sorted(present.difference(BUILT_IN))], key=lambda metric: metric in DESCRIPTIVE)
