import csv
import io
from collections import Counter

import pytest

from annotation.studies.design.publication import create_study
from reporting.exports.formats import FORMATS
from reporting.tables import TABLES
from tests.annotator import Annotator
from tests.factories import add_outputs, make_dataset, make_study

pytestmark = pytest.mark.django_db


def quality(text):
    return 3 if "today" in text else 2 if "version 0" in text else 1


def better(texts):
    return "a" if quality(texts[0]) > quality(texts[1]) else "b"


def values(result, key):
    return {system: pytest.approx(own[key]["value"]) for system, own in result["systems"].items()}


@pytest.mark.parametrize(("sources", "ratings"), [(1, 20), (20, 1), (4, 5)])
def test_always_picking_the_left_favours_nobody(report, sources, ratings):
    study = make_study(sources, systems=["x", "y"], protocol="pairwise", ratings_per_item=ratings)
    lefts = Counter(quality(texts[0]) for _ in range(ratings) for texts in Annotator.of(study).answer_all())
    assert lefts == {1: 10, 2: 10}
    assert values(report("pilot"), "overall") == {"x": 50, "y": 50}


def test_side_by_side(report, cli):
    study = make_study(3, systems=["x", "y", "gold"], protocol="side-by-side", ratings_per_item=1)
    screens = Annotator.of(study).answer_all(
        lambda texts: {f"fluency-{letter}": quality(text) for letter, text in zip("ABC", texts, strict=True)}
    )
    assert sorted(quality(texts[0]) for texts in screens) == [1, 2, 3]
    assert values(report("pilot"), "fluency") == {"x": 2, "y": 1, "gold": 3}
    rows = csv.DictReader(io.StringIO(cli("ratings", "export", "pilot").stdout))
    assert sorted(row["position"] for row in rows if row["system"] == "x") == ["1", "2", "3"]


def test_pairwise_with_ties_and_results_by_rule(report):
    dataset = make_dataset(4)
    add_outputs(dataset, "x", ["Good.", "Same.", "Good.", "Even."])
    add_outputs(dataset, "y", ["Poor.", "Same.", "", "Level."])
    study = create_study(name="s", dataset=dataset, systems=["x", "y"], protocol="pairwise", ratings_per_item=2)
    for _ in range(2):
        seen = Annotator.of(study).answer_all(
            lambda texts: {"overall": "ab"[texts.index("Good.")] if "Good." in texts else "tie"}
        )
    result = report("s")
    assert (len(seen), values(result, "overall")) == (2, {"x": 75, "y": 25})
    assert result["bradley_terry"]["overall"]["x"]["value"] == pytest.approx(0.5493, abs=1e-4)  # half of ln 3
    assert result["agreement"]["overall"]["alpha"]["value"] == 1
    assert "2 pairs decided by rule" in " ".join(result["notes"])


def test_the_paired_turing_test(report):
    study = make_study(12, systems=["x", "y", "gold"], protocol="paired-turing", ratings_per_item=1)
    person = Annotator.of(study)
    assert 'value="tie"' not in person.page
    screens = person.answer_all(lambda texts: {"turing": better(texts) if 1 in map(quality, texts) else "a"})
    assert [max(map(quality, texts)) for texts in screens] == [3] * 24
    verdicts = report("pilot")["turing"]["systems"]
    assert [(each["accuracy"]["value"], each["verdict"]) for each in verdicts.values()] == [
        (pytest.approx(50), "not enough data"),
        (pytest.approx(100), "told apart from Gold"),
    ]


def test_sliders_choices_and_comments(report, cli):
    rubric = [
        {"key": "quality", "kind": "slider"},
        {"key": "fault", "options": ["none", "grammar"]},
        {"key": "note", "kind": "comment"},
    ]
    study = make_study(2, rubric=rubric, ratings_per_item=2)
    first = Annotator.of(study)
    assert "not one of the answers" in first.answer(quality="101", note="kept")
    assert ">kept</textarea>" in first.page
    first.answer_all(lambda _: {"quality": "80", "fault": "2", "note": "=odd"})
    Annotator.of(study).answer_all(lambda _: {"quality": "61", "fault": "1"})
    result = report("pilot")
    assert [result["systems"]["alpha"][key]["value"] for key in ("quality", "fault=grammar")] == [70.5, 50]
    assert [result["agreement"][key]["level"] for key in ("quality", "fault")] == ["interval", "nominal"]
    assert ",80,grammar,'=odd,counted," in cli("ratings", "export", "pilot").stdout
    assert "=odd" in cli("report", "pilot", "--table", "comments").stdout


@pytest.mark.parametrize("protocol", ["single", "side-by-side", "pairwise", "paired-turing"])
def test_each_protocol_has_checks_every_export_and_a_bundle(report, cli, write, protocol):
    study = make_study(
        14,
        systems=["x", "y", "gold"],
        protocol=protocol,
        sample=6,
        ratings_per_item=2,
        attention_every=3,
        damaged_every=3,
    )
    for _ in range(2):
        Annotator.of(study).answer_all()
    assert set(study.campaign.items.filter(assignments__closed=True).values_list("kind", flat=True)) == {
        "real",
        "attention",
        "damaged",
    }
    cli("annotators", "exclude", "pilot", "annotator-2", "--reason", "a test")
    cli("study", "close", "pilot")
    for options in (*(["--format", kind] for kind in FORMATS), *(["--table", name] for name in TABLES)):
        assert cli("report", "pilot", *options).stdout_bytes
    assert "annotator-1" in cli("annotators", "list", "pilot").stdout
    before, bundle = report("pilot"), cli("study", "export", "pilot").stdout
    for each in (study, study.dataset):
        type(each).objects.update(name="original")
    cli("study", "import", write(bundle, "bundle.json"))
    assert report("pilot") == before


@pytest.mark.parametrize("protocol", ["single", "side-by-side", "pairwise", "paired-turing"])
def test_an_export_of_ratings_imports_again_unchanged(report, cli, write, protocol, monkeypatch):
    monkeypatch.setattr("workbench.staging._ROWS", 5)
    dataset = make_dataset(4)
    add_outputs(dataset, "x", ["Good.", "Same.", "Good.", "Even."])
    add_outputs(dataset, "y", ["Poor.", "Same.", "", "Level."])
    choice = {"key": "fault", "options": ["007", "no"]}
    rubric = {"pairwise": ["fluency"], "paired-turing": ["turing"]}.get(protocol, ["fluency", choice, "turing"])
    study = create_study(
        name="s",
        dataset=dataset,
        systems=["x", "y", "gold"],
        protocol=protocol,
        ratings_per_item=2,
        rubric=[*rubric, {"key": "note", "kind": "comment"}],
    )
    Annotator.of(study).answer_all(lambda _: {"note": '=odd, "very"\nodd'})
    Annotator.of(study).answer_all(lambda _: {"fault": "2", "fault-A": "2"})
    exported = cli("ratings", "export", "s").stdout
    cli("ratings", "import", write(exported), "--study", "again", "--dataset", "news")
    assert sorted(cli("ratings", "export", "again").stdout.splitlines()) == sorted(exported.splitlines())
    for key in ("systems", "comparisons", "counts", "bradley_terry", "protocol"):
        assert report("again")[key] == report("s")[key]
