from django.apps import AppConfig


class StudiesConfig(AppConfig):
    name = "annotation.studies"

    def ready(self) -> None:
        from annotation.blind.answering import milestone_reached
        from annotation.studies.results.importers import STUDY_IMPORTERS
        from annotation.studies.steering import at_milestone
        from generation.importers import IMPORTERS

        IMPORTERS.update(STUDY_IMPORTERS)
        milestone_reached.connect(at_milestone)
