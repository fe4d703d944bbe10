"""The ElitePLM library: tasks, readers, engines, metrics, statistics and tables. It needs no database."""

from eliteplm import moved

__version__ = "0.1.0"

moved.install()
