"""Verdicts on imported ratings whose design would mislead the plain means."""

import math

import pytest

from annotation.studies.status import get_study
from tests.reporting.uneven import PAIRED, SINGLE, as_csv, bold, duels, pair, ratings, records

CROWD = [f"r{n}" for n in range(7)]
TURING = "item,system,rater,turing,status"


@pytest.fixture
def imported(cli, write, report):
    def run(header, rows, *options):
        cli("ratings", "import", write(as_csv(header, rows)), "--study", "s", *options)
        return report("s")

    return run


def test_whoever_beats_the_common_opponent_leads_though_its_win_rate_is_lower(imported, cli):
    weak = [row for n in range(4) for row in duels(f"weak{n}", "anchor", 3)]
    found = imported(PAIRED, duels("best", "anchor", 45) + weak)
    assert found["systems"]["anchor"]["quality"]["value"] > found["systems"]["best"]["quality"]["value"]
    assert bold(cli, "s") == {"best"}
    assert found["ranks"]["quality"]["best"] == [1, 1]
    assert found["findings"][0] == "Quality: best is ahead of every other model."
    assert "did not meet all opponents" in found["findings"][1]


def test_groups_that_never_met_are_not_ranked_against_each_other(imported, cli):
    found = imported(PAIRED, duels("large", "medium", 33) + duels("small", "tiny", 56))
    assert pair(found, "large", "small")["p"] is None
    assert "never met" in pair(found, "large", "small")["difference"]["reason"]
    assert found["ranks"]["quality"] == {"large": [1, 4], "medium": [1, 4], "small": [1, 3], "tiny": [2, 4]}
    assert bold(cli, "s") == set()
    assert "no verdict" in found["findings"][0]
    assert "Quality, among small and tiny only: small is ahead of tiny." in found["findings"]


def test_systems_are_compared_through_the_one_between_them(imported):
    found = imported(PAIRED, duels("large", "medium", 42) + duels("medium", "small", 42) + duels("small", "tiny", 58))
    assert pair(found, "large", "small")["log_odds"] == pytest.approx(2 * math.log(42 / 18))
    assert pair(found, "large", "small")["p_adjusted"] < 0.05
    assert found["verdicts"]["quality"]["groups"] == [["large", "medium", "small", "tiny"]]


def test_a_kind_rater_makes_no_winner(imported, cli):
    both = ratings("A", range(20), ["plain"], 3) + ratings("B", range(20), ["plain"], 3)
    apart = ratings("A", range(20, 60), ["kind"], 4) + ratings("B", range(20, 60), ["harsh"], 2)
    found = imported(SINGLE, both + apart)
    assert [own["quality"]["value"] for own in found["systems"].values()] == pytest.approx([11 / 3, 7 / 3])
    assert pair(found, "A", "B")["gap"] == pytest.approx(0, abs=1e-9)
    assert bold(cli, "s") == set()
    assert found["findings"][:2] == [
        "Quality: A and B tie, and cannot be told apart.",
        "Quality: A minus B is 1.33 by the plain means, but 0.00 like for like, because they met different mixes of "
        "raters, who differ in leniency.",
    ]


def test_easy_sources_make_no_winner(imported, cli, report):
    shared = ratings("A", range(20), CROWD, 2) + ratings("B", range(20), CROWD, 3)
    found = imported(SINGLE, shared + ratings("A", range(20, 50), CROWD, 4) + ratings("B", range(50, 70), CROWD, 2))
    assert found["systems"]["A"]["quality"]["value"] > found["systems"]["B"]["quality"]["value"]
    assert pair(found, "B", "A")["gap"] == pytest.approx(1)
    assert bold(cli, "s") == {"B"}
    assert found["findings"][0] == "Quality: B is ahead of A."
    assert "different mixes of sources" in found["findings"][1]
    levels = [float(row["quality_like_for_like"]) for row in records(cli("report", "s", "--format", "csv").stdout)[:2]]
    assert levels[1] - levels[0] == pytest.approx(1)
    assert "Do not rely on that" in " ".join(report("s", "--unpaired")["findings"])
    assert "like-for-like" in cli("report", "s", "--format", "latex").stdout.split(r"\caption")[1]


def test_separate_sources_give_a_verdict_only_on_the_researchers_word(imported, report, admin_client):
    found = imported(SINGLE, ratings("A", range(35), CROWD, 4) + ratings("B", range(35, 70), CROWD, 2))
    assert "no verdict" in found["findings"][0]
    assert any("--unpaired" in note for note in found["notes"])
    vouched = report("s", "--unpaired")
    assert vouched["findings"][0] == "Quality: A is ahead of B."
    assert "random sample of the same pool" in vouched["notes"][0]
    assert "A is ahead of B" in admin_client.get(f"/admin/studies/study/{get_study('s').pk}/report/?unpaired=1").text


@pytest.mark.parametrize("share_gold", [False, True])
def test_z_scores_do_not_compare_crowds_that_saw_different_systems(imported, report, cli, share_gold):
    late = [f"late{n}" for n in range(7)]
    rows = ratings("A", range(30), CROWD, 3) + ratings("gold", range(30), CROWD, 4)
    rows += ratings("C", range(30), late, 3) + ratings("D", range(30), late, 2)
    imported(SINGLE, rows + (ratings("gold", range(30), late, 4) if share_gold else []))
    found = report("s", "--z-scores")
    assert [pair(found, "A", other)["p"] for other in "CD"] == [None, None]
    assert pair(found, "C", "D")["p"] < 0.001
    assert bold(cli, "s", "--z-scores") == set()
    assert "do not compare systems" in found["notes"][0]


ERRORS = ratings("careful", range(21), CROWD, 2) + ratings("sloppy", range(21), CROWD, 4)


def test_where_lower_is_better_the_lowest_leads_everywhere(imported, cli, tmp_path):
    found = imported("item,system,rater,errors", ERRORS, "--lower-is-better", "Errors")
    assert pair(found, "careful", "sloppy")["gap"] < 0
    assert list(found["ranks"]["errors"].items()) == [("careful", [1, 1]), ("sloppy", [2, 2])]
    assert bold(cli, "s") == {"careful"}
    assert found["findings"][0] == "Errors: careful is ahead of sloppy."
    assert "careful is lower, and so better" in cli("report", "s", "--table", "comparisons").stdout
    cli("plot", "s", "pairs", "--output", tmp_path / "pairs.svg")
    drawn = (tmp_path / "pairs.svg").read_text()
    assert all(text in drawn for text in ("careful (1)", "▲−", "row is better"))


def test_the_better_side_survives_an_export_and_a_bundle_and_can_be_set_later(imported, cli, report, write):
    assert imported("item,system,rater,errors", ERRORS)["verdicts"]["errors"]["winner"] == "sloppy"
    imported("item,system,rater,errors", ERRORS, "--lower-is-better", "errors")
    cli("ratings", "import", write(cli("ratings", "export", "s").stdout), "--study", "file")
    cli("study", "import", write(cli("study", "export", "s").stdout, "bundle.json"), "--name", "bundle")
    assert [report(name)["verdicts"]["errors"]["winner"] for name in ("s", "file", "bundle")] == ["careful"] * 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--lower-is-better", "erors"], "erors"),
        (["--lower-is-better", "errors", "--no-better-side", "errors"], "two better sides"),
    ],
)
def test_a_better_side_that_cannot_be_meant_is_refused(cli, write, options, message):
    path = write(as_csv("item,system,rater,errors", ERRORS))
    assert message in cli("ratings", "import", path, "--study", "s", *options, fails=True).stderr
    cli("report", "s", fails=True)


def test_a_files_skips_are_counted_once_until_a_rating_replaces_them(imported):
    rated = [(*row, "") for system in "AB" for row in ratings(system, range(14), CROWD, 3)]
    skipped = [(f"s{n}", "A", "r0", "", "Skipped") for n in range(14, 20)]
    for rows, expected in ((rated + skipped, 6), (rated + skipped, 6), ([("s14", "A", "r0", 2, "")], 5)):
        found = imported(f"{SINGLE},status", rows)
        assert {system: own["skipped"] for system, own in found["counts"].items()} == {"A": expected, "B": 0}
    assert any("may flatter A" in finding for finding in found["findings"])


def test_these_raters_stands_wherever_an_interval_does(imported, cli, tmp_path):
    imported(SINGLE, [row for rater in "xyz" for system in "AB" for row in ratings(system, range(20), [rater], 3)])
    for table in ("results", "comparisons"):
        printed = {
            kind: cli("report", "s", "--table", table, "--format", kind).stdout
            for kind in ("table", "latex", "csv", "markdown", "html", "json")
        }
        assert all("these raters" in text for text in printed.values())
        assert "these raters" in printed["latex"].split(r"\caption")[1]
        assert all("these raters" in row["caveats"] for row in records(printed["csv"]))
    cli("plot", "s", "means", "--output", tmp_path / "means.svg")
    assert "these raters" in (tmp_path / "means.svg").read_text()


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        (lambda n: "machine", "every text a machine's"),
        (lambda n: "human", "every text a person's"),
        (lambda n: "human" if n % 7 < 3 else "machine", "no judge ever changed"),
        (lambda n: "human" if n % 50 == 0 else "machine", "only 2% of Gold's own texts"),
    ],
)
def test_judges_who_hardly_use_one_answer_show_nothing(imported, cli, answer, reason):
    found = imported(TURING, [(n, system, CROWD[n % 7], answer(n), "") for n in range(100) for system in ("m", "gold")])
    assert found["turing"]["systems"]["m"]["verdict"] == "the test shows nothing"
    assert reason in found["findings"][0]
    assert reason in records(cli("report", "s", "--format", "csv").stdout)[0]["caveats"]


def test_a_turing_verdict_is_about_the_texts_that_judges_saw(imported):
    def seen(system, sources):
        return [(n, system, CROWD[n % 7], "human" if n % 5 else "machine", "") for n in sources]

    empty = [(n, "model", "", "machine", "empty") for n in range(30)]
    found = imported(TURING, seen("gold", range(90)) + seen("model", range(30, 90)) + empty)
    result = found["turing"]["systems"]["model"]
    assert (result["judged_human"]["value"], result["difference"]["value"]) == pytest.approx((80, 0), abs=1e-9)
    assert result["verdict"] != "told apart from Gold"
    assert found["systems"]["model"]["turing"]["value"] == pytest.approx(80 * 2 / 3)
    assert "30 of model's 90 outputs were empty" in found["findings"][1]
