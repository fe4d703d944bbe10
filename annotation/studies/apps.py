from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "annotation.studies"

    def ready(self) -> None:
        from annotation.blind.answering import milestone_reached
        from annotation.studies.adaptive.decisions import at_milestone
        from annotation.studies.results.importers import STUDY_IMPORTERS
        from generation.importers import IMPORTERS

        IMPORTERS.update(STUDY_IMPORTERS)
        milestone_reached.connect(at_milestone)
