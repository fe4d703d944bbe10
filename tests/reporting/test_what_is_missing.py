"""What a report says of skips, exclusions, partial scores and questions without a winner, in studies that ran here."""

import json

import pytest

from annotation.blind.answering import skip, submit
from annotation.blind.leases import claim
from annotation.studies.design.publication import create_study
from annotation.studies.models import Study
from eliteplm.metrics import Scores
from eliteplm.readers import OutputRecord
from generation.datasets.outputs import import_outputs
from generation.scores.storage import store_scores
from tests.annotator import Annotator
from tests.factories import add_outputs, answers, join, make_dataset, rate_all
from tests.reporting.uneven import bold, records


@pytest.fixture
def news(db):
    """Each text starts with the rating that it is to get."""
    dataset = make_dataset(12)
    add_outputs(dataset, "good", [f"{4 + n % 2} The harbour has {n} boats today." for n in range(12)])
    add_outputs(dataset, "poor", [f"{1 + n % 3} Gulls sit on {n} boats." for n in range(12)])
    return dataset


def study_of(dataset, **options):
    design = {"systems": ["good", "poor"], "rubric": ["fluency"], "ratings_per_item": 1} | options
    return create_study(name="s", dataset=dataset, **design)


def by_first_word(text):
    return int(text[0])


def test_skips_are_counted_for_each_system_and_may_flatter_it(news, cli, report, write):
    [person] = join(study_of(news))
    while assignment := claim(person):
        text = assignment.item.candidates.get().text
        if text.startswith("1"):
            skip(assignment, "nonsense")
        else:
            submit(assignment, answers(assignment, by_first_word(text)))
    cli("study", "close", "s")
    cli("study", "import", write(cli("study", "export", "s").stdout, "bundle.json"), "--name", "copy")
    for name in ("s", "copy"):
        assert {system: own["skipped"] for system, own in report(name)["counts"].items()} == {"good": 0, "poor": 4}
    warning = "Annotators skipped poor's texts 4 times. People tend to skip poor texts, so the means may flatter poor."
    assert warning in report("s")["findings"]
    poor = records(cli("report", "s", "--format", "csv").stdout)[1]
    assert (poor["skipped"], warning in poor["caveats"]) == ("4", True)


@pytest.mark.parametrize("removal", [["exclude", "--reason", "random clicks"], ["erase", "--yes"]])
def test_removing_someone_afterwards_is_not_closing_early(news, cli, report, removal):
    study = study_of(news, ratings_per_item=2)
    for person in join(study, 2):
        rate_all(person, by_first_word)
    cli("study", "close", "s")
    cli("annotators", removal[0], "s", "annotator-1", *removal[1:])
    methods = report("s")["methods"]
    assert "All 48 planned ratings came in. Of those, 24 were excluded or erased afterwards." in methods
    assert not any(text in methods for text in ("closed with", "no part in closing", "No rating was excluded"))
    Study.objects.update(ratings_at_close=None)  # as version 1 left it
    assert "Of the 48 ratings that were planned, 24 count" in report("s")["methods"]


def test_closing_early_is_still_said(news, cli, report):
    rate_all(join(study_of(news, ratings_per_item=2))[0])
    cli("study", "close", "s")
    assert "was closed with 24 of its 48 ratings in" in report("s")["methods"]


@pytest.mark.parametrize(
    ("scored", "expected"), [((12, 12), {"good"}), ((6, 6), set()), ((12, 6), set()), ((12, 0), set())]
)
def test_a_partly_scored_metric_has_no_winner_and_says_what_it_covers(news, cli, scored, expected):
    for system, value, number in zip(("good", "poor"), (90, 60), scored, strict=True):
        values = {f"e{n}": value + n % 3 for n in range(number)}
        if values:
            store_scores(news.runs.get(system=system), Scores.of_values("bertscore", "test", values))
    rate_all(join(study_of(news))[0])
    assert bold(cli, "s", "--columns", "bertscore") == expected
    assert bold(cli, "s", "--columns", "rouge1") == {"good"}
    for command in (["report", "s"], ["report", "s", "--table", "whole"], ["score", "--dataset", "news"]):
        for kind in ("table", "latex"):
            printed = cli(*command, "--format", kind).stdout
            assert (f"on {scored[1]} of 12" in printed) == (not expected)
        assert (r"\textbf{91.00}" in printed) == bool(expected)


def test_scores_of_different_examples_are_not_ranked_and_are_tested_where_they_meet(db, cli):
    dataset = make_dataset(12)
    for system, numbers in {"early": range(8), "late": range(4, 12)}.items():
        texts = [OutputRecord(f"e{n}", system, f"The harbour has {n} boats" if n > 3 else "Gulls.") for n in numbers]
        import_outputs(dataset=dataset, records=texts)
    printed = cli("score", "--dataset", "news", "--format", "latex").stdout
    assert r"\textbf" not in printed
    assert "different examples" in printed.split(r"\caption")[1]
    found = json.loads(cli("score", "--dataset", "news", "--format", "json").stdout)
    rouge = next(each for each in found["comparisons"] if each["metric"] == "rouge1")
    assert (rouge["difference"]["value"], rouge["difference"]["n"]) == (0, 4)


@pytest.mark.parametrize("question", [{"key": "confidence"}, {"key": "formality", "better": "neither"}])
def test_a_question_without_a_better_side_is_reported_and_names_no_winner(news, cli, report, question):
    rate_all(join(study_of(news, rubric=[question]))[0], by_first_word)
    found = report("s")
    assert found["systems"]["good"][question["key"]]["value"] == pytest.approx(4.5)
    assert found["ranks"][question["key"]] == {"good": [1, 2], "poor": [1, 2]}
    assert bold(cli, "s", "--columns", question["key"]) == set()
    assert not any("ahead" in finding for finding in found["findings"])


def test_an_empty_output_gets_the_most_errors(news, report):
    add_outputs(news, "mute", [""] * 12)
    study = study_of(news, systems=["poor", "mute"], rubric=[{"key": "errors", "low": 0, "better": "lower"}])
    rate_all(join(study)[0], by_first_word)
    assert report("s")["systems"]["mute"]["errors"]["value"] == pytest.approx(5)
    assert report("s")["verdicts"]["errors"]["winner"] == "poor"


def test_an_empty_output_is_the_one_with_more_errors_in_a_pair(news, report):
    add_outputs(news, "patchy", ["", "", "", "A boat."] * 3)
    rubric = [{"key": "errors", "definition": "Which has more errors?", "better": "lower"}]
    study = study_of(news, systems=["poor", "patchy"], protocol="pairwise", rubric=rubric)
    Annotator.of(study).answer_all(lambda texts: {"errors": "tie"})
    assert report("s")["systems"]["patchy"]["errors"]["value"] == pytest.approx(87.5)
    assert report("s")["verdicts"]["errors"]["winner"] == "poor"


def test_a_search_keeps_the_systems_with_the_fewest_errors(news, report):
    add_outputs(news, "middling", [f"3 A ferry and {n} boats." for n in range(12)])
    rubric = [{"key": "errors", "better": "lower"}]
    study = study_of(news, systems=["good", "middling", "poor"], rubric=rubric, allocation="find-best", budget=28)
    Annotator.of(study).answer_all(lambda texts: {"errors": texts[0][0]})
    found = report("s")
    assert (list(found["rounds"][0]["left"]), found["pick"]) == (["good"], "poor")
    assert found["verdicts"]["errors"]["leaders"] == ["poor"]


def test_the_better_side_can_be_mended_after_people_have_rated(news, cli, report, write):
    rate_all(join(study_of(news, rubric=[{"key": "errors"}]))[0], by_first_word)
    design = cli("study", "design", "s").stdout.replace("- key: errors\n", "- key: errors\n  better: lower\n")
    cli("study", "edit", "s", "--file", write(design, "design.yaml"))
    assert report("s")["verdicts"]["errors"]["winner"] == "poor"
