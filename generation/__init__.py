"""Data sets, the runs that write texts for them, their scores, and the jobs that do the work."""

import eliteplm  # noqa: F401 - it finds the modules that have moved
