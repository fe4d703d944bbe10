"""The planner and the simulator, from the command line and the study form."""

import json

import pytest

from annotation.blind.models import Response
from annotation.studies.models import Study
from annotation.studies.status import completion_of
from tests.factories import add_outputs, make_dataset, make_study


@pytest.fixture
def ask(cli):
    return lambda *arguments: json.loads(cli("study", *arguments, "--format", "json").stdout)


@pytest.fixture
def dataset(db):
    dataset = make_dataset(120)
    for system in "ab":
        add_outputs(dataset, system, [f"Text {n} by {system}." for n in range(120)])
    return dataset


def test_a_study_is_created_from_the_advice(ask, dataset, tmp_path):
    found = ask(
        *("plan", "--dataset", "news", "--systems", "a,b,gold", "--sources", 40),
        *("--create", "advised", "--plot-file", tmp_path / "plot.svg"),
    )
    assert found["design"]["ratings"] == 360 > found["recommended"]["ratings"]
    assert completion_of(Study.objects.get(name="advised")).wanted == found["recommended"]["ratings"]
    assert "Recommended" in (tmp_path / "plot.svg").read_text()


def test_the_form_shows_the_same_advice_and_takes_it(ask, dataset, admin_client):
    found = ask("plan", "--systems", 2, "--sources", 40, "--available", 120, "--raters", 12)
    design = {"systems": ["a", "b"], "sample": 40, "ratings_per_item": 3, "protocol": "single"}
    address = f"/admin/studies/study/add/{dataset.pk}/plan/"
    assert found["notes"][1] in admin_client.get(address, design | {"plan-raters": 12}).text
    assert "Raters: Enter a whole number" in admin_client.get(address, design | {"plan-raters": "x"}).text
    advice = {key: found["recommended"][key] for key in ("ratings_per_item", "overlap_percent")}
    design |= advice | {"name": "n", "seed": 0, "sample": found["recommended"]["sources"], "budget": 7}
    admin_client.post(f"/admin/studies/study/add/?dataset={dataset.pk}", design)
    assert completion_of(Study.objects.get()).wanted == found["recommended"]["ratings"]


def test_a_rehearsals_ratings_are_marked_and_cannot_join_real_ones(cli, ask, report, write, tmp_path):
    made = tmp_path / "made.csv"
    found = ask("simulate", "--systems", 3, "--sources", 50, "--difference", 1, "--repeats", 20, "--ratings", made)
    assert (found["picked"]["system-1"], found["ratings_used"], found["simulated"]) == (20, 450, True)
    assert not Response.objects.exists()
    cli("ratings", "import", write("item,system,rater,quality\n1,a,r,3\n"), "--study", "real")
    assert "cannot share" in cli("ratings", "import", made, "--study", "real", fails=True).stderr
    cli("ratings", "import", made, "--study", "rehearsed")
    assert report("rehearsed")["simulated"]
    planned = ask("plan", "--pilot", "rehearsed", "--budget", 900)
    assert planned["variances"]["noise"] == pytest.approx(0.54, abs=0.15)
    assert "450 simulated ratings" in " ".join(planned["notes"])


def test_a_draft_is_rehearsed_as_it_is_designed(ask):
    make_study(40, systems=["a", "b", "c", "d", "gold"], allocation="find-best", budget=150, draft=True)
    found = ask("simulate", "pilot", "--repeats", 20)
    assert (found["picked"]["gold"], sum(found["picked"].values())) == (0, 20)
    assert 145 < found["ratings_used"] <= 150


def test_a_search_beats_the_usual_design_on_real_ratings(ask, reference_data):
    def replay(design, budget):
        options = ("--criterion", "coherence", "--design", design, "--budget", budget, "--repeats", 150)
        return ask("simulate", "--replay", reference_data / "ratings/summeval/expert_ratings.csv", *options)

    usual, search = replay("uniform", 600), replay("find-best", 400)
    assert (usual["ratings_used"], usual["means"]["M22"]) == (576, pytest.approx(4.18))
    assert search["ratings_used"] <= 400
    assert search["near_best"] > usual["near_best"] + 5


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("plan --systems 3", "Give a number of sources, a budget"),
        ("plan --sources 50", "systems"),
        ("plan --systems 3 --funds 1", "The smallest study takes"),
        ("plan --systems 3 --sources 50 --raters 2", "2 raters cannot give a text 3 ratings"),
        ("plan --systems 3 --difference nan", "difference"),
        ("simulate --systems 3", "Give a --budget"),
        ("simulate --systems 3 --budget 5", "one source takes 9"),
        ("simulate --systems 3 --budget 90 --raters 2", "at least 3 raters"),
    ],
)
def test_a_question_without_an_answer_gets_one_message(cli, arguments, message):
    assert message in cli("study", *arguments.split(), fails=True).stderr


def test_advice_that_falls_short_says_why_and_creates_nothing(cli, dataset):
    asked = ("study", "plan", "--dataset", "news", "--systems", "a,b", "--difference", 0.2, "--create", "s")
    assert "only 120 sources" in cli(*asked, "--raters", 200, fails=True).stderr
    assert not Study.objects.exists()


def test_a_rehearsal_says_where_its_means_come_from(cli, ask, tmp_path):
    ask("simulate", "--systems", "a,b", "--sources", 30, "--repeats", 1, "--ratings", tmp_path / "made.csv")
    cli("ratings", "import", tmp_path / "made.csv", "--study", "p")
    found = ask("simulate", "--systems", "a,b,c", "--pilot", "p", "--sources", 9, "--repeats", 1)
    assert found["means"]["c"] == pytest.approx((found["means"]["a"] + found["means"]["b"]) / 2)
    assert "their average for c" in found["notes"][0]
