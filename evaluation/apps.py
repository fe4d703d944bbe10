from django.apps import AppConfig

from jobs.kinds import KINDS, MODEL_QUEUE, QUICK_QUEUE, Kind


class EvaluationConfig(AppConfig):
    name = "evaluation"
    verbose_name = "Abilities"

    def ready(self) -> None:
        KINDS.register("evaluate", Kind("evaluation.evaluating.execute", MODEL_QUEUE))
        KINDS.register("import-tasks", Kind("evaluation.importing.execute", QUICK_QUEUE))
        KINDS.register("playground", Kind("evaluation.playground.execute", QUICK_QUEUE))
