"""Every system's automatic scores on one data set."""

from dataclasses import asdict, dataclass
from typing import Any

from eliteplm.metrics import compare_scores, metric_label
from eliteplm.metrics.catalogue import describe, in_metric_order
from eliteplm.stats import Comparison, Estimate
from eliteplm.tables import Column, Row, Table, mark_best
from eliteplm.tables.pairs import pair_table
from eliteplm.wording import count
from generation.datasets.outputs import Tally, tally
from generation.models import Dataset, Run, Score
from generation.scores.storage import as_scores


@dataclass(frozen=True)
class DatasetScores:
    dataset: Dataset
    scores: dict[str, dict[str, Score]]
    tallies: dict[str, Tally]
    runs: list[Run]

    @property
    def metrics(self) -> dict[str, Score]:
        """Each metric, with one stored score to speak for it."""
        some = {metric: score for own in self.scores.values() for metric, score in own.items()}
        return {metric: some[metric] for metric in in_metric_order(some)}

    @property
    def comparable(self) -> bool:
        return len({run.scored_outputs for run in self.runs}) == 1

    @property
    def notes(self) -> list[str]:
        notes = [f"{system}: {counts}." for system, counts in self.tallies.items() if counts != Tally(counts.outputs)]
        if any(counts.empty or counts.failed for counts in self.tallies.values()):
            notes.append("An empty or failed output scores 0.")
        if bare := self.dataset.examples.filter(references=[]).count():
            notes.append(f"Scores leave out {count(bare, 'example')} without a reference.")
        if self.tallies and not self.comparable:
            notes.append("The systems cover different numbers of examples, so their scores are not comparable.")
        notes += [f"{run.system}: {text}" for run in self.runs for text in run.warnings]
        notes += [score.note for score in self.metrics.values() if score.note]
        return notes + ([self.dataset.note] if self.dataset.note else [])

    def comparisons(self) -> dict[str, list[Comparison]]:
        return {
            metric: compare_scores(
                {system: as_scores(own[metric]) for system, own in self.scores.items() if metric in own}
            )
            for metric in self.metrics
        }

    def as_pairs(self) -> Table:
        groups = [(metric, metric_label(metric), found) for metric, found in self.comparisons().items()]
        return pair_table(groups, notes=self.notes)

    def as_json(self) -> dict[str, Any]:
        return {
            "dataset": self.dataset.name,
            "systems": {
                system: {
                    metric: own[metric].summary | {"signature": own[metric].signature}
                    for metric in in_metric_order(own)
                }
                for system, own in self.scores.items()
            },
            "comparisons": [
                {"metric": metric, **each.as_json()} for metric, found in self.comparisons().items() for each in found
            ],
            "counts": {system: asdict(counts) for system, counts in self.tallies.items()},
            "notes": self.notes,
        }

    def as_table(self) -> Table:
        columns = [
            Column("outputs", "Outputs"),
            *(Column(metric, metric_label(metric)) for metric in self.metrics),
        ]
        rows = [
            Row(
                system,
                {"outputs": self.tallies[system].outputs} | {m: Estimate(**s.summary) for m, s in own.items()},
            )
            for system, own in self.scores.items()
        ]
        return Table(
            caption=f"Automatic scores on {self.dataset.name}, with 95% intervals.",
            heading=Column("system", "System"),
            columns=columns,
            rows=mark_best(rows, [each for each in columns[1:] if self.comparable and describe(each.key).ranks]),
            notes=self.notes,
            signatures={metric_label(metric): score.signature for metric, score in self.metrics.items()},
        )


def dataset_scores(dataset: Dataset) -> DatasetScores:
    """The stored scores, without the statistics of each output."""
    runs = list(dataset.runs.exclude(kind=Run.Kind.REFERENCE).filter(scored_outputs__gt=0).order_by("pk"))
    scores: dict[int, dict[str, Score]] = {run.pk: {} for run in runs}
    for score in Score.objects.filter(run__in=runs).defer("keys", "statistics"):
        scores[score.run_id][score.metric] = score
    tallies = tally(runs)
    return DatasetScores(
        dataset, {run.system: scores[run.pk] for run in runs}, {run.system: tallies[run.pk] for run in runs}, runs
    )
