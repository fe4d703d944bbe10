"""The Celery app: `celery -A eliteplm_site.celery worker`."""

import os
import warnings

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eliteplm_site.settings")

# The warning is about pickled messages, which are not accepted.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges")

app = Celery("eliteplm", include=["jobs.worker"])
app.config_from_object("django.conf:settings", namespace="CELERY")
# The current app is kept for each thread; the web server's threads find only the default.
app.set_default()
