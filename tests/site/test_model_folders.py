"""Pages and the API load a model only from a folder in ELITEPLM_MODEL_FOLDERS. The command line loads any."""

import json
import shutil

import pytest
from django.apps import apps
from django.db.models import QuerySet
from django.test import Client

from eliteplm_site.accounts.tokens import create_token
from evaluation import importing
from evaluation.models import Evaluation
from generation.models import Run, Tuning
from jobs.attempt import claim_job
from jobs.models import Job
from tests import toy_tasks
from tests.factories import add_outputs, make_dataset

pytestmark = pytest.mark.django_db

REFUSAL = "is not a hub name, or in a folder that the operator lists in ELITEPLM_MODEL_FOLDERS."
TASK = "toy-classification"
RECIPE = {"lora_rank": 0, "epochs": 1, "batch_size": 2, "accumulation": 1, "max_target_tokens": 16, "seed": 0}


def entry_points(dataset, model):
    """For each, its address and a request that is valid in all but perhaps its model."""
    systems = [{"system": "mine", "model": model}]
    return {
        "run": ("/admin/generation/run/add/", {"dataset": dataset.pk, "models": model}),
        "preview": ("/admin/generation/run/add/", {"dataset": dataset.pk, "models": model, "preview": "yes"}),
        "bertscore": (f"/admin/generation/dataset/{dataset.pk}/bertscore/", {"model": model}),
        "tuning": ("/admin/generation/tuning/add/", {"name": "mine", "base": model, "dataset": dataset.pk, **RECIPE}),
        "evaluation": ("/admin/evaluation/evaluation/add/", {"models": model, "tasks": TASK, "mode": "auto"}),
        "playground": ("/admin/evaluation/evaluation/playground/", {"model": model, "text": "The [MASK]."}),
        "api-run": ("/api/v1/runs/", {"dataset": dataset.name, "systems": systems}),
        "api-preview": ("/api/v1/runs/preview/", {"dataset": dataset.name, "systems": systems}),
        "api-bertscore": (f"/api/v1/datasets/{dataset.pk}/bertscore/", {"model": model}),
        "api-tuning": ("/api/v1/models/", {"name": "mine", "base": model, "dataset": dataset.name}),
        "api-evaluation": ("/api/v1/evaluations/", {"tasks": [TASK], "systems": systems}),
    }


PAGES = ["run", "preview", "bertscore", "tuning", "evaluation", "playground"]
API = ["api-run", "api-preview", "api-bertscore", "api-tuning", "api-evaluation"]


@pytest.fixture
def dataset():
    dataset = make_dataset(4)
    add_outputs(dataset, "alpha", ["The harbour has boats."] * 4)
    spec, cases = toy_tasks.task("classification", 4)
    importing.store(importing.Found(spec, cases, []))
    return dataset


@pytest.fixture
def ask(admin_user, dataset):
    client = Client(headers={"Authorization": f"Bearer {create_token(admin_user, 'script')}"})
    client.force_login(admin_user)

    def post(entry_point, model):
        address, fields = entry_points(dataset, str(model))[entry_point]
        if entry_point in API:
            return client.post(address, json.dumps(fields), "application/json")
        return client.post(address, fields)

    return post


@pytest.fixture
def unlisted(models, tmp_path):
    """A real model, in a folder that the operator has not listed."""
    return shutil.copytree(models.causal, tmp_path.resolve() / "unlisted")


def stored_rows():
    """All but the tokens, whose last use is noted."""
    rows = {}
    for model in apps.get_models():
        if model.__name__ != "Token":
            rows[model] = list(QuerySet(model).order_by("pk").values())
    return rows


@pytest.mark.parametrize("entry_point", PAGES + API)
def test_the_web_refuses_a_folder_that_is_not_listed_and_stores_nothing(entry_point, ask, settings, tmp_path):
    listed = tmp_path.resolve() / "listed"
    outside = tmp_path.resolve() / "listed-not"
    (listed / "model").mkdir(parents=True)
    outside.mkdir()
    (listed / "link").symlink_to(outside)
    settings.MODEL_FOLDERS = [listed]
    before = stored_rows()

    for folder in (outside, listed / ".." / outside.name, listed / "link", tmp_path / "missing"):
        response = ask(entry_point, folder)
        assert response.status_code == (400 if entry_point in API else 200)
        assert f"{folder} {REFUSAL}" in response.text
        assert stored_rows() == before

    # The folder was the only fault.
    jobs = Job.objects.count()
    assert REFUSAL not in ask(entry_point, listed / "model").text
    assert Job.objects.count() == jobs + 1


def test_the_command_line_takes_a_folder_that_is_not_listed(cli, dataset, unlisted):
    cli("generate", "--dataset", dataset.name, "--model", unlisted, "--system", "mine", "--queue")
    cli("metrics", "bertscore", "--dataset", dataset.name, "--model", unlisted, "--queue")
    cli("train", "--dataset", dataset.name, "--model", unlisted, "--name", "tuned", "--queue")
    cli("evaluate", TASK, "--model", unlisted, "--queue")
    assert Run.objects.get(system="mine").request["model"] == str(unlisted)
    assert Job.objects.get(kind="bertscore").arguments["model"] == str(unlisted)
    assert Tuning.objects.get().base == str(unlisted)
    assert Evaluation.objects.get().model == str(unlisted)


def test_the_admin_resumes_a_run_that_the_command_line_began_from_such_a_folder(cli, admin_client, dataset, unlisted):
    arguments = ("--dataset", dataset.name, "--model", unlisted, "--system", "mine", "--set", "max_new_tokens=4")
    cli("generate", *arguments, "--queue")
    run = Run.objects.get(system="mine")
    admin_client.post(f"/admin/generation/run/{run.pk}/cancel/")
    assert Job.objects.get(pk=run.job_id).status == Job.Status.CANCELLED

    assert admin_client.post(f"/admin/generation/run/{run.pk}/resume/").status_code == 302
    claim_job(run.job_id).execute()
    assert Job.objects.get(pk=run.job_id).status == Job.Status.DONE
    assert run.outputs.count() == dataset.size
