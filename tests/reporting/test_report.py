import csv
import io

import pytest

from annotation.blind.answering import submit
from annotation.blind.leases import claim
from annotation.studies.design.publication import create_study
from annotation.studies.status import close_study
from eliteplm.metrics.catalogue import DESCRIPTIVE
from eliteplm.readers import ExampleRecord
from tests.factories import add_outputs, answers, join, make_dataset, make_study, rate_all

pytestmark = pytest.mark.django_db


def test_empty_outputs_get_the_lowest_score_and_shared_texts_count_for_both(study, report):
    result = report("s")
    assert study.campaign.size == 6
    assert {system: own["fluency"]["value"] for system, own in result["systems"].items()} == pytest.approx(
        {"good": 13 / 3, "patchy": 7 / 3, "gold": 5}
    )
    assert [own["turing"]["value"] for own in result["systems"].values()] == pytest.approx([100 / 3, 0, 100])
    counts = {"sampled": 3, "items": 3, "ratings": 4, "empty": 1, "failed": 0, "shared": 1, "skipped": 0}
    assert result["counts"]["patchy"] == counts
    assert "patchy has 1 empty and 0 failed" in " ".join(result["notes"])
    assert (result["agreement"]["fluency"]["alpha"]["value"], result["agreement"]["fluency"]["alpha"]["n"]) == (1, 6)
    assert [result["agreement"][key]["level"] for key in ("overall", "turing")] == ["ordinal", "nominal"]
    assert result["interim"] is False


def test_gold_is_not_scored_against_itself(study, report):
    gold = report("s")["systems"]["gold"]["rouge1"]
    assert (gold["value"], gold["reason"]) == (None, "Gold is not scored against itself")


def test_every_format_gives_the_same_numbers(study, report, cli, admin_client):
    good = report("s")["systems"]["good"]
    row = next(csv.DictReader(io.StringIO(cli("report", "s", "--format", "csv").stdout)))
    url = f"/admin/studies/study/{study.pk}/report/"
    page = admin_client.get(url).text
    texts = [page, *(cli("report", "s", "--format", kind).stdout for kind in ("table", "latex", "markdown", "html"))]
    for key in good.keys() - DESCRIPTIVE.keys():
        estimate = good[key]
        parts = [estimate[part] for part in ("value", "low", "high", "n")]
        assert [float(row[key + suffix]) for suffix in ("", "_low", "_high", "_n")] == parts
        for text in texts:
            assert f"{parts[0]:.2f}" in text
            assert f"[{parts[1]:.2f}, {parts[2]:.2f}]" in text
    assert "<b>4.33</b>" in page
    assert "<u>2.33</u>" in page
    for kind in ("csv", "json", "latex"):
        assert admin_client.get(f"{url}as/{kind}/").content == cli("report", "s", "--format", kind).stdout_bytes


def test_metrics_cover_what_was_rated_and_the_whole_is_at_hand(report):
    study = make_study(30, sample=10)
    assert report("pilot")["systems"]["alpha"]["rouge1"]["reason"] == "no ratings yet"
    [person] = join(study)
    for _ in range(4):
        assignment = claim(person)
        submit(assignment, answers(assignment))
    result = report("pilot")
    assert (result["systems"]["alpha"]["rouge1"]["n"], result["whole_dataset"]["alpha"]["rouge1"]["n"]) == (4, 30)
    assert result["interim"] is True
    assert result["agreement"]["fluency"]["alpha"]["reason"] == "no item was rated twice"
    assert result["systems"]["alpha"]["fluency"]["value"] == 3


def test_people_rate_an_item_without_a_reference_but_metrics_skip_it(report):
    dataset = make_dataset(
        examples=[ExampleRecord(key, "Source.", ("A text.",) if key != "c" else ()) for key in "abc"]
    )
    add_outputs(dataset, "s", "xyz")
    rate_all(*join(create_study(name="s", dataset=dataset, systems=["s", "gold"])))
    result = report("s")
    assert [result["systems"]["s"][key]["n"] for key in ("fluency", "rouge1")] == [3, 2]
    assert result["systems"]["gold"]["fluency"]["n"] == 2
    assert "cover 2 of s's 3 items" in " ".join(result["notes"])


def test_raw_ratings(study, cli):
    rows = list(csv.DictReader(io.StringIO(cli("ratings", "export", "s").stdout)))
    assert list(rows[0])[:9] == [
        "item",
        "system",
        "rater",
        "fluency",
        "informativeness",
        "accuracy",
        "overall",
        "turing",
        "status",
    ]
    assert len(rows) == 17
    assert [(row["rater"], row["fluency"]) for row in rows if row["status"] == "empty"] == [("", "1")]
    shared = [(row["rater"], row["fluency"], row["turing"]) for row in rows if row["same_text_as"] == "good"]
    assert shared == [("annotator-1", "4", "machine"), ("annotator-2", "4", "machine")]


def test_a_late_rating_enters_no_mean_and_is_exported_only_on_request(cli, report):
    study = make_study(1)
    prompt, late = join(study, 2)
    assignment = claim(late)
    rate_all(prompt, value=lambda text: 5)
    close_study(study)
    late.campaign.refresh_from_db()
    submit(assignment, answers(assignment, 1))
    assert report("pilot")["systems"]["alpha"]["fluency"]["value"] == 5
    assert ",late," not in cli("ratings", "export", "pilot").stdout
    assert ",late," in cli("ratings", "export", "pilot", "--all").stdout
