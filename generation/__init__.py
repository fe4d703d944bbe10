"""Data sets, the runs that write texts for them, their scores, and the jobs that do the work."""
