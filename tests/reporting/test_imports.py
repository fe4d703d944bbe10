import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.blind.models import Answer, Participant
from annotation.studies.models import Study
from generation.models import Dataset
from tests.factories import add_outputs, make_dataset
from tests.needs import need_model

WIDE = "item,system,rater,fluency,turing,seconds\n1,a,W1,4,human,9\n1,a,W2,5,,8\n007,a,W1,2,Machine,7\n"
LONG = "item,system,rater,criterion,value\n1,a,W1,fluency,4\n1,a,W1,turing,human\n1,a,W2,fluency,5\n"
LONG += "007,a,W1,fluency,2\n007,a,W1,turing,machine\n"


@pytest.mark.parametrize("content", [WIDE, LONG])
def test_wide_and_long_tables_give_one_report(cli, report, write, content):
    cli("ratings", "import", write(content), "--study", "s", "--scale", "1-5")
    result = report("s")
    assert {key: each["value"] for key, each in result["systems"]["a"].items()} == {"fluency": 3.25, "turing": 50}
    assert result["interim"] is False
    assert "Nothing was added" in cli("ratings", "import", write(content), "--study", "s").stdout
    assert Answer.objects.count() == 5


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,a,W1,99,human,1", "row 4 (line 5), column 'fluency': 99 is outside the scale"),
        ("2,a,W1,good,human,1", "'good' is not a number"),
        ("2,a,W1,3,maybe,1", "neither 'human' nor 'machine'"),
        ("1,a,W1,3,human,1", "already rated 'a' on item '1', in row 1"),
        ("2,a,,3,human,1", "column 'rater': the cell is empty"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(cli, write, row, message):
    assert message in cli("ratings", "import", write(WIDE + row), "--study", "s", "--scale", "1-5", fails=True).stderr
    assert not Study.objects.exists()


def test_a_stored_rating_is_never_replaced(cli, write):
    cli("ratings", "import", write(WIDE), "--study", "s")
    changed = WIDE.replace("W2,5", "W2,3") + "9,a,W3,1,,"
    assert "never replaced" in cli("ratings", "import", write(changed), "--study", "s", fails=True).stderr
    assert Answer.objects.count() == 5


def test_low_alpha_beside_high_agreement_is_explained(cli, report, write):
    rows = [f"{item},a,{rater},{2 if (item, rater) == (3, 'B') else 4},4" for item in range(4) for rater in "AB"]
    cli("ratings", "import", write("\n".join(["item,system,rater,skewed,flat", *rows])), "--study", "s")
    notes = " ".join(report("s")["notes"])
    assert "For Skewed, alpha is low although" in notes
    assert "no variation: every rating is the same, so agreement is 100%" in notes


def test_exported_ratings_give_the_same_numbers_again(study, cli, report, write):
    exported = cli("ratings", "export", "s").stdout
    cli(
        "ratings",
        "import",
        write(exported),
        "--study",
        "again",
        "--dataset",
        "news",
        "--scale",
        "1-5",
        "--scale",
        "overall=1-10",
    )
    first, second = report("s"), report("again")
    for key in ("systems", "agreement", "counts"):
        assert first[key] == second[key]
    assert sorted(cli("ratings", "export", "again").stdout.splitlines()) == sorted(exported.splitlines())


def test_the_upload_page(admin_client):
    form = {
        "name": "s",
        "file": SimpleUploadedFile("r.csv", WIDE.replace("rater", "who").encode()),
        "columns": "rater=who",
    }
    url = admin_client.post("/admin/studies/study/import-ratings/", form)["Location"]
    assert "guessed from the values" in admin_client.get(url).text
    page = admin_client.post(url, {"action": "import", "scales": "1-7"}, follow=True).text
    assert "fluency (1 to 7)" in page
    assert "Imported 3 ratings by 2 raters" in page
    assert "3.25" in page


def test_a_bundle_gives_the_same_report_and_holds_no_secret(study, cli, report, write):
    Participant.objects.filter(number=1).update(name="5f3c-crowd-id")
    before, bundle = report("s"), cli("study", "export", "s").stdout
    for person in Participant.objects.all():
        for secret in (person.token, "5f3c", *person.assignments.values_list("token", flat=True)):
            assert secret not in bundle
    Study.objects.update(name="original")
    Dataset.objects.update(name="original")
    cli("study", "import", write(bundle, "bundle.json"))
    assert report("s") == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda bundle: bundle.update(version=99), "Upgrade ElitePLM"),
        (lambda bundle: bundle["responses"][0].update(item=999), "damaged"),
        (lambda bundle: bundle["responses"][0].update(status="odd"), "responses.1.status"),
    ],
)
def test_a_damaged_bundle_stores_nothing(study, cli, write, damage, message):
    damage(bundle := json.loads(cli("study", "export", "s").stdout))
    assert message in cli("study", "import", write(json.dumps(bundle), "b.json"), "--name", "copy", fails=True).stderr
    assert Study.objects.count() == Dataset.objects.count() == 1


def test_a_users_own_metric_is_reported_and_correlated(study, cli, report, write):
    scores = "id,system,comet\n0,good,0.4\n1,good,0.4\n2,good,0.5\n0,patchy,0.4\n1,patchy,0\n2,patchy,0.2\n"
    cli("metrics", "import", write(scores), "--dataset", "news")
    result = report("s")
    assert result["systems"]["patchy"]["comet"]["value"] == pytest.approx(0.2)
    [tracked] = [each for each in result["correlations"] if (each["metric"], each["criterion"]) == ("comet", "fluency")]
    assert tracked["by_item"]["pearson"]["value"] == pytest.approx(1)
    assert "says little" in tracked["caution"]
    assert (
        "no output with the id '9'"
        in cli("metrics", "import", write(scores + "9,good,1"), "--dataset", "news", fails=True).stderr
    )


def test_bertscore_equals_the_authors_package(cli):
    """The expected values are from bert-score 0.3.13."""
    dataset = make_dataset(2)
    add_outputs(dataset, "s", ["No ships are in port.", ""])
    cli("metrics", "bertscore", "--dataset", "news", "--model", need_model("distilbert/distilbert-base-uncased"))
    result = json.loads(cli("score", "--dataset", "news", "--format", "json").stdout)["systems"]["s"]["bertscore"]
    assert result["value"] == pytest.approx(80.8062 / 2, abs=0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("item,system,rater,criterion,points\n1,a,x,fluency,5", "none for its value"),
        ("item,system,rater,criterion,value\n1,a,x,seconds,5", "'seconds' is reserved"),
        ("item,system,rater,stamp\n1,a,x,1700000000", "does not look like a rating"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(cli, write, content, message):
    assert message in cli("ratings", "import", write(content), "--study", "s", fails=True).stderr


def test_statuses_ids_and_empty_outputs(cli, report, write):
    content = "item,system,rater,q,status,participant_id,WorkTimeInSeconds\n"
    content += "1,a,x,4,APPROVED,77,9\n1,a,y,1,TIMED-OUT,78,9\n2,a,,,empty,,"
    assert "left out 'participant_id' and" in cli("ratings", "import", write(content), "--study", "s").stderr
    assert {key: each["value"] for key, each in report("s")["systems"]["a"].items()} == {"q": 2.5}
    again = write(content.replace("APPROVED", "rejected").replace(",q,", ",Q,"))
    assert "already stored as counted" in cli("ratings", "import", again, "--study", "s", fails=True).stderr


def test_a_difference_between_two_raters_is_not_a_difference_between_systems(cli, report, write):
    rows = [f"{item},{pair},{base + item % 2}" for item in range(40) for pair, base in (("a,x", 4), ("b,y", 1))]
    cli("ratings", "import", write("\n".join(["item,system,rater,q", *rows])), "--study", "s")
    assert "no verdict" in report("s")["findings"][0]
    assert "z-scores erase" in report("s", "--z-scores")["notes"][0]


def test_a_column_of_words_is_refused_in_a_file_of_pairs(cli, write):
    rows = ["item,system,opponent,rater,overall,fault,same_text_as,simulated", "1,a,b,W1,1,x,,", "2,a,b,W1,0,y,,"]
    assert "'fault' holds words" in cli("ratings", "import", write("\n".join(rows)), "--study", "s", fails=True).stderr


def test_choices_between_pairs_from_another_tool_need_only_one_side(cli, report, write):
    rows = [f"{item},a,b,W1,{share}" for item, share in enumerate([1, 1, 0.5, 0])]
    cli("ratings", "import", write("\n".join(["item,system,opponent,rater,overall", *rows])), "--study", "s")
    assert [each["overall"]["value"] for each in report("s")["systems"].values()] == [62.5, 37.5]


def test_an_excluded_rater_stays_excluded_in_a_further_file(cli, report, write):
    cli("ratings", "import", write(WIDE), "--study", "s", "--scale", "1-5")
    cli("annotators", "exclude", "s", "W2", "--reason", "spam")
    assert "do not count" in cli("ratings", "import", write(WIDE + "9,a,W2,1,,3"), "--study", "s").stderr
    assert report("s")["systems"]["a"]["fluency"]["value"] == 3
