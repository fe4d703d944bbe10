"""The finished evaluations of some models, with those that differ only in their seed taken together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eliteplm.abilities import built_in_tasks
from eliteplm.errors import unknown
from eliteplm.stats import Estimate, Scale
from eliteplm.stats.pooling import over_seeds
from evaluation.models import Evaluation

PERCENT = Scale(0, 100)
_CORRELATIONS = ("matthews", "pearson", "spearman")


@dataclass(frozen=True)
class Result:
    """One evaluation for each seed."""

    seeds: list[Evaluation]

    @property
    def first(self) -> Evaluation:
        return self.seeds[0]

    @property
    def metric(self) -> str:
        return self.first.data.spec.scored_by[0]

    def how(self, *ignored: str) -> str:
        return ", ".join(filter(None, [self.first.mode, self.first.trial.describe("seed", *ignored)]))

    def estimate(self, metric: str = "", *, epoch: int | None = None) -> Estimate:
        metric = metric or self.metric
        own = [
            each.estimates[metric] if epoch is None else Estimate(**each.curve[epoch][metric]) for each in self.seeds
        ]
        return over_seeds(own, Scale(-100, 100) if metric in _CORRELATIONS else PERCENT)


class Profile:
    def __init__(self, systems: Sequence[str] = ()) -> None:
        """Without `systems`, of all that have an evaluation."""
        self.known = dict(Evaluation.objects.order_by("pk").values_list("system", "model"))
        for name in systems:
            if name not in self.known:
                raise unknown("evaluated model", name, self.known)
        self.models = {name: self.known[name] for name in systems or self.known}

    @cached_property
    def evaluations(self) -> list[Evaluation]:
        order = {name: place for place, name in enumerate(built_in_tasks())}
        found = Evaluation.objects.filter(system__in=self.models).prefetch_related("data", "job").order_by("pk")
        return sorted(found, key=lambda each: (order.get(each.data.spec.name, len(order)), each.data_id))

    @cached_property
    def results(self) -> list[Result]:
        groups: dict[object, dict[int, Evaluation]] = {}
        for each in (each for each in self.evaluations if each.is_finished):
            key = (each.data_id, each.system, each.mode, each.trial.model_dump_json(exclude={"seed", "mode"}))
            groups.setdefault(key, {})[each.trial.seed] = each
        return [Result(list(seeds.values())) for seeds in groups.values()]
