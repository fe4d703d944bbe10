import io
import json
import zipfile

import pytest
import transformers

from eliteplm.engines import plan_run
from eliteplm.engines.training import IGNORED, Examples
from eliteplm.errors import InputError
from eliteplm.prompts import Shot
from eliteplm.readers import ExampleRecord
from eliteplm.tuning import Recipe, split
from generation.models import Dataset, Run, Tuning
from generation.tuning.launch import launch_tuning
from generation.tuning.overlap import overlap_warnings
from jobs.attempt import claim_job
from jobs.queue import recover_job
from tests.factories import make_dataset
from tests.needs import need_model
from tests.tiny_models import text


@pytest.fixture
def lessons(db):
    """Whatever the source, the answer is "the river"."""
    make_dataset(
        name="test", examples=[ExampleRecord(str(n), text(4 + n, n).upper(), ("the river",)) for n in range(3)]
    )
    return make_dataset(name="train", examples=[ExampleRecord(str(n), text(4, n), ("the river",)) for n in range(40)])


@pytest.mark.parametrize(("family", "options"), [("bart", []), ("causal", []), ("causal", ["--lora"])])
def test_a_tuned_model_is_used_by_name_and_exported(lessons, cli, models, tmp_path, family, options):
    command = [
        "train",
        "--dataset",
        "train",
        "--model",
        getattr(models, family),
        "--name",
        "tuned",
        "--prompt",
        "{source} Summary:",
    ]
    command += ["--epochs", 10, "--learning-rate", 0.02, *options]
    assert "1 of the 3 sources of 'test' are in the training data" in cli(*command).stderr
    tuning = Tuning.objects.get()
    assert tuning.best["validation"] < tuning.losses[0]["validation"] / 2
    assert "done" in cli(*command).stdout
    assert "another recipe" in cli(*command, "--seed", 1, fails=True).stderr

    made = cli(
        "generate", "--dataset", "train", "--model", "tuned", "--system", "s", "--limit", 1, "--set", "max_new_tokens=9"
    )
    assert "scores there are too good" in made.stderr
    run = Run.objects.get(system="s")
    assert (run.plan["prompt"], run.outputs.get().text) == ("{source} Summary:", "the river")
    assert "stop_strings" not in run.plan["settings"]
    cli("model", "export", "tuned", "--output", tmp_path / "out")
    assert transformers.AutoModel.from_pretrained(tmp_path / "out").config.vocab_size == 68
    assert "Delete that first" in cli("model", "delete", "tuned", "--yes", fails=True).stderr


def test_a_causal_models_loss_covers_the_target_only(models):
    plan = plan_run(
        task="summarization", model=models.causal, prompt="{source} Summary:", settings={"max_new_tokens": 1}
    )
    examples = Examples([Shot(text(500), "", "the river")], plan, 100)
    row, decode = examples[0], examples.prompter.tokenizer.decode
    assert decode([label for label in row["labels"] if label != IGNORED]) == "the river </s>"
    assert decode(row["input_ids"]).endswith("Summary: the river </s>")
    assert len(row["input_ids"]) == len(row["labels"]) == 64


def test_examples_that_share_a_source_stay_on_one_side():
    sides = split([Shot(f"Passage {n // 3}", str(n), "Q?") for n in range(60)], Recipe(validation_share=0.2))
    training, validation = ({each.source for each in side} for side in sides)
    assert (len(training), len(validation), training & validation) == (16, 4, set())


def test_after_a_kill_it_resumes_to_the_same_model(lessons, models):
    broken, whole = (
        launch_tuning(name=name, base=models.causal, dataset=lessons, epochs=4) for name in ("broken", "whole")
    )
    claim_job(whole.job_id).execute()
    attempt, steps = claim_job(broken.job_id), []

    def die(progress):
        if progress.get("done", 0) >= 10:
            raise KeyboardInterrupt

    attempt.on_progress = die
    with pytest.raises(KeyboardInterrupt):
        attempt.execute()
    (broken.folder.with_suffix(".work") / "checkpoint-99").mkdir()  # one that was cut short
    recover_job(broken.job_id, attempt.number, crash="killed")
    attempt = claim_job(broken.job_id)
    attempt.on_progress = lambda progress: steps.append(progress.get("done"))
    attempt.execute()
    assert min(filter(None, steps)) > 5
    assert (broken.folder / "model.safetensors").read_bytes() == (whole.folder / "model.safetensors").read_bytes()


def test_the_best_checkpoint_is_kept_not_the_last(lessons, models):
    other = make_dataset(name="other", examples=[ExampleRecord(str(n), text(5, n), (text(6, n),)) for n in range(4)])
    tuning = launch_tuning(
        name="a", base=models.causal, dataset=lessons, validation=other, epochs=10, learning_rate=0.02
    )
    claim_job(tuning.job_id).execute()
    again = launch_tuning(name="b", base="a", dataset=lessons, validation=other, epochs=0.1)
    claim_job(again.job_id).execute()
    first, second = Tuning.objects.order_by("pk")
    assert first.best != first.losses[-1]
    assert second.losses[0]["validation"] == pytest.approx(first.best["validation"])


def test_from_the_admin(lessons, admin_client, models):
    form = Recipe().model_dump(exclude_none=True) | {"name": "tuned", "base": models.seq2seq, "dataset": lessons.pk}
    url = admin_client.post("/admin/generation/tuning/add/", form)["Location"]
    assert ">Queued<" in admin_client.get(url).text
    claim_job(Tuning.objects.get().job_id).execute()
    assert "Training and validation loss" in admin_client.get(url).text
    archive = zipfile.ZipFile(io.BytesIO(admin_client.get(f"{url}export/").getvalue()))
    assert "tuned/model.safetensors" in archive.namelist()
    assert "tuned (fine-tuned here" in admin_client.get("/admin/generation/run/add/").text


@pytest.mark.slow
def test_t5_small_learns_headlines(cli, reference_data):
    folder, model = reference_data / "composition/gigaword", need_model("google-t5/t5-small")
    for name, sources, references in (
        ("train", "valid.article.txt", "valid.title.txt"),
        ("test", "input.txt", "task1_ref0.txt"),
    ):
        cli(
            "dataset",
            "import",
            folder / sources,
            "--references",
            folder / references,
            "--name",
            name,
            "--task",
            "summarization",
        )
    cli(
        "train",
        "--dataset",
        "train",
        "--model",
        model,
        "--name",
        "tuned",
        "--epochs",
        1,
        "--limit",
        2000,
        "--batch-size",
        16,
    )
    cli(
        "generate",
        "--dataset",
        "test",
        "--model",
        "tuned",
        "--system",
        "tuned",
        "--model",
        model,
        "--system",
        "plain",
        "--set",
        "max_new_tokens=20",
    )
    comparisons = json.loads(cli("score", "--dataset", "test", "--format", "json").stdout)["comparisons"]
    assert next(each for each in comparisons if each["metric"] == "rouge1")["difference"]["low"] > 0


def test_overlap_is_traced_through_the_base_and_the_validation_set(lessons):
    test, recipe = Dataset.objects.get(name="test"), {"limit": None}
    Tuning.objects.create(name="one", base="b", dataset=lessons, recipe=recipe)
    two = Tuning.objects.create(
        name="two", base="one", dataset=make_dataset(name="other"), validation=test, recipe=recipe
    )
    trained, validated = overlap_warnings(two, [test])
    assert "1 of the 3 sources of 'test' are in the training data" in trained
    assert "3 of the 3 sources of 'test' are in the validation data" in validated


def test_a_new_model_may_not_hide_its_base(lessons):
    with pytest.raises(InputError, match="would hide"):
        launch_tuning(name="t5-small", base="google-t5/t5-small", dataset=lessons)
