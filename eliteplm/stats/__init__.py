"""Statistics for ratings and metrics, usable from a notebook. `docs/methods.md` states each method."""

from eliteplm.stats.agreement import alpha
from eliteplm.stats.estimate import Estimate, Scale
from eliteplm.stats.means import system_means
from eliteplm.stats.ratings import Rating, Ratings

__all__ = ["Estimate", "Rating", "Ratings", "Scale", "alpha", "system_means"]
