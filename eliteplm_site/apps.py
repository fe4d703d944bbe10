from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "eliteplm_site"

    def ready(self) -> None:
        import_module("eliteplm_site.celery")  # so that every process dispatches through our broker
