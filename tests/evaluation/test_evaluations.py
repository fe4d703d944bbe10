"""Evaluations from the command line, and the profile that they make."""

import json
import shutil

import pytest

from eliteplm.engines.solvers.prompted import Likeliest
from evaluation import evaluating
from evaluation.models import Evaluation, StoredPrediction, TaskData
from tests import toy_tasks
from tests.factories import join, make_study, rate_all
from tests.needs import need_model

QUICK = ("--learning-rate", 0.01, "--epochs", 6)


def profile(cli, table):
    return json.loads(cli("profile", "--format", "json").stdout)["tables"][table]


def test_a_task_of_ones_own_is_fine_tuned_and_scored(evaluate, toy, families, tmp_path):
    arguments = (toy("classification"), "--model", families.masked, "--mode", "fine-tune", *QUICK)
    found = evaluate(*arguments, "--predictions", tmp_path / "p.jsonl")
    accuracy = found["scores"]["accuracy"]
    assert (found["task"], found["model"], accuracy["n"]) == ("toy-classification", families.masked, 40)
    assert accuracy["low"] > found["majority"]["accuracy"]["high"]
    predictions = list(map(json.loads, (tmp_path / "p.jsonl").read_text().splitlines()))
    assert 100 * sum(each["answer"] == each["expected"][0] for each in predictions) / 40 == accuracy["value"]
    assert (evaluate(*arguments), Evaluation.objects.count()) == (found, 1)


def test_a_test_that_a_family_cannot_take_is_marked_and_never_0(cli, evaluate, toy, families):
    unable, able = evaluate(toy("span", 4), "--model", families.masked, "--model", families.causal)["evaluations"]
    assert (unable["scores"]["f1"]["value"], able["scores"]["f1"]["n"]) == (None, 4)
    assert "cannot write an answer" in unable["scores"]["f1"]["reason"]
    assert all(
        "n/a" in cli("profile", "--table", "comprehension", "--format", kind).stdout for kind in ("table", "latex")
    )


def test_a_stopped_evaluation_resumes_and_stores_each_prediction_once(cli, evaluate, toy, families, monkeypatch):
    arguments, predict, asked = (toy("choice"), "--model", families.causal), Likeliest.predict, []

    def failing(self, cases):
        asked.append(len(cases))
        if len(asked) == 2:
            raise FloatingPointError("a test")
        return predict(self, cases)

    monkeypatch.setattr(evaluating, "_BATCH", 16)
    monkeypatch.setattr(Likeliest, "predict", failing)
    assert "a test" in cli("evaluate", *arguments, fails=True).stderr
    resumed = evaluate(*arguments)
    assert (asked, StoredPrediction.objects.count()) == ([16, 16, 16, 8], 40)
    assert resumed["scores"] == evaluate(*arguments, "--system", "unbroken")["scores"]


def test_curves_pool_their_seeds(cli, evaluate, toy, families):
    runs = evaluate(toy("classification"), "--model", families.masked, "--train-sizes", "2,96", "--seeds", 2, *QUICK)
    evaluate(toy("cloze", 10), "--model", families.masked, "--mode", "memorize", "--epochs", 2)
    rows = {row["how"]: row["masked"]["value"] for row in profile(cli, "curves")}
    assert set(rows) == {"2 examples", "96 examples", "0 epochs", "1 epoch", "2 epochs"}
    few = [each["scores"]["accuracy"]["value"] for each in runs["evaluations"] if each["options"]["train_size"] == 2]
    assert rows["2 examples"] == pytest.approx(sum(few) / 2)
    assert rows["96 examples"] > rows["2 examples"]


def test_transfer_has_a_row_for_each_start(cli, evaluate, toy, families, tmp_path):
    names = ",".join(map(toy, ("classification", "choice")))
    sources = f"{toy('regression')},{names.replace(',', '+')}"
    evaluate(names, "--model", families.masked, "--after", sources, "--floor", "--train-sizes", 4, *QUICK)
    assert [row["source"] for row in profile(cli, "transfer")] == [
        "untrained, frozen",
        "as it is",
        "after toy-choice + toy-classification",
        "after toy-regression",
    ]
    assert len(profile(cli, "correlations")) == 2
    assert Evaluation.objects.filter(data__name="toy-choice")[0].estimates["accuracy_norm"].blank == "n/a"
    for plot in ("transfer", "correlations"):
        cli("profile", "--plot", plot, "--output", tmp_path / "plot.svg")
        assert "toy-choice" in (tmp_path / "plot.svg").read_text()


def test_the_profile_holds_the_human_scores_of_the_same_system(cli, evaluate, toy, families):
    rate_all(join(make_study(3, systems=["alpha"], ratings_per_item=1))[0], lambda text: 4)
    evaluate(toy("choice"), "--model", families.causal, "--system", "alpha")
    rows = {(row["metric"], row["how"]): row["alpha"]["value"] for row in profile(cli, "composition")}
    assert rows["Fluency", "people"] == 4
    assert rows["ROUGE-1", "automatic"] > 50


def test_vocabularies_are_reported_and_can_be_shared(evaluate, toy, families, write):
    task, words = toy("cloze", 10), write("w10\nw11\nw12\n", "words.txt")
    found = evaluate(task, "--model", families.masked, "--vocabulary", words)
    assert (found["dropped"], found["scores"]["p_at_5"]["value"]) == ({"outside the common vocabulary": 7}, 100)
    both = evaluate(task, "--model", families.masked, "--model", families.t5, "--common-vocabulary")["evaluations"]
    assert [each["scores"]["p_at_1"]["n"] for each in both] == [10, 10]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["glue-sst3"], "glue-sst2"),
        (["glue-sst2"], "no data for glue-sst2 yet"),
        (["toy-choice", "--train-sizes", "500"], "96 training cases"),
        (["toy-choice", "--mode", "memorize"], "no facts to memorize"),
        (["toy-choice", "--mode", "fine-tune", "--epochs", "0"], "epochs"),
        (["toy-choice", "--common-vocabulary"], "at least two models"),
    ],
)
def test_a_bad_launch_stores_nothing(cli, toy, families, arguments, message):
    toy("choice")
    assert message in cli("evaluate", *arguments, "--model", families.masked, fails=True).stderr
    assert not Evaluation.objects.exists()


def test_the_same_cases_are_stored_once_and_a_bad_file_not_at_all(cli, toy, write, tmp_path):
    for count in (40, 40, 30):
        toy("choice", count)
    bad = write(toy_tasks.lines("choice", 5) + '{"text": "t"}', "bad.jsonl")
    assert "line 6" in cli("tasks", "import", tmp_path / "choice.yaml", "--data", bad, fails=True).stderr
    assert list(TaskData.objects.values_list("name", "size")) == [("toy-choice", 40), ("toy-choice#2", 30)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "model", "published"),
    [
        ("lama-squad", "bert-base-cased", 12.8),
        ("olmpics-age", "bert-base-uncased", 49.4),
        ("olmpics-always-never", "bert-base-uncased", 13.2),
        ("olmpics-size", "bert-base-uncased", 55.4),
        ("olmpics-antonym", "bert-base-uncased", 53.8),
        ("olmpics-taxonomy", "bert-base-uncased", 46.8),
        ("olmpics-multi-hop", "bert-base-uncased", 33.4),
    ],
)
def test_published_figures(evaluate, reference_data, task, model, published):
    found = evaluate(task, "--data", reference_data / "probes", "--model", need_model(f"google-bert/{model}"))
    assert next(iter(found["scores"].values()))["value"] == pytest.approx(published, abs=0.5)


def test_a_refused_launch_leaves_no_data_behind(cli, families, write):
    file = write("sentence\tlabel\nw1\t1\n", "dev.tsv")
    cli("evaluate", "glue-sst2", "--data", file, "--model", families.masked, "--mode", "fine-tune", fails=True)
    assert not TaskData.objects.exists()


def test_a_model_that_was_overwritten_keeps_no_old_scores(cli, toy, families, tmp_path):
    arguments = ("evaluate", toy("choice", 4), "--model", shutil.copytree(families.causal, tmp_path / "mine"))
    cli(*arguments)
    config = tmp_path / "mine/config.json"
    config.write_text(config.read_text() + "\n")
    assert all("another name" in cli(*arguments, *way, fails=True).stderr for way in ([], ["--queue"]))
