"""The figures of the public rating sets, through the command line."""

import pytest

SUMMEVAL = ("coherence", "consistency", "fluency", "relevance")


@pytest.fixture
def imported(cli, report, reference_data):
    def load(path, *options):
        cli("ratings", "import", reference_data / "ratings" / path, "--study", "s", *options)
        return report("s")

    return load


def means(result, criterion, systems, digits=3):
    return [round(result["systems"][system][criterion]["value"], digits) for system in systems]


@pytest.mark.parametrize(
    ("scale", "level", "alphas"),
    [("1-5", "ordinal", [0.5744, 0.8146, 0.6123, 0.4473]), ("0-100", "interval", [0.5756, 0.8989, 0.7375, 0.4935])],
)
def test_summeval(imported, scale, level, alphas):
    result = imported("summeval/expert_ratings.csv", "--scale", scale)
    assert [means(result, key, ["M22"])[0] for key in SUMMEVAL] == [4.180, 4.943, 4.897, 4.250]
    assert [round(result["agreement"][key]["alpha"]["value"], 4) for key in SUMMEVAL] == alphas
    assert result["agreement"]["fluency"]["level"] == level
    assert len(result["comparisons"]) == 4 * 66
    assert "these raters" in " ".join(result["notes"])


def test_webnlg(imported, report):
    result = imported("webnlg2020.csv", "--scale", "0-100", "--criteria", "Correctness")
    systems = ["WebNLG-2020-reference", "bt5", "NILC"]
    assert means(result, "Correctness", systems) == [94.149, 93.583, 76.702]
    assert means(report("s", "--z-scores"), "Correctness", systems) == [0.256, 0.224, -0.589]


def test_a_crowd_platforms_own_export(imported):
    mapping = [
        "item=INPUT:content_plan_id",
        "system=INPUT:system",
        "rater=ASSIGNMENT:worker_id",
        "naturalness=OUTPUT:category",
    ]
    result = imported("scratchplot_toloka/naturalness.tsv", *(f"--column={pair}" for pair in mapping))
    assert means(result, "naturalness", ["scratchplot", "plan-and-write"]) == [4.040, 2.793]


def test_a_real_turing_test(imported):
    result = imported("spot_the_bot.csv")
    assert means(result, "turing", ["gold", "huggingface", "suckybot"], 2) == [86.18, 33.58, 10.78]
    assert result["turing"]["systems"]["suckybot"]["verdict"] == "told apart from Gold"
