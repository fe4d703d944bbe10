"""Searches for the best and planned looks, in real studies."""

import random
import re
from collections import Counter

import pytest

from annotation.blind.answering import submit
from annotation.blind.leases import claim
from annotation.blind.models import Response
from annotation.blind.progress import progress_of
from annotation.studies.adaptive import decisions, rounds
from annotation.studies.crowd import exclusions
from annotation.studies.design.publication import change_design, create_study, extend_study
from annotation.studies.status import close_study, completion_of, open_study
from eliteplm.errors import InputError
from jobs.attempt import claim_job
from jobs.models import Job
from tests.annotator import Annotator
from tests.factories import add_outputs, answers, at_once, join, make_dataset, make_study, rate_all

pytestmark = pytest.mark.django_db

SYSTEMS = ["ash", "birch", "cedar", "elm", "fir", "oak"]
SEARCH = {"rubric": ["overall"], "allocation": "find-best", "budget": 108}


def level(text):
    """A later system is better, but for a wobble that depends on the text."""
    found = re.search(r"version (\d)", text)
    return 2 + int(found[1] if found else 6) + (random.Random(text).random() < 0.3)


def work(study, crowd=6, value=level, most=10**6):
    """Everyone holds an item while the others submit."""
    held = [claim(person) for person in join(study, crowd)]
    while (held := list(filter(None, held))) and (most := most - 1) >= 0:
        submit(first := held.pop(0), answers(first, value(first.item.candidates.get().text)))
        held.append(claim(first.participant))
    study.refresh_from_db()


def test_the_budget_moves_to_the_systems_still_in(report, cli, admin_client, tmp_path):
    work(study := make_study(60, systems=SYSTEMS, **SEARCH))
    found = report("pilot")
    assert [sorted(each["left"]) for each in found["rounds"]] == [SYSTEMS[:3], ["elm"]]
    ratings = {system: each["ratings"] for system, each in found["counts"].items()}
    assert 106 < sum(ratings.values()) == completion_of(study).wanted <= 108
    assert ratings["ash"] < 10 < ratings["elm"] < 25 < ratings["oak"]
    assert (found["pick"], found["interim"]) == ("oak", False)
    assert "oak is the pick" in found["findings"][0]
    pair = next(each for each in found["comparisons"] if (each["a"], each["b"]) == ("ash", "oak"))
    assert (pair["pairing"], pair["difference"]["n"]) == ("paired", ratings["ash"])
    assert pair["p_adjusted"] >= 3 * pair["p"]
    assert "left after round 2" in admin_client.get(f"/admin/studies/study/{study.pk}/report/").text

    cli("study", "export", "pilot", "--output", tmp_path / "bundle.json")
    cli("study", "import", tmp_path / "bundle.json", "--name", "copy")
    assert all(report("copy")[key] == found[key] for key in ("comparisons", "rounds", "pick", "counts"))


def test_an_annotator_notices_nothing():
    study = make_study(60, systems=[*SYSTEMS, "gold"], **SEARCH)
    person, percents = Annotator.of(study), []
    while 'id="rating"' in person.page:
        assert not re.search(rf"\b({'|'.join(SYSTEMS)}|round)\b", person.page)
        percents.append(progress_of(study.campaign.participants.get()).percent)
        person.answer(overall=level(person.texts[0]))
    study.refresh_from_db()
    assert ('id="finished"' in person.page, len(percents)) == (True, completion_of(study).wanted)
    assert all(abs(percent - 100 * number / 108) < 40 for number, percent in enumerate(percents))
    assert percents == sorted(percents)
    assert study.still_in == ["fir", "oak", "gold"]


def test_a_decision_that_is_killed_loses_nothing_and_is_made_again(monkeypatch):
    study, spread, calls = make_study(60, systems=SYSTEMS, **SEARCH), rounds._spread, []

    def dying(*arguments):
        calls.append(study.campaign.slots.count())
        if len(calls) < 3:
            raise OSError("killed")
        spread(*arguments)

    monkeypatch.setattr(rounds, "_spread", dying)
    work(study)
    assert (len(calls), len(study.rounds)) == (4, 2)
    assert 106 < Response.objects.filter(status="counted").count() == Response.objects.count() <= 108


@pytest.mark.django_db(transaction=True)
def test_a_crowd_at_once_keeps_to_the_budget_and_the_cap():
    study = make_study(20, systems=SYSTEMS, ratings_per_item=2, **SEARCH)
    crowd = join(study, 8)
    at_once(lambda person: rate_all(person, level), crowd)
    for person in join(study, 2):
        rate_all(person, level)
    study.refresh_from_db()
    counted = Counter(Response.objects.values_list("assignment__item", "status"))
    assert (len(study.rounds), max(counted.values()), {status for _, status in counted}) == (2, 2, {"counted"})
    assert 106 < counted.total() <= 108


def test_a_system_that_left_is_not_scored_on_later_empty_or_shared_texts(report):
    dataset = make_dataset(60)
    for place, system in enumerate(SYSTEMS):
        texts = [f"Boat {n}, version {place}." for n in range(60)]
        add_outputs(dataset, system, texts if place else [["", f"Boat {n}, version 1."][n % 2] for n in range(60)])
    add_outputs(dataset, "twin", [f"Boat {n}, version {5 if n % 5 == 0 else 0}." for n in range(60)])
    study = create_study(name="pilot", dataset=dataset, systems=[*SYSTEMS, "twin"], **SEARCH)
    work(study)
    counts = report("pilot")["counts"]
    assert counts["ash"]["items"] <= study.rounds[0]["sources"] < counts["oak"]["items"]
    assert counts["twin"]["items"] <= study.rounds[-1]["sources"]
    assert Response.objects.count() <= 108


def test_a_large_study_is_steered_by_a_worker(monkeypatch):
    monkeypatch.setattr(decisions, "QUICK", 3)
    work(study := make_study(60, systems=SYSTEMS, **SEARCH), most=45)
    assert study.rounds == []
    claim_job(Job.objects.get(kind="steer").pk).execute()
    study.refresh_from_db()
    assert study.still_in == SYSTEMS[3:]


def test_an_exclusion_in_a_search_reopens_slots_and_keeps_the_budget():
    work(study := make_study(60, systems=SYSTEMS, **SEARCH), most=50)
    exclusions.exclude(study, study.campaign.participants.get(number=1), reason="a test")
    study.campaign.slots.filter(filled=False).update(holder=None, held_until=None)
    work(study)
    assert 106 < Response.objects.filter(status="counted").count() <= 108
    with pytest.raises(InputError, match="fixed once it has begun"):
        extend_study(study, sources=0, systems=["gold"])


@pytest.mark.parametrize(
    ("design", "message"),
    [
        ({"budget": None}, "needs a budget"),
        ({"budget": 5}, "too small to rate 6 systems"),
        ({"allocation": "uniform"}, "A budget is for"),
        ({"looks": 2}, "in place of planned looks"),
        ({"criterion": "overal"}, "Did you mean 'overall'"),
        ({"each_source_once": True}, "run out of work"),
        ({"protocol": "pairwise"}, "one text at a time"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(design, message):
    with pytest.raises(InputError, match=message):
        make_study(4, systems=SYSTEMS, **SEARCH | design)


def watched(**options):
    return make_study(80, systems=["ash", "birch"], rubric=["overall"], ratings_per_item=1, looks=3, **options)


def test_a_look_stops_a_settled_study_and_keeps_what_was_in_hand(report):
    work(study := watched(), value=lambda text: level(text) + 4 * ("version 1" in text))
    found = report("pilot")
    assert [(each["after_ratings"], each["stopped"]) for each in found["looks_taken"]] == [(40, True)]
    assert Counter(Response.objects.values_list("status", flat=True)) == {"counted": 40, "late": 5}
    assert (study.campaign.status, found["interim"]) == ("closed", False)
    assert found["findings"][1] == "Overall: birch is ahead of ash."
    [pair] = found["comparisons"]
    assert pair["p_adjusted"] == pytest.approx(pair["p"] * 0.05 / 1.4733e-5, rel=1e-3)
    assert pair["difference"]["high"] - pair["difference"]["value"] > 4.3 * pair["difference"]["standard_error"]


def test_an_even_study_runs_to_its_end_and_is_interim_until_then(report):
    def even(text):
        return 4 + int(re.search(r"\d+", text)[0]) % 3

    work(study := watched(), value=even, most=100)
    found = report("pilot")
    assert (found["interim"], len(found["looks_taken"])) == (True, 2)
    assert "No verdict" in found["findings"][0]
    assert found["comparisons"][0]["p_adjusted"] == found["comparisons"][0]["p"]
    study.campaign.slots.filter(filled=False).update(holder=None, held_until=None)
    work(study, value=even)
    assert [each["after_ratings"] for each in study.looks] == [40, 80, 120]
    assert "multiplied by 1.14" in report("pilot")["methods"]


def test_the_first_few_of_a_crowd_settle_nothing():
    work(study := watched(crowd={"open_link": True}), 2, lambda text: level(text) + 4 * ("version 1" in text))
    assert [each["stopped"] for each in study.looks] == [False] * 3


def test_going_on_after_seeing_results_makes_the_tests_stricter(report):
    def factor():
        [pair] = report("pilot")["comparisons"]
        return round(pair["p_adjusted"] / pair["p"])

    work(study := make_study(40, systems=["ash", "birch"], rubric=["overall"], ratings_per_item=1, sample=30))
    before = factor()
    study = extend_study(study, sources=10)
    work(study, 1, most=5)
    close_study(study)
    extended = factor()
    open_study(study)
    assert (before, extended, factor()) == (1, 2, 3)
    assert "closed and opened again after 65 ratings" in report("pilot")["methods"]


def test_an_overlap_is_rated_twice_and_gives_agreement(report):
    work(study := make_study(20, systems=["ash", "birch"], rubric=["overall"], ratings_per_item=1, overlap_percent=25))
    assert completion_of(study).filled == 50
    assert report("pilot")["agreement"]["overall"]["alpha"]["n"] == 10


def test_an_interim_report_rules_out_no_rank(report):
    work(study := make_study(40, systems=["ash", "birch"], rubric=["overall"], ratings_per_item=1), most=60)
    assert report("pilot")["ranks"]["overall"] == {"birch": [1, 2], "ash": [1, 2]}
    close_study(study)
    assert report("pilot")["ranks"]["overall"] == {"birch": [1, 1], "ash": [2, 2]}


def test_empty_outputs_weigh_as_they_should_in_an_unfinished_study(report):
    dataset = make_dataset(300)
    add_outputs(dataset, "gappy", ["" if n % 2 else f"Boat {n}." for n in range(300)])
    add_outputs(dataset, "whole", [f"Ship {n}." for n in range(300)])
    study = create_study(
        name="pilot", dataset=dataset, systems=["gappy", "whole"], rubric=["overall"], ratings_per_item=1
    )
    work(study, value=lambda text: 9, most=200)
    assert report("pilot")["systems"]["gappy"]["overall"]["value"] == pytest.approx(5, abs=0.35)


def test_a_pick_that_rests_on_excluded_ratings_says_so(report):
    study = make_study(60, systems=SYSTEMS, **SEARCH)
    work(study, 1, lambda text: 11 - level(text), most=45)
    exclusions.exclude(study, study.campaign.participants.get(), reason="a test")
    work(study)
    assert "Do not rely on that" in report("pilot")["findings"][0]


def test_a_redesigned_study_forgets_the_rounds_of_its_trial():
    work(study := make_study(60, systems=SYSTEMS, **SEARCH), 1, most=45)
    exclusions.erase(study, study.campaign.participants.get())
    study = change_design(study, budget=120)
    assert (study.still_in, study.campaign.slots.values("lane").distinct().count()) == (SYSTEMS, 6)


@pytest.mark.parametrize("measure", ["overall", "rouge1"])
def test_an_interim_plot_of_pairs_marks_no_winner(cli, tmp_path, measure):
    dataset, design = make_dataset(40), {"rubric": ["overall"], "ratings_per_item": 1}
    add_outputs(dataset, "ash", [f"Ship {n}, version 0." for n in range(40)])
    add_outputs(dataset, "oak", [f"The harbour has {n} boats, version 5." for n in range(40)])
    work(study := create_study(name="pilot", dataset=dataset, systems=["ash", "oak"], **design), most=60)

    def has_marks():
        cli("plot", "pilot", "pairs", "--criterion", measure, "--output", tmp_path / "pairs.svg")
        return "▲" in (tmp_path / "pairs.svg").read_text()

    assert not has_marks()
    close_study(study)
    assert has_marks()
