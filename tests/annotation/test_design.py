import json
import re
from collections import Counter

import pytest

from annotation.blind.models import Assignment, Response
from annotation.studies.design.publication import create_study
from annotation.studies.models import Study
from annotation.studies.status import get_study
from tests.annotator import Annotator
from tests.factories import add_outputs, make_dataset, make_study

pytestmark = pytest.mark.django_db

DESIGN = """
dataset: news
systems: [a, Gold]
instructions: |
  Read **closely**. <script>x</script> [More](javascript:alert(1))
rubric:
  - fluency
  - {key: harmful, definition: "Is it harmful?", options: [no, yes, 007]}
"""


@pytest.fixture
def news():
    dataset = make_dataset(12)
    add_outputs(dataset, "a", [f"the harbour did n't have {n} boats ." for n in range(12)])
    return dataset


def test_a_study_is_one_file(news, cli, write):
    assert "is valid: 12 sources, 24 items" in cli("study", "validate", write(DESIGN, "d.yaml")).stdout
    assert not Study.objects.exists()
    cli("study", "create", "s", "--file", write(DESIGN, "d.yaml"))
    page = Annotator.of(get_study("s")).page
    assert "<strong>closely</strong>. &lt;script&gt;" in page
    assert 'href="javascript' not in page
    assert re.findall(r"</kbd> (\w+)</span>", page) == ["no", "yes", "007"]
    cli("study", "create", "again", "--file", write(cli("study", "design", "s").stdout, "d.yaml"))
    assert get_study("again").design == get_study("s").design


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("sampel: 3", "d.yaml, sampel: there is no such key"),
        ("dataset: other", "line 9: not valid YAML (dataset is given twice)"),
        ("  - {key: status}", "rubric.3.key: 'status' is reserved"),
        ("  - {key: q, high: 50}", "q: a scale goes up to 10"),
        ("protocol: pairwise", "harmful: a pairwise study takes only"),
        ("practice: [{source: s, texts: [t], expect: {fluency: 9}}]", "fluency must be a point or range within 1-5"),
        ("comprehension: [{question: q, options: [a, b], correct: c}]", "must be exactly one of the options"),
        ("crowd: {prolific: true}", "Prolific needs a code for each outcome"),
        ("crowd: {return_url: 'javascript:{code}'}", "must start with https://"),
    ],
)
def test_a_bad_design_gets_its_place_and_cause(news, cli, write, extra, message):
    assert message in cli("study", "validate", write(DESIGN + extra, "d.yaml"), fails=True).stderr


def test_every_text_gets_the_same_clean_up_and_nothing_stored_changes(news, cli, report):
    cli("study", "create", "s", "--dataset", "news", "--systems", "a,gold")
    person = Annotator.of(get_study("s"))
    assert "shown in lower case" in person.page
    assert {"the harbour didn't have 3 boats.", "the harbour has 3 boats today."} < {
        text for [text] in person.answer_all()
    }
    assert "did n't have 3 boats ." in cli("outputs", "export", "--dataset", "news").stdout
    assert "put in lower case. That can hide real slips" in report("s")["methods"]
    cli("study", "create", "raw", "--dataset", "news", "--systems", "a,gold", "--no-cleanup", "all")
    audits = [json.loads(cli("study", "audit", name, "--format", "json").stdout) for name in ("s", "raw")]
    assert [each["systems"]["a"]["shown"]["marks_auc"] for each in audits] == [0.5, 1]
    assert "a space before punctuation in 100%" in " ".join(audits[1]["findings"])


def test_a_copy_has_the_design_and_no_raters_and_only_it_can_be_edited(news, cli, write):
    cli("study", "create", "s", "--file", write(DESIGN, "d.yaml"))
    Annotator.of(get_study("s")).answer()
    cli("study", "copy", "s", "copy")
    copy = get_study("copy")
    assert (copy.design, copy.campaign.participants.count(), copy.campaign.status) == (
        get_study("s").design,
        0,
        "draft",
    )
    changed = write(DESIGN.replace("- fluency", "- overall"), "d.yaml")
    assert "its rubric cannot change" in cli("study", "edit", "s", "--file", changed, fails=True).stderr
    cli("study", "edit", "copy", "--file", changed)
    assert [each.key for each in copy.campaign.criteria.all()] == ["overall", "harmful"]
    cli("study", "edit", "s", "--file", write(DESIGN + "crowd: {max_items: 5}", "d.yaml"))
    assert get_study("s").campaign.max_items == 5


def test_a_pause_hands_out_nothing_but_counts_what_is_in_hand(cli):
    person = Annotator.of(make_study())
    cli("study", "pause", "pilot")
    assert "paused" in person.answer()
    assert Response.objects.get().status == "counted"
    cli("study", "open", "pilot")
    assert 'id="rating"' in person.reload()


@pytest.mark.parametrize(("protocol", "more"), [("single", 3 * 5 - 2 * 3), ("pairwise", 3 * 5 - 3)])
def test_extending_keeps_the_ratings_and_is_reported(cli, report, protocol, more):
    study = make_study(8, systems=["a", "gold"], protocol=protocol, sample=3, ratings_per_item=1)
    person = Annotator.of(study)
    person.answer_all()
    add_outputs(study.dataset, "late", [f"The harbour had {n} ships." for n in range(8)])
    add_outputs(study.dataset, "lower", ["no capitals here."] * 8)
    assert "would stand out" in cli("study", "extend", "pilot", "--systems", "lower", fails=True).stderr
    cli("study", "extend", "pilot", "--systems", "late", "--sources", 2)
    person.reload()
    assert len(person.answer_all()) == more
    result = report("pilot")
    assert {system: each["items"] for system, each in result["counts"].items()} == {"a": 5, "late": 5, "gold": 5}
    assert "extended with late and 2 sources" in result["methods"]


def test_each_person_has_their_own_order_balanced_over_systems():
    study = make_study(30, systems=["a", "b", "gold"], ratings_per_item=3, crowd={"max_items": 15})
    people = [Annotator.of(study) for _ in range(5)]
    orders = [[] for _ in people]
    for _ in range(15):
        for person, order in zip(people, orders, strict=True):
            order += person.texts
            person.answer()
    assert len(set(map(tuple, orders))) == 5
    for order in orders:
        counts = Counter(text[-3:] for text in order)
        assert len(counts) == 3
        assert max(counts.values()) - min(counts.values()) <= 2


def test_seeing_each_source_once_takes_exactly_the_stated_crew(news, cli):
    made = cli(
        "study",
        "create",
        "s",
        "--dataset",
        "news",
        "--systems",
        "a,gold",
        "--ratings-per-item",
        2,
        "--each-source-once",
    )
    assert "at least 4 annotators" in made.stdout
    assert [len(Annotator.of(get_study("s")).answer_all()) for _ in range(5)] == [12, 12, 12, 12, 0]
    assert set(Counter(Assignment.objects.values_list("participant", "item__source")).values()) == {1}


def test_the_preview_shows_the_annotators_own_screens_and_stores_nothing(news, admin_client):
    study = create_study(name="s", dataset=news, systems=["a"], sample=1)

    def bare(page):
        return re.sub(r'(action|hx-post)="[^"]*"|name="assignment" value="\w+"', "", page)

    preview = admin_client.post(f"/admin/studies/study/{study.pk}/preview/?step=0", follow=True).text
    assert not study.campaign.participants.exists()
    assert bare(preview) == bare(Annotator.of(study).page)
