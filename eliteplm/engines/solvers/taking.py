"""The one way in: the solver that suits a model, a task and a trial."""

from collections.abc import Collection, Sequence
from typing import Protocol

from eliteplm.abilities.cases import Case, Prediction
from eliteplm.abilities.spec import TaskSpec
from eliteplm.abilities.trial import TUNED, Trial
from eliteplm.engines.solvers.cloze import Cloze
from eliteplm.engines.solvers.heads import Head
from eliteplm.engines.solvers.language import LanguageModel
from eliteplm.engines.solvers.prompted import Likeliest, Written
from eliteplm.engines.solvers.subject import Subject


class Solver(Protocol):
    def predict(self, cases: Sequence[Case]) -> list[Prediction]: ...


def open_solver(subject: Subject, spec: TaskSpec, trial: Trial, words: Collection[str] | None = None) -> Solver:
    """For a trial without training. Raises `CannotTake`."""
    if subject.mode_for(spec, trial) == TUNED:
        return Head(subject, spec, trial, fresh=False)
    if spec.kind == "span":
        return Written(subject, spec)
    model = LanguageModel(subject)
    return Cloze(model, spec, words) if spec.kind == "cloze" else Likeliest(model, spec)
