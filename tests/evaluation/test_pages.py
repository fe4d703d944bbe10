"""The same work from the admin and the API."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from eliteplm_site.accounts.tokens import create_token
from evaluation.models import Evaluation, TaskData
from jobs.attempt import claim_job
from jobs.models import Job
from tests import toy_tasks

EVALUATIONS = "/admin/evaluation/evaluation/"
HOSTILE = "<script>alert(1)</script>"


def work_off():
    for job in Job.objects.filter(status="queued").order_by("pk"):
        claim_job(job.pk).execute()


def files(kind):
    content = {"spec": json.dumps(toy_tasks.definition(kind)), "file": toy_tasks.lines(kind, 12).replace("w2", HOSTILE)}
    return {role: SimpleUploadedFile(f"{role}.jsonl", text.encode()) for role, text in content.items()}


def test_from_an_upload_to_single_predictions(admin_client, families):
    waiting = admin_client.post("/admin/evaluation/taskdata/add/", {"task": "all", **files("choice")})["Location"]
    work_off()
    assert "toy-choice: 12 test cases" in admin_client.get(waiting, follow=True).text
    launch = {"models": f"{families.masked}\nmine = {families.t5}", "tasks": ["toy-choice"], "mode": "auto"}
    assert "2 to go" in admin_client.post(f"{EVALUATIONS}add/", launch, follow=True).text
    work_off()
    mine, page = Evaluation.objects.get(system="mine"), admin_client.get(f"{EVALUATIONS}profile/").text
    assert f'href="{EVALUATIONS}{mine.pk}/"' in page
    assert f"{mine.scores['accuracy']['value']:.1f}" in page
    assert "mine" in admin_client.get(f"{EVALUATIONS}profile/plot/overview.svg").text
    assert "Paired comparisons" in admin_client.get(f"/admin/evaluation/taskdata/{mine.data_id}/").text
    detail = admin_client.get(f"{EVALUATIONS}{mine.pk}/").text
    assert ("12 predictions" in detail, "&lt;script&gt;" in detail, HOSTILE in detail) == (True, True, False)
    wrong = mine.predictions.filter(is_right=False).count()
    assert f"{wrong} prediction" in admin_client.get(f"{EVALUATIONS}{mine.pk}/?show=wrong").text


@pytest.mark.parametrize(
    ("game", "family", "given", "expected"),
    [
        ("fill", "masked", {"text": "w1 [MASK] ."}, "<progress"),
        ("continue", "causal", {"text": "w1 w2"}, "w1 w2</span> "),
        ("answer", "masked", {"text": "w1", "question": "w2"}, "cannot do that"),
    ],
)
def test_the_playground_is_served_by_a_worker(admin_client, families, game, family, given, expected):
    admin_client.post(f"{EVALUATIONS}playground/?game={game}", {"model": getattr(families, family), **given})
    address = f"{EVALUATIONS}playground/{Job.objects.get().pk}/"
    assert "hx-get" in admin_client.get(address).text
    work_off()
    assert expected in admin_client.get(address).text


def test_a_suite_over_the_api(client, admin_user, families, tmp_path):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(admin_user, 'test')}"

    def launch(model):
        suite = {"tasks": ["memory"], "systems": [{"system": "bert", "model": model}]}
        return client.post("/api/v1/evaluations/", suite, content_type="application/json")

    assert client.post("/api/v1/tasks/", files("cloze")).status_code == 202
    work_off()
    assert "ELITEPLM_MODEL_FOLDERS" in launch(str(tmp_path)).text
    address = f"/api/v1/evaluations/{launch(families.masked).json()['evaluations'][0]['id']}/"
    work_off()
    [row, _] = client.get("/api/v1/evaluations/profile/").json()["tables"]["memory"]
    assert row["bert"] == client.get(address).json()["scores"]["p_at_1"]
    assert len(b"".join(client.get(f"{address}predictions/")).splitlines()) == 12
    task = f"/api/v1/tasks/{TaskData.objects.get().pk}/"
    assert [client.delete(each).status_code for each in (task, address, task)] == [409, 204, 204]
