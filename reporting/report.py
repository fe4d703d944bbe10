"""Every number of a study's report. Pages and exports only lay them out."""

from collections import Counter
from dataclasses import dataclass

from annotation.blind.models import Campaign
from annotation.studies.models import Study
from annotation.studies.running import completion_of
from annotation.studies.unblinding import Entry, Results, unblind
from eliteplm.names import GOLD
from eliteplm.stats import Estimate, Ratings, alpha, system_means
from reporting.metrics import MetricResult, metric_results

NOT_RATED = Estimate.undefined("no ratings yet")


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
class CriterionResult:
    ratings: Ratings
    means: dict[str, Estimate]
    alpha: Estimate


@dataclass(frozen=True)
class Report:
    results: Results
    systems: list[str]
    interim: bool
    counts: dict[str, Counts]
    criteria: dict[str, CriterionResult]
    metrics: dict[str, MetricResult]

    @property
    def study(self) -> Study:
        return self.results.study


def build_report(study: Study) -> Report:
    results = unblind(study)
    entries = results.in_report()
    systems = sorted(study.systems, key=lambda system: system == GOLD)
    criteria = {}
    for key, ratings in results.ratings().items():
        means = system_means(ratings)
        criteria[key] = CriterionResult(ratings, {each: means.get(each, NOT_RATED) for each in systems}, alpha(ratings))
    return Report(
        results=results,
        systems=systems,
        interim=study.campaign.status != Campaign.Status.CLOSED and not completion_of(study).is_complete,
        counts={system: _count(system, results, entries) for system in systems},
        criteria=criteria,
        metrics=metric_results(study, entries),
    )


def _count(system: str, results: Results, entries: list[Entry]) -> Counts:
    own = [entry for entry in entries if entry.system == system]
    absences = Counter(entry.absence for entry in own)
    firsts = {entry.source for entry in entries if entry.same_text_as == system}
    return Counts(
        sampled=sum(entry.system == system for entry in results.entries),
        items=len(own),
        ratings=sum(len(entry.counted) for entry in own),
        empty=absences["empty"],
        failed=absences["failed"],
        shared=sum(bool(entry.same_text_as) or entry.source in firsts for entry in own),
    )
