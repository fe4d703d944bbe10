from django.apps import AppConfig

from jobs.kinds import KINDS, QUICK_QUEUE, Kind


class WorkbenchConfig(AppConfig):
    name = "workbench"

    def ready(self) -> None:
        KINDS.register("import", Kind("workbench.uploads.execute", QUICK_QUEUE))
