"""Admin pages for data sets and runs."""

from generation.admin import datasets, runs

__all__ = ["datasets", "runs"]
