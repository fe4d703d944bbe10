import gc
import multiprocessing
import os
import signal
import threading
from multiprocessing.process import BaseProcess

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eliteplm_site.settings")

application = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018 - the views load now, and not while a first visitor waits
gc.freeze()  # or every full collection would scan all that was imported, and stall a request


def _end_with(parent: BaseProcess) -> None:
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)


# granian's web processes would outlive a master that is killed, and keep its port.
master = multiprocessing.parent_process()
if master:
    threading.Thread(target=_end_with, args=[master], daemon=True).start()
