import json

import pytest

from generation.models import Dataset, Output


@pytest.fixture
def ferry(cli, tmp_path):
    path = tmp_path / "ferry.csv"
    path.write_text("id,source,reference\na,One,the ferry leaves at noon\nb,Two,our shop shuts on Sundays\nc,Three,\n")
    cli("dataset", "import", path, "--name", "ferry", "--task", "summarization")
    return path


def import_outputs(cli, tmp_path, content, *options, **expect):
    (tmp_path / "out.txt").write_text(content)
    return cli("outputs", "import", tmp_path / "out.txt", "--dataset", "ferry", *options, **expect)


def test_the_same_file_twice_is_stored_once(cli, ferry):
    assert "already imported" in cli("dataset", "import", ferry, "--name", "ferry", "--task", "summarization").stdout
    assert Dataset.objects.get().examples.count() == 3


def test_a_name_is_not_reused_for_other_data(cli, ferry):
    ferry.write_text("source\nOther\n")
    result = cli("dataset", "import", ferry, "--name", "ferry", "--task", "summarization", fails=True)
    assert "already named 'ferry'" in result.stderr


def test_a_bad_file_stores_nothing(cli, tmp_path):
    (tmp_path / "bad.csv").write_text("id,source\n1,a\n2,\0\n")
    result = cli("dataset", "import", tmp_path / "bad.csv", "--name", "bad", "--task", "summarization", fails=True)
    assert "bad.csv, row 2" in result.stderr
    assert not Dataset.objects.exists()


def test_exports_import_again_unchanged(cli, ferry, tmp_path):
    import_outputs(cli, tmp_path, "=a\u2028b\n\nc\n", "--system", "s")
    data, outputs = cli("dataset", "export", "ferry").stdout, cli("outputs", "export", "--dataset", "ferry").stdout
    assert json.loads(data.splitlines()[2]) == {"id": "c", "source": "Three", "references": [], "answer": ""}
    (tmp_path / "d.jsonl").write_text(data)
    (tmp_path / "o.jsonl").write_text(outputs)
    cli("dataset", "import", tmp_path / "d.jsonl", "--name", "again", "--task", "summarization")
    cli("outputs", "import", tmp_path / "o.jsonl", "--dataset", "again")
    assert cli("dataset", "export", "again").stdout == data
    assert cli("outputs", "export", "--dataset", "again").stdout == outputs


def test_scores_say_what_was_empty_and_what_had_no_reference(cli, ferry, tmp_path):
    import_outputs(cli, tmp_path, "the ferry leaves at noon\n\nunscored\n", "--system", "s")
    systems = json.loads(cli("score", "--dataset", "ferry", "--format", "json").stdout)["systems"]
    assert list(systems) == ["s"]
    assert (systems["s"]["bleu"]["value"], systems["s"]["bleu"]["n"]) == (pytest.approx(36.79, abs=0.005), 2)
    table = cli("score", "--dataset", "ferry").stdout
    assert "1 empty" in table
    assert "leave out 1 example without a reference" in table


def test_a_stored_text_is_never_replaced(cli, ferry, tmp_path):
    import_outputs(cli, tmp_path, "a\nb\nc\n", "--system", "s")
    assert "already imported" in import_outputs(cli, tmp_path, "a\nb\nc\n", "--system", "s").stdout
    result = import_outputs(cli, tmp_path, "id,system,text\na,new,x\nb,s,other\n", fails=True)
    assert "different output for the id 'b'" in result.stderr
    assert sorted(Output.objects.exclude(run__system="gold").values_list("text", flat=True)) == ["a", "b", "c"]


def test_gold_is_reserved(cli, ferry, tmp_path):
    assert "references" in import_outputs(cli, tmp_path, "a\nb\nc\n", "--system", "Gold", fails=True).stderr
