"""How well one metric tracks one criterion."""

from dataclasses import dataclass

import numpy as np

from eliteplm.names import GOLD
from eliteplm.stats import Estimate, item_correlations, system_correlations
from eliteplm.stats.correlation import FEW_SYSTEMS
from eliteplm.wording import count
from reporting.analysis.criteria import CriterionResult
from reporting.analysis.metrics import MetricResult


@dataclass(frozen=True)
class Tracking:
    metric: MetricResult
    criterion: CriterionResult
    by_item: dict[str, Estimate]
    by_system: dict[str, Estimate]

    @property
    def caution(self) -> str | None:
        systems = self.by_system["pearson"].n
        if systems >= FEW_SYSTEMS:
            return None
        return f"With {count(systems, 'system')}, a correlation by system says little: it takes {FEW_SYSTEMS} or more."


def item_points(metric: MetricResult, criterion: CriterionResult) -> tuple[list[float], list[float], list[str]]:
    """The metric, the mean rating and the source of each rated item. Gold is left out, as most metrics lack it."""
    x: list[float] = []
    y: list[float] = []
    sources: list[str] = []
    for system, values in metric.each.items():
        if system != GOLD:
            means = criterion.item_means[system]
            shared = [source for source in means if source in values]
            x += [values[source] for source in shared]
            y += [means[source] for source in shared]
            sources += shared
    return x, y, sources


def system_points(metric: MetricResult, criterion: CriterionResult) -> dict[str, tuple[float, float]]:
    pairs = {system: (metric.sample[system].value, criterion.means[system].value) for system in metric.stored}
    return {system: (x, y) for system, (x, y) in pairs.items() if system != GOLD and x is not None and y is not None}


def track(metric: MetricResult, criterion: CriterionResult) -> Tracking:
    by_system = np.array(list(system_points(metric, criterion).values())).reshape(-1, 2)
    return Tracking(
        metric, criterion, item_correlations(*item_points(metric, criterion)), system_correlations(*by_system.T)
    )
