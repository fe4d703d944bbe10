import gc
import os

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "eliteplm_site.settings")

application = get_wsgi_application()
get_resolver().url_patterns  # noqa: B018 - the views load now, and not while a first visitor waits
gc.freeze()  # or every full collection would scan all that was imported, and stall a request
