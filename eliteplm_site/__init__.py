"""The installation: settings, routes, the command line, the Celery app and the look of the admin."""
