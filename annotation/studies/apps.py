from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "annotation.studies"
