"""Automatic scores over the texts that a study rated."""

from collections.abc import Sequence
from dataclasses import dataclass

from annotation.studies.models import Study
from annotation.studies.unblinding import Entry
from eliteplm.metrics import Scores
from eliteplm.names import GOLD
from eliteplm.stats import Estimate
from generation.models import Score
from generation.scoring import as_scores, in_metric_order


@dataclass(frozen=True)
class MetricResult:
    """`scores` covers the rated sample. Each estimate of `whole` covers all of a system's outputs."""

    signature: str
    note: str
    scores: dict[str, Scores]
    sample: dict[str, Estimate]
    whole: dict[str, Estimate]


def metric_results(study: Study, entries: Sequence[Entry]) -> dict[str, MetricResult]:
    rated: dict[str, list[str]] = {system: [] for system in study.systems}
    for entry in entries:
        rated[entry.system].append(entry.source)
    stored: dict[str, dict[str, Score]] = {}
    if study.dataset_id is not None:
        for score in Score.objects.filter(run__dataset=study.dataset_id, run__system__in=rated).select_related("run"):
            stored.setdefault(score.metric, {})[score.run.system] = score

    results = {}
    for metric in in_metric_order(stored):
        scores = {system: as_scores(score).only(sorted(rated[system])) for system, score in stored[metric].items()}
        some = next(iter(stored[metric].values()))
        results[metric] = MetricResult(
            signature=some.signature,
            note=some.note,
            scores=scores,
            sample={system: _estimate(system, scores.get(system), rated[system]) for system in rated},
            whole={system: Estimate(**score.summary) for system, score in stored[metric].items()},
        )
    return results


def _estimate(system: str, scores: Scores | None, rated: Sequence[str]) -> Estimate:
    if scores is None:
        return Estimate.undefined("Gold is not scored against itself" if system == GOLD else "not scored yet")
    return scores.estimate() if rated else Estimate.undefined("no ratings yet")
