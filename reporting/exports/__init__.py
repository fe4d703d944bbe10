"""A report as a file or a plot."""
