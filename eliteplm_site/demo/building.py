"""Fill the demo's data folder. Each step is skipped once it has been done."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files

from django.contrib.auth.models import User
from django.db import transaction

from annotation.blind.models import Participant
from annotation.studies.crowd.invitations import invite
from annotation.studies.design.publication import create_study
from annotation.studies.models import Study
from eliteplm.names import GOLD
from eliteplm.readers import InputFile, read_examples
from eliteplm_site.demo.raters import simulate_ratings
from generation.datasets.examples import import_dataset
from generation.models import Dataset, Run
from generation.runs.launch import RunRequest, launch_run
from jobs.models import Job

MODELS = {"flan-t5-small": "google/flan-t5-small", "SmolLM2-135M": "HuggingFaceTB/SmolLM2-135M-Instruct"}
SAMPLES = {
    "summarization": "sample-news",
    "question-generation": "sample-passages",
    "story-generation": "sample-prompts",
}
# Whole stories would keep a CPU busy for long.
_SETTINGS = {"sample-prompts": {"max_new_tokens": 120}}
NOTE = "This sample is model-written fiction, its references included, so here Gold is not a person's writing."


@dataclass(frozen=True)
class Demo:
    admin: User
    annotator: Participant


def load_sample(task: str) -> Dataset:
    name = SAMPLES[task]
    file = InputFile(f"{name}.jsonl", (files(__package__) / "sample" / f"{name}.jsonl").read_bytes())
    dataset = Dataset.objects.filter(name=name).first()
    if dataset is None:
        dataset, _ = import_dataset(name=name, task=task, examples=read_examples(file, task=task), note=NOTE)
    return dataset


def build_demo(*, execute: Callable[[Run], None]) -> Demo:
    """`execute` does a run's queued job."""
    datasets = {task: load_sample(task) for task in SAMPLES}
    for system, model in MODELS.items():
        for dataset in datasets.values():
            if not dataset.runs.filter(system=system, job__status=Job.Status.DONE).exists():
                request = RunRequest(model, _SETTINGS.get(dataset.name, {}))
                execute(launch_run(dataset=dataset, system=system, request=request, foreground=True))

    with transaction.atomic():
        news = datasets["summarization"]
        systems = [*MODELS, GOLD]
        if not Study.objects.filter(name="simulated-example").exists():
            finished = create_study(name="simulated-example", dataset=news, systems=systems, simulated=True)
            simulate_ratings(finished)
        opened = Study.objects.filter(name="try-rating").first()
        opened = opened or create_study(name="try-rating", dataset=news, systems=systems)
        annotator = opened.campaign.participants.order_by("pk").first() or invite(opened)[0]
        admin = User.objects.filter(username="demo").first() or User.objects.create_superuser("demo")
    return Demo(admin, annotator)
