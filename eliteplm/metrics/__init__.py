"""Automatic metrics, usable from a notebook.

>>> score(["owls hunt at night"], [["owls hunt at night"]])["rouge1"].estimate().value
100.0
"""

from eliteplm.metrics.catalogue import metric_label
from eliteplm.metrics.scores import Scores, compare_scores
from eliteplm.metrics.scoring import score

__all__ = ["Scores", "compare_scores", "metric_label", "score"]
