"""The kinds of job: the function that does each, and the queue that it waits in."""

from dataclasses import dataclass

MODEL_QUEUE = "models"
QUICK_QUEUE = "quick"


@dataclass(frozen=True)
class Kind:
    handler: str
    queue: str


KINDS = {
    "generate": Kind("generation.runs.writer.execute", MODEL_QUEUE),
    "generate-part": Kind("generation.runs.writer.assist", MODEL_QUEUE),
    "train": Kind("generation.tuning.launch.execute", MODEL_QUEUE),
    "preview": Kind("generation.runs.preview.execute", QUICK_QUEUE),
    "bertscore": Kind("generation.scores.bertscore.execute", MODEL_QUEUE),
    "import": Kind("workbench.uploads.execute", QUICK_QUEUE),
    "analyse": Kind("annotation.studies.snapshots.execute", QUICK_QUEUE),
    "steer": Kind("annotation.studies.adaptive.decisions.execute", QUICK_QUEUE),
    "evaluate": Kind("evaluation.evaluating.execute", MODEL_QUEUE),
    "import-tasks": Kind("evaluation.importing.execute", QUICK_QUEUE),
    "playground": Kind("evaluation.playground.execute", QUICK_QUEUE),
    "score": Kind("generation.scores.storage.execute", QUICK_QUEUE),
}
