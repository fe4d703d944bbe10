"""Weigh each system's ratings as if every system had met the same sources and the same raters.

The gap between two such weighted means is the least-squares estimate in a model with an effect for each system, source
and rater, in which every item weighs the same. In the form of weights (Deville and Särndal's 1992 calibration) it
shows how far each rating moves a comparison, and where a design is balanced it leaves the plain means as they are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from eliteplm.stats.estimate import Floats, Integers
from eliteplm.stats.ratings import Ratings

# The effects have no unique values, so the equations are solved with a slight ridge, whose bias the refinements remove.
_RIDGE = 1e-8
_REFINEMENTS = 4
_EXACT = 1e-12
_NEGLIGIBLE = 1e-6


@dataclass(frozen=True)
class Calibration:
    """Each array has a column for each system."""

    weights: Floats
    """A row for each rating. A column times the values is that system's level."""
    source_weights: Floats
    """The same with only the sources evened out."""
    sources_left: Floats
    """How far its mix of sources stays from the common one, because no weights can bring it nearer."""
    raters_left: Floats

    def sources_differ(self, a: int, b: int) -> bool:
        return _differ(self.sources_left, a, b)

    def raters_differ(self, a: int, b: int) -> bool:
        return _differ(self.raters_left, a, b)


def _differ(left: Floats, a: int, b: int) -> bool:
    return bool(np.abs(left[:, a] - left[:, b]).sum() > _NEGLIGIBLE)


def calibrate(ratings: Ratings, *, unpaired: bool = False) -> Calibration:
    """A score by rule has a source, but no rater: it is nobody's leniency, and tells nothing of anybody's.

    `unpaired` leaves the sources as they are.
    """
    count = len(ratings.value)
    weight = 1 / np.bincount(ratings.item)[ratings.item]
    weights = np.zeros((count, len(ratings.systems)))
    weights[np.arange(count), ratings.system] = weight / np.bincount(ratings.system, weight)[ratings.system]

    source = np.zeros_like(ratings.source) if unpaired else ratings.source
    change, sources_left = _even_out(weights, weight, source, keeping=[ratings.system])
    weights += change
    source_weights = weights.copy()

    judged = ratings.rater >= 0
    kept = [ratings.system[judged], source[judged]]
    change, raters_left = _even_out(weights[judged], weight[judged], ratings.rater[judged], keeping=kept)
    weights[judged] += change
    return Calibration(weights, source_weights, sources_left, raters_left)


def _members(codes: Integers) -> sparse.csr_array:
    """A row for each code that occurs, with a 1 for each of its ratings."""
    present, row = np.unique(codes, return_inverse=True)
    return sparse.csr_array((np.ones(len(codes)), (row, np.arange(len(codes)))), shape=(len(present), len(codes)))


def _even_out(weights: Floats, weight: Floats, codes: Integers, keeping: Sequence[Integers]) -> tuple[Floats, Floats]:
    """The least change that gives each column the same mix of `codes`, and keeps its totals by each of `keeping`.

    Also gives what no change can make up.
    """
    members = _members(codes)
    common = (members @ weight) / weight.sum()
    lacking = np.outer(common, weights.sum(axis=0)) - members @ weights
    if np.abs(lacking).max(initial=0) < _EXACT:
        return np.zeros_like(weights), np.zeros_like(lacking)

    factors = [members, *map(_members, keeping)]
    wanted = [lacking, *(np.zeros((each.shape[0], weights.shape[1])) for each in factors[1:])]
    largest_first = sorted(range(len(factors)), key=lambda place: -factors[place].shape[0])
    design = sparse.vstack([factors[place] for place in largest_first], format="csr")
    left = np.vstack([wanted[place] for place in largest_first])
    solve = _solver(design @ sparse.diags_array(weight) @ design.T, factors[largest_first[0]].shape[0])
    change = np.zeros_like(weights)
    for _ in range(_REFINEMENTS):
        step = weight[:, np.newaxis] * (design.T @ solve(left))
        change += step
        left -= design @ step
        if np.abs(left).max() < _EXACT:
            break
    return change, left


def _solver(normal: sparse.csr_array, size: int) -> Callable[[Floats], Floats]:
    """The first `size` equations are those of one factor, and so diagonal.

    They are eliminated here, because SuperLU takes quadratic time to order them: 28 s for 50,000 sources.
    """
    ridged = (normal + sparse.diags_array(_RIDGE * normal.diagonal())).tocsr()
    inverse = sparse.diags_array(1 / ridged.diagonal()[:size])
    across = ridged[:size, size:]
    rest = (ridged[size:, size:] - across.T @ inverse @ across).tocsc()
    factored = splu(rest, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def solve(right: Floats) -> Floats:
        others = factored.solve(right[size:] - across.T @ (inverse @ right[:size]))
        return np.vstack([inverse @ (right[:size] - across @ others), others])

    return solve
