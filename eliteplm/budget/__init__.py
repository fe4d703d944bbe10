"""Spend ratings well: plan a study's size, share a budget out in rounds, and rehearse a design.

`docs/budget.md` states each method.
"""

from eliteplm.budget.allocation import Allocation
from eliteplm.budget.power import detectable_difference, power
from eliteplm.budget.variances import Variances, estimate_variances

__all__ = ["Allocation", "Variances", "detectable_difference", "estimate_variances", "power"]
