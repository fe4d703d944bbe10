"""Draw a study's sources."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from eliteplm.errors import InputError
from generation.models import Run


@dataclass(frozen=True)
class Sample:
    keys: list[str]
    eligible: int
    uncovered: int


def draw_sample(runs: Sequence[Run], *, size: int, seed: int) -> Sample:
    """Draw from the sources that every system attempted, whether or not it managed a text.

    Gold does not narrow the choice: a source without a reference is still rated for the others.
    """
    models = [run for run in runs if run.kind != Run.Kind.REFERENCE] or runs
    covered = [set(run.outputs.values_list("example__key", flat=True)) for run in models]
    for run, keys in zip(models, covered, strict=True):
        if not keys:
            raise InputError(f"{run.system!r} has no outputs yet.")
    if not (eligible := set.intersection(*covered)):
        raise InputError("These systems have no source in common.")
    # Sorting by a hash gives the same draw on every version of Python, and a larger sample extends a smaller.
    drawn = sorted(eligible, key=lambda key: hashlib.sha256(f"{seed}:{key}".encode()).digest())[:size]
    return Sample(drawn, len(eligible), len(set.union(*covered) - eligible))
