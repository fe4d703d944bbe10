"""Runs: a model writes an output for each example of a data set."""
