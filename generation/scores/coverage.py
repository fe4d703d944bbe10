"""Whether systems' scores on a data set cover all of their outputs, and the same examples."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import Count, Q

from eliteplm.stats import Estimate
from eliteplm.wording import listing
from generation.models import Output, Run


@dataclass(frozen=True)
class Coverage:
    scorable: dict[str, int]
    """For each system, its outputs that have a reference."""
    same_examples: bool

    def falls_short(self, estimates: Mapping[str, Estimate]) -> dict[str, int]:
        """If a system's score on one metric is missing or partial, how many outputs each should cover. Else empty."""
        covered = {system: estimates[system].n if system in estimates else 0 for system in self.scorable}
        if all(covered[system] >= wanted for system, wanted in self.scorable.items()):
            return {}
        return {system: max(wanted, covered[system]) for system, wanted in self.scorable.items()}

    def out_of(self, system: str, by_metric: Mapping[str, Mapping[str, Estimate]]) -> dict[str, int]:
        """For a table's row."""
        wanted = {metric: self.falls_short(estimates) for metric, estimates in by_metric.items()}
        return {metric: own[system] for metric, own in wanted.items() if system in own}

    def caveats(self, partial: Sequence[str]) -> list[str]:
        """`partial` are the labels of the metrics that fall short."""
        found = []
        if not self.same_examples:
            found.append(
                "The systems have outputs for different examples, so their scores are not comparable and none is in "
                "bold. The test of a pair uses the examples that both have."
            )
        if partial:
            found.append(partly_scored(partial))
        return found

    def can_rank(self, estimates: Mapping[str, Estimate]) -> bool:
        sizes = {estimates[system].n for system in self.scorable if system in estimates}
        return self.same_examples and len(sizes) == 1 and not self.falls_short(estimates)


def partly_scored(labels: Sequence[str]) -> str:
    return f"Only some texts have a score for {listing(labels)}, so no system is in bold there."


def coverage_of(runs: Collection[Run]) -> Coverage:
    outputs = Output.objects.filter(run__in=runs, sample=0).order_by()
    counted = outputs.values_list("run__system").annotate(
        total=Count("pk"), scorable=Count("pk", filter=~Q(example__references=[]))
    )
    rows = list(counted)
    examples = outputs.values("example").distinct().count()
    return Coverage({system: scorable for system, _, scorable in rows}, all(total == examples for _, total, _ in rows))
