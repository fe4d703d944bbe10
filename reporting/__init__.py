"""Reports: human ratings joined with automatic scores."""

import eliteplm  # noqa: F401 - it finds the modules that have moved
