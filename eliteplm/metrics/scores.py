"""A metric's statistics for each output, from which the score of any subset follows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from eliteplm.stats.estimate import Estimate, Floats, Integers, Scale
from eliteplm.stats.jackknife import jackknife
from eliteplm.stats.uncertainty import Statistic

NO_REFERENCES = "no output has a reference"
_PERCENT = Scale(0.0, 100.0, 10.0)


def _ratio(sums: Floats) -> Floats:
    return np.divide(sums[:, 0], sums[:, 1], out=np.zeros(len(sums)), where=sums[:, 1] > 0)


def _bleu(sums: Floats, *, short_texts: bool = False) -> Floats:
    """sacrebleu's formula, for many rows at once. `short_texts` is its `effective_order`."""
    length, wanted, matched, total = sums[:, 0], sums[:, 1], sums[:, 2:6], sums[:, 6:10]
    present = total > 0
    smoothed = np.where(matched > 0, matched, 0.5 ** np.cumsum(matched == 0, axis=1))
    logs = np.where(present, np.log(smoothed / np.maximum(total, 1)), 0.0)
    brevity = np.minimum(0.0, 1 - wanted / np.maximum(length, 1))
    scores = 100 * np.exp(brevity + logs.sum(axis=1) / np.maximum(present.sum(axis=1), 1))
    return np.where(matched.any(axis=1) & (short_texts | present.all(axis=1)), scores, 0.0)


@dataclass(frozen=True)
class _Metric:
    label: str
    scale: Scale = _PERCENT
    of_sums: Callable[[Floats], Floats] = _ratio
    of_one: Callable[[Floats], Floats] | None = None


_METRICS = {
    "rouge1": _Metric("ROUGE-1"),
    "rouge2": _Metric("ROUGE-2"),
    "rougeL": _Metric("ROUGE-L"),
    "rougeLsum": _Metric("ROUGE-Lsum"),
    "bleu": _Metric("BLEU-4", of_sums=_bleu, of_one=lambda rows: _bleu(rows, short_texts=True)),
    "meteor": _Metric("METEOR"),
    "meteor_no_synonyms": _Metric("METEOR (no synonyms)"),
}
BUILT_IN = tuple(_METRICS)


def metric_label(metric: str) -> str:
    return _METRICS[metric].label


@dataclass(frozen=True)
class Scores:
    """One metric over some outputs: `keys` says which, and `rows` holds the statistics of each."""

    metric: str
    signature: str
    keys: list[str]
    rows: Floats
    note: str = ""

    def only(self, keys: Sequence[str]) -> Self:
        """The scores of those of `keys` that have one."""
        place = {key: number for number, key in enumerate(self.keys)}
        kept = [key for key in keys if key in place]
        return replace(self, keys=kept, rows=self.rows[[place[key] for key in kept]])

    def each(self) -> dict[str, float]:
        """The score of each output on its own."""
        if not self.keys:
            return {}
        metric = _METRICS[self.metric]
        return dict(zip(self.keys, (metric.of_one or metric.of_sums)(self.rows).tolist(), strict=True))

    def statistic(self, places: Integers, size: int) -> Statistic:
        metric = _METRICS[self.metric]
        return jackknife(self.rows, metric.of_sums, metric.scale, places=places, size=size)

    def estimate(self) -> Estimate:
        """The score of the whole, with an interval over sources."""
        if not self.keys:
            return Estimate.undefined(NO_REFERENCES)
        return self.statistic(np.arange(len(self.keys)), len(self.keys)).estimate()
