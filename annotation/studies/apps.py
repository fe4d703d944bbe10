from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "annotation.studies"

    def ready(self) -> None:
        from annotation.studies.importers import STUDY_IMPORTERS
        from generation.importers import IMPORTERS

        IMPORTERS.update(STUDY_IMPORTERS)
