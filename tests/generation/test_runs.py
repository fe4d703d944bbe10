import json
import threading
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from eliteplm.errors import InputError
from eliteplm.readers import ExampleRecord
from generation.models import Run
from generation.runs import parts, writer
from generation.runs.launch import RunRequest, launch_run, resume_run
from jobs import queue
from jobs.attempt import Superseded, claim_job
from jobs.models import Job
from tests.factories import at_once, make_dataset
from tests.tiny_models import text


@pytest.fixture
def stories(db):
    examples = [ExampleRecord(f"e{n}", text(3 + n, n), (text(8, n),)) for n in range(20)]
    return make_dataset(name="stories", task="story-generation", examples=examples)


@pytest.fixture
def launch(stories, models):
    def start(system="tiny", model=models.causal, **options):
        return launch_run(
            dataset=stories, system=system, request=RunRequest(model, {"max_new_tokens": 8}, seed=7), **options
        )

    return start


@pytest.fixture
def generate(cli, stories, models):
    def run(*options, model=models.causal, **expect):
        common = ["--dataset", "stories", "--system", "tiny", "--set", "max_new_tokens=8"]
        return cli("generate", *common, "--model", model, *options, **expect)

    return run


def texts(run):
    return dict(run.outputs.values_list("example__key", "text"))


def finish(run):
    claim_job(run.job_id).execute()
    return Run.objects.get(pk=run.pk)


def test_a_run_records_how_it_was_made_and_is_scored(launch):
    run = finish(launch())
    assert (run.job.status, run.job.done, len(texts(run))) == ("done", 20, 20)
    assert run.plan["revision"].startswith("sha256:")
    assert (run.plan["seed"], run.plan["prompt"]) == (7, "Writing prompt: {source}\n\nStory:")
    assert run.plan["settings"]["top_p"] == 0.9
    assert {"rouge1", "rouge2", "rougeL", "rougeLsum", "bleu"} < {score.metric for score in run.scores.all()}


def test_a_cancelled_run_resumes_to_the_texts_of_an_unbroken_one(launch):
    run = launch()
    attempt, estimates = claim_job(run.job_id), []

    def cancel_after_a_batch(progress):
        if progress.get("done"):
            estimates.append(Job.objects.get(pk=run.job_id).seconds_left)
            queue.cancel_job(run.job)

    attempt.on_progress = cancel_after_a_batch
    attempt.execute()
    run.refresh_from_db()
    assert run.job.status == "cancelled"
    assert 0 < len(texts(run)) == run.scored_outputs < 20
    assert estimates[0] > 0
    resume_run(run)
    assert texts(finish(run)) == texts(finish(launch("unbroken")))


def test_a_larger_limit_extends_and_other_settings_are_refused(generate):
    assert "3 outputs" in generate("--limit", 3).stdout
    first = texts(Run.objects.get(system="tiny"))
    assert "5 outputs" in generate("--limit", 5).stdout
    assert first.items() < texts(Run.objects.get(system="tiny")).items()
    assert "with seed 0, not 1" in generate("--seed", 1, fails=True).stderr


def test_the_command_stores_nothing_for_an_unusable_model(generate, models):
    assert "masked model" in generate(model=models.masked, fails=True).stderr
    assert not Run.objects.filter(system="tiny").exists()


def test_a_failed_run_says_why_and_gives_up_its_name(launch):
    assert finish(launch(model="/no/such/folder")).job.error == "There is no model folder at /no/such/folder."
    assert finish(launch()).job.status == "done"


def test_a_job_delivered_twice_is_claimed_once(transactional_db):
    job = queue.queue_job(None, kind="score", arguments={}, dispatch=False)
    assert sum(attempt is not None for attempt in at_once(claim_job, [job.pk] * 6)) == 1


def test_a_silent_job_is_requeued_its_old_process_locked_out_and_the_third_crash_is_final(launch, monkeypatch):
    monkeypatch.setattr(queue, "_dispatch", lambda job: None)
    run, statuses = launch(), []
    for _ in range(3):
        attempt = claim_job(run.job_id)
        Job.objects.update(seen_at=timezone.now() - queue.SILENCE - timedelta(seconds=1))
        queue.sweep()
        statuses.append(Job.objects.get().status)
        with pytest.raises(Superseded):
            attempt.report(done=1)
    assert statuses == ["queued", "queued", "failed"]
    assert "crashed 3 times" in Job.objects.get().error


def test_the_admin_launches_several_models_or_none(admin_client, stories, models):
    url, form = "/admin/generation/run/add/", {"dataset": stories.pk, "settings": "max_new_tokens=8"}
    refused = admin_client.post(url, form | {"models": f"{models.causal}\ngold = {models.chat}"})
    assert "stands for the data set" in refused.text
    assert not Job.objects.exists()

    page = admin_client.post(url, form | {"models": f"{models.causal}\nother = {models.masked}"}, follow=True)
    assert page.text.count(">Queued<") == 2
    good, bad = (finish(run) for run in Run.objects.filter(kind="generated").order_by("pk"))
    assert (good.system, bad.system) == ("causal", "other")
    page = admin_client.get(page.request["PATH_INFO"])
    assert "is a masked model" in page.text
    assert good.outputs.latest("pk").text in page.text
    assert good.plan["revision"] in admin_client.get(f"/admin/generation/run/{good.pk}/").text


def test_the_admin_cancels_and_resumes(admin_client, launch):
    run = launch()
    assert ">Resume<" in admin_client.post(f"/admin/generation/run/{run.pk}/cancel/", follow=True).text
    assert claim_job(run.job_id) is None
    assert ">Cancel<" in admin_client.post(f"/admin/generation/run/{run.pk}/resume/", follow=True).text
    Job.objects.update(status="running", stage="Generating", done=5, total=20, seconds_left=300)
    assert "5 of 20, about 5 min left" in admin_client.get(f"/admin/generation/run/{run.pk}/card/").text


def test_engine_and_precision_are_part_of_a_runs_identity(generate):
    generate("--limit", 2)
    generate("--limit", 3, "--engine", "transformers", "--precision", "float32")
    assert "with engine 'transformers', not 'ctranslate2'" in generate("--engine", "ctranslate2", fails=True).stderr
    assert "with precision 'float32', not 'int8'" in generate("--precision", "int8", fails=True).stderr


def test_int8_comes_with_a_warning_wherever_its_scores_go(generate, cli):
    assert "int8 changes the model" in generate("--limit", 2, "--precision", "int8").stderr
    assert "int8 changes the model" in cli("score", "--dataset", "stories").stdout


def test_several_samples_and_a_grid(generate, cli):
    generate("--limit", 2, "--samples", 3, "--grid", "temperature=0.7,1.5", "--grid", "seed=1")
    rows = [json.loads(line) for line in cli("outputs", "export", "--dataset", "stories").stdout.splitlines()]
    assert [(row["system"], row["sample"]) for row in rows if row["id"] == "e0"] == [
        (f"tiny temperature={value} seed=1", sample) for value in (0.7, 1.5) for sample in range(3)
    ]
    assert len({row["text"] for row in rows}) > 6
    scores = json.loads(cli("score", "--dataset", "stories", "--format", "json").stdout)["systems"]
    assert {each["rouge1"]["n"] for each in scores.values()} == {2}
    assert "need do_sample" in generate("--samples", 2, "--set", "do_sample=false", fails=True).stderr


def test_a_preview_shows_three_prompts_with_their_worked_examples_and_stores_no_run(
    generate, admin_client, stories, models
):
    make_dataset(
        name="train", examples=[ExampleRecord("seen", text(3), ("w1",)), ExampleRecord("new", "the river", ("w2",))]
    )
    shown = generate("--preview", "--prompt", "{source} Summary:", "--shots", 1, "--shots-from", "train").stdout
    assert shown.count("is given:\nthe river Summary: w2 w") == 3
    form = {"dataset": stories.pk, "models": models.causal, "settings": "max_new_tokens=8", "preview": ""}
    [job] = admin_client.post("/admin/generation/run/add/", form).context["previews"]
    claim_job(job.pk).execute()
    assert admin_client.get(f"/admin/generation/run/preview/{job.pk}/").text.count("What the model is given") == 3
    assert not Run.objects.filter(kind="generated").exists()


def test_two_workers_share_a_run_and_one_that_dies_loses_nothing(transactional_db, launch, monkeypatch):
    monkeypatch.setattr(parts, "_TEXTS", 3)
    monkeypatch.setattr(queue, "_dispatch", lambda job: None)
    alone, run = texts(finish(launch("alone"))), launch()
    do, helped = writer._Worker._do, threading.Event()

    def helper_dies_in_its_second_part(worker, part):
        if worker._attempt.job_id == run.job_id:
            assert helped.wait(60)
        elif run.outputs.exists():
            helped.set()
            raise InputError("The machine is gone.")
        do(worker, part)

    def work(role):
        while role == "helper" and not (job := run.job.helpers.first()):
            time.sleep(0.05)
        claim_job(run.job_id if role == "leader" else job.pk).execute()

    monkeypatch.setattr(writer._Worker, "_do", helper_dies_in_its_second_part)
    at_once(work, ["leader", "helper"])
    run.refresh_from_db()
    assert (run.job.status, run.job.done, texts(run)) == ("done", 20, alone)
    assert sorted(run.job.helpers.values_list("status", flat=True)) == ["cancelled", "failed"]


def test_launching_again_while_the_model_loads_leaves_the_run_its_work(launch):
    run = launch()
    parts.list_parts(run)
    assert launch().parts.count() == 1


def test_a_worker_that_starts_again_takes_back_its_job_at_once(db):
    mine, other = (queue.queue_job(None, kind="score", arguments={}) for _ in range(2))
    claim_job(mine.pk, "quick@here")
    claim_job(other.pk, "quick@there")
    queue.recover_jobs_of("quick@here")
    assert list(Job.objects.order_by("pk").values_list("status", flat=True)) == ["queued", "running"]


def test_an_idle_worker_asks_again_for_lost_messages_but_leaves_a_commands_jobs(db, monkeypatch):
    lost, _, _ = (
        queue.queue_job(None, kind=kind, arguments={}, dispatch=dispatch)
        for kind, dispatch in (("score", True), ("score", False), ("train", True))
    )
    Job.objects.update(seen_at=timezone.now() - queue.SILENCE)
    monkeypatch.setattr(queue, "_dispatch", (sent := []).append)
    queue.sweep(idle_queues=["quick"])
    assert sent == [lost]
