"""Tests of memory, comprehension and reasoning: what a task is, how its files are read, and how it is scored."""

from eliteplm.abilities.cases import MASK, Case, Prediction
from eliteplm.abilities.reading import read_cases
from eliteplm.abilities.scoring import score
from eliteplm.abilities.spec import TaskSpec, built_in_tasks, read_spec
from eliteplm.abilities.trial import Trial

__all__ = ["MASK", "Case", "Prediction", "TaskSpec", "Trial", "built_in_tasks", "read_cases", "read_spec", "score"]
