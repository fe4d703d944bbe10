"""Every number of a study's report. Pages and exports only lay them out.

Each part is computed when it is first asked for, so a page or a plot pays only for what it shows.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from annotation.studies.models import Study
from annotation.studies.running import is_interim
from annotation.studies.unblinding import Entry, Results, unblind
from eliteplm.errors import InputError
from eliteplm.names import GOLD
from eliteplm.stats import Estimate, TuringResult, judges_accuracy, turing_test
from eliteplm.stats.turing import DEFAULT_MARGIN
from eliteplm.tasks import TURING
from reporting.criteria import CriterionResult
from reporting.metrics import MetricResult, metric_results
from reporting.tracking import Tracking, track


@dataclass(frozen=True)
class Options:
    z_scores: bool = False
    margin: float = DEFAULT_MARGIN
    """In points of the Turing rate, for "indistinguishable"."""
    columns: tuple[str, ...] = ()
    """The main table's criteria and metrics. Empty for the usual ones."""

    def __post_init__(self) -> None:
        if not 0 < self.margin <= 50:
            raise InputError("The Turing margin must be above 0 and at most 50 points.")


@dataclass(frozen=True)
class Counts:
    """One system's share of the report. `items` includes the empty and failed outputs."""

    sampled: int
    items: int
    ratings: int
    empty: int
    failed: int
    shared: int


@dataclass(frozen=True)
class Report:
    results: Results
    options: Options
    interim: bool

    @property
    def study(self) -> Study:
        return self.results.study

    @property
    def entries(self) -> list[Entry]:
        return self.results.in_report

    @cached_property
    def systems(self) -> list[str]:
        return sorted(self.study.systems, key=lambda system: system == GOLD)

    @cached_property
    def criteria(self) -> dict[str, CriterionResult]:
        """The Turing question comes first, as in the paper's table."""
        ratings = self.results.ratings()
        return {
            each.key: CriterionResult(
                each, ratings[each.key], self.systems, self.options.z_scores and each.key != TURING
            )
            for each in sorted(self.results.questions, key=lambda question: question.key != TURING)
        }

    @cached_property
    def metrics(self) -> dict[str, MetricResult]:
        return metric_results(
            self.study, self.systems, self.entries, taken=[each.key for each in self.results.questions]
        )

    @cached_property
    def raters(self) -> int:
        return len({rater for result in self.criteria.values() for rater in result.raw.raters})

    @cached_property
    def turing(self) -> dict[str, TuringResult]:
        found = turing_test(self.criteria[TURING].raw, margin=self.options.margin) if TURING in self.criteria else {}
        return {system: found[system] for system in self.systems if system in found}

    @cached_property
    def judges(self) -> Estimate | None:
        return judges_accuracy(self.criteria[TURING].raw) if TURING in self.criteria else None

    @cached_property
    def tracking(self) -> list[Tracking]:
        return [track(metric, criterion) for criterion in self.criteria.values() for metric in self.metrics.values()]

    @cached_property
    def counts(self) -> dict[str, Counts]:
        sampled = Counter(entry.system for entry in self.results.entries)
        firsts = {(entry.source, entry.same_text_as) for entry in self.entries if entry.same_text_as}
        counts = {}
        for system in self.systems:
            own = [entry for entry in self.entries if entry.system == system]
            counts[system] = Counts(
                sampled=sampled[system],
                items=len(own),
                ratings=sum(len(entry.counted) for entry in own),
                empty=sum(entry.absence == "empty" for entry in own),
                failed=sum(entry.absence == "failed" for entry in own),
                shared=sum(bool(entry.same_text_as) or (entry.source, system) in firsts for entry in own),
            )
        return counts


def build_report(study: Study, options: Options | None = None) -> Report:
    interim = is_interim(study)  # read first, so that a report is never final without its last rating
    return Report(unblind(study), options or Options(), interim)
