"""Admin pages for data sets and runs."""

from generation.admin import datasets, runs, tunings

__all__ = ["datasets", "runs", "tunings"]
