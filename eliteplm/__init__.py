"""The ElitePLM library: tasks, readers, engines, metrics, statistics and tables. It needs no database."""

__version__ = "0.1.0"
