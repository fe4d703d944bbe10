"""Statistics for ratings and metrics, usable from a notebook. `docs/methods.md` states each method."""

from eliteplm.stats.agreement import alpha
from eliteplm.stats.better import Better
from eliteplm.stats.comparisons import Comparison, compare_systems, directed, holm, rank_ranges
from eliteplm.stats.concordance import RaterAgreement, fleiss_kappa, percent_agreement, rater_agreement
from eliteplm.stats.correlation import item_correlations, system_correlations
from eliteplm.stats.estimate import YES_OR_NO, Estimate, Scale
from eliteplm.stats.means import system_means
from eliteplm.stats.preferences import Preference, Preferences
from eliteplm.stats.ratings import Rating, Ratings
from eliteplm.stats.rescaling import distributions, z_scores
from eliteplm.stats.turing import TuringResult, judges_accuracy, paired_turing_test, turing_test
from eliteplm.stats.verdict import Verdict

__all__ = [
    "YES_OR_NO",
    "Better",
    "Comparison",
    "Estimate",
    "Preference",
    "Preferences",
    "RaterAgreement",
    "Rating",
    "Ratings",
    "Scale",
    "TuringResult",
    "Verdict",
    "alpha",
    "compare_systems",
    "directed",
    "distributions",
    "fleiss_kappa",
    "holm",
    "item_correlations",
    "judges_accuracy",
    "paired_turing_test",
    "percent_agreement",
    "rank_ranges",
    "rater_agreement",
    "system_correlations",
    "system_means",
    "turing_test",
    "z_scores",
]
