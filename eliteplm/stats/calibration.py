"""Weigh each system's ratings as if every system had met the same sources and the same raters.

The gap between two such weighted means is the least-squares estimate in a model with an effect for each system, source
and rater, in which every item weighs the same. In the form of weights (Deville and Särndal's 1992 calibration) it
shows how far each rating moves a comparison, and where a design is balanced it leaves the plain means as they are.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, cg, splu

from eliteplm.stats.estimate import Floats, Integers
from eliteplm.stats.ratings import Ratings

# The effects have no unique values, so the equations are solved with a slight ridge, whose bias the refinements remove.
_RIDGE = 1e-8
_REFINEMENTS = 4
_MOST_TO_FACTOR = 1000
_MOST_STEPS = 200
_EXACT = 1e-11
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

    kept = [_members(each) for each in keeping]
    unchanged = [np.zeros((each.shape[0], weights.shape[1])) for each in kept]
    change = _least_change(weight, [members, *kept], [lacking, *unchanged])
    # Where not all can be met, that spreads the shortfall over all the totals. Those to keep are put right.
    spoilt = [-(each @ change) for each in kept]
    if max(np.abs(each).max() for each in spoilt) > _EXACT:
        change += _least_change(weight, kept, spoilt)
    return change, lacking - members @ change


def _least_change(weight: Floats, factors: Sequence[sparse.csr_array], wanted: Sequence[Floats]) -> Floats:
    """The weights of least variance whose totals by each factor are as wanted, or as near as they can be."""
    largest_first = sorted(range(len(factors)), key=lambda place: -factors[place].shape[0])
    design = sparse.vstack([factors[place] for place in largest_first], format="csr")
    left = np.vstack([wanted[place] for place in largest_first])
    solver = _Solver(design @ sparse.diags_array(weight) @ design.T, factors[largest_first[0]].shape[0])
    change = np.zeros((len(weight), left.shape[1]))
    for _ in range(_REFINEMENTS):
        step = weight[:, np.newaxis] * (design.T @ solver.solve(left))
        change += step
        left -= design @ step
        if np.abs(left).max() < _EXACT / 10:
            break
    return change


class _Solver:
    """The first `size` equations are those of one factor, and so diagonal.

    They are eliminated here, because SuperLU takes quadratic time to order them: 28 s for 50,000 sources.
    """

    def __init__(self, normal: sparse.csr_array, size: int) -> None:
        ridged = (normal + sparse.diags_array(_RIDGE * normal.diagonal())).tocsr()
        self._size = size
        self._inverse = sparse.diags_array(1 / ridged.diagonal()[:size])
        self._across = ridged[:size, size:]
        self._rest = (ridged[size:, size:] - self._across.T @ self._inverse @ self._across).tocsc()
        self._iterates = self._rest.shape[0] > _MOST_TO_FACTOR

    def solve(self, right: Floats) -> Floats:
        first = right[: self._size]
        others = self._solve_rest(right[self._size :] - self._across.T @ (self._inverse @ first))
        return np.vstack([self._inverse @ (first - self._across @ others), others])

    def _solve_rest(self, right: Floats) -> Floats:
        """Thousands of raters who mix freely suit conjugate gradients, and those who work in turn suit factoring."""
        if not len(right):
            return right
        if self._iterates:
            scaling = sparse.diags_array(1 / self._rest.diagonal())
            tries = [cg(self._rest, column, rtol=1e-6, maxiter=_MOST_STEPS, M=scaling) for column in right.T]
            self._iterates = not any(failed for _, failed in tries)
            if self._iterates:
                return np.column_stack([solution for solution, _ in tries])
        return np.asarray(self._factors.solve(right))

    @cached_property
    def _factors(self) -> SuperLU:
        return splu(self._rest, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
