from django.apps import AppConfig


class ReportingConfig(AppConfig):
    name = "reporting"

    def ready(self) -> None:
        from annotation.studies.snapshots import ANALYSES
        from reporting.pages import answers

        ANALYSES.register(answers.ANALYSIS, answers.analyse)
        ANALYSES.register("reporting.background.render", answers.analyse_address)  # as version 1's jobs name it
