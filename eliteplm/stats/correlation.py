"""How well a metric tracks people: Pearson's r, Spearman's rho and Kendall's tau-b."""

import math
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from eliteplm.stats.estimate import Estimate, Floats, Integers
from eliteplm.stats.ratings import encode

METHODS = ("pearson", "spearman", "kendall")
FEW_SYSTEMS = 10
"""Below this, one system can decide a correlation over systems."""

_GRID = 48
_ALMOST_ONE = 1 - 1e-9


def item_correlations(x: ArrayLike, y: ArrayLike, sources: Sequence[Hashable] | Integers) -> dict[str, Estimate]:
    """Over items of all systems together, with intervals that allow for items sharing a source.

    Undefined with fewer than three items, or where either side never varies.
    """
    x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
    if reason := _why_undefined(x, y, "items"):
        return dict.fromkeys(METHODS, Estimate.undefined(reason, len(x)))
    source = sources if isinstance(sources, np.ndarray) else encode(sources)[0]
    clusters = np.count_nonzero(np.bincount(source))
    (row, x_rank), (column, y_rank) = _ranks(x), _ranks(y)
    values = _values(x, y, x_rank, y_rank)
    u, v = (x - x.mean()) / x.std(), (y - y.mean()) / y.std()
    pulls = [u * v - values[0] / 2 * (u * u + v * v), *_rank_pulls(row, column)]
    results = {}
    for method, value, pull, floor in zip(METHODS, values, pulls, _textbook_errors(len(x), values), strict=True):
        if clusters < 4:
            results[method] = _with_interval(value, math.inf, len(x))
            continue
        error = math.sqrt(np.square(np.bincount(source, pull - pull.mean())).sum() * clusters / (clusters - 1)) / len(x)
        # With few items, the observed spread can be too small by luck.
        z_error = max(error / max(1 - value**2, 1e-9), floor if len(x) < 30 else 0)
        results[method] = _with_interval(value, float(special.stdtrit(clusters - 1, 0.975)) * z_error, len(x))
    return results


def system_correlations(x: ArrayLike, y: ArrayLike) -> dict[str, Estimate]:
    """Over systems' scores, taking the systems as a sample of systems. `n` counts them."""
    x, y = np.asarray(x, dtype=np.float64), np.asarray(y, dtype=np.float64)
    if reason := _why_undefined(x, y, "systems"):
        return dict.fromkeys(METHODS, Estimate.undefined(reason, len(x)))
    values = _values(x, y, _ranks(x)[1], _ranks(y)[1])
    return {
        method: _with_interval(value, float(special.ndtri(0.975)) * error, len(x))
        for method, value, error in zip(METHODS, values, _textbook_errors(len(x), values), strict=True)
    }


def _why_undefined(x: Floats, y: Floats, unit: str) -> str:
    if len(x) < 3:
        return f"fewer than three {unit}"
    return "no variation" if min(np.ptp(x), np.ptp(y)) < 1e-9 else ""


def _values(x: Floats, y: Floats, x_rank: Floats, y_rank: Floats) -> list[float]:
    from scipy.stats import kendalltau  # scipy.stats takes most of a second to import

    tau = kendalltau(x_rank, y_rank, method="asymptotic").statistic
    return [float(np.corrcoef(x, y)[0, 1]), float(np.corrcoef(x_rank, y_rank)[0, 1]), float(tau)]


def _textbook_errors(n: int, values: Sequence[float]) -> list[float]:
    """Standard errors of Fisher's z for independent pairs (Bonett and Wright 2000)."""
    variances = [(1.0, n - 3), (1 + values[1] ** 2 / 2, n - 3), (0.437, n - 4)]
    return [math.sqrt(top / bottom) if bottom > 0 else math.inf for top, bottom in variances]


def _with_interval(value: float, half_width: float, n: int) -> Estimate:
    # Fisher's z is infinite at a perfect correlation, which a handful of points can reach by luck.
    limit = 1 - 1 / n**2 if abs(value) > _ALMOST_ONE else 1
    centre = math.atanh(max(-limit, min(limit, value)))
    half_width = max(half_width, 1 / n)
    return Estimate(value, min(value, math.tanh(centre - half_width)), max(value, math.tanh(centre + half_width)), n)


def _ranks(values: Floats) -> tuple[Integers, Floats]:
    """Each value's place on a coarse grid of ranks, and its exact mid-rank."""
    # Means of the same ratings in another order differ in their last bits, and must still tie.
    _, code, counts = np.unique(values.round(10), return_inverse=True, return_counts=True)
    middle = counts.cumsum() - counts / 2
    place = np.arange(len(counts)) if len(counts) <= _GRID else (middle * _GRID / len(values)).astype(np.intp)
    return place[code], middle[code]


def _rank_pulls(row: Integers, column: Integers) -> list[Floats]:
    """How much each pair moves rho and tau-b: their gradients over the table of ranks (the delta method).

    The grid makes this linear in the number of items. It serves the intervals only; the values are exact.
    """
    table = np.bincount(row * _GRID + column, minlength=_GRID**2).reshape(_GRID, _GRID) / len(row)
    p, q = table.sum(axis=1), table.sum(axis=0)
    sign = np.sign(np.subtract.outer(np.arange(_GRID), np.arange(_GRID))).astype(np.float64)

    u, v = sign @ p, sign @ q
    spread_u, spread_v = (1 - (p**3).sum()) / 3, (1 - (q**3).sum()) / 3
    rho = u @ table @ v / math.sqrt(spread_u * spread_v)
    moved = np.outer(u, v) + np.add.outer(sign.T @ (table @ v), sign.T @ (u @ table))
    rho_pull = moved / math.sqrt(spread_u * spread_v) + rho / 2 * np.add.outer(p**2 / spread_u, q**2 / spread_v)

    concordance = sign @ table @ sign.T
    untied_p, untied_q = 1 - p @ p, 1 - q @ q
    tau = (table * concordance).sum() / math.sqrt(untied_p * untied_q)
    tau_pull = 2 * concordance / math.sqrt(untied_p * untied_q) + tau * np.add.outer(p / untied_p, q / untied_q)
    return [rho_pull[row, column], tau_pull[row, column]]
