"""The installation: settings, routes, the command line, the Celery app and the look of the admin."""

import eliteplm  # noqa: F401 - it finds the modules that have moved
