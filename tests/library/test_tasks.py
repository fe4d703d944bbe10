"""Each task's reader on its native files, and each metric against an independent library."""

import json
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import stats
from sklearn import metrics

from eliteplm.abilities import Case, Prediction, TaskSpec, built_in_tasks, read_cases, read_spec, score
from eliteplm.abilities.reading import read_from_hub
from eliteplm.abilities.scoring import majority
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm.stats import Estimate, Scale
from eliteplm.stats.pooling import over_seeds

TASKS = built_in_tasks()
# The number of test cases, and the start of the first one's answer, as the files have them.
NATIVE = {
    "lama-google-re": (300, "1941"),
    "lama-trex": (480, "actor"),
    "lama-conceptnet": (5, "think"),
    "lama-squad": (302, "gold"),
    "wikipedia": (3508, ","),
    "olmpics-age": (500, "younger"),
    "olmpics-always-never": (280, "never"),
    "olmpics-size": (500, "larger"),
    "olmpics-antonym": (500, "really"),
    "olmpics-taxonomy": (599, "mammal"),
    "olmpics-multi-hop": (500, "first"),
    "cprag": (34, "chess"),
    "role": (88, "avoided"),
    "neg-simp": (36, "fish"),
    "neg-nat": (32, "safe"),
    "glue-cola": (1043, "acceptable"),
    "glue-sst2": (872, "negative"),
    "glue-mrpc": (408, "equivalent"),
    "glue-stsb": (400, "5.000"),
    "glue-qqp": (32, "duplicate"),
    "glue-mnli": (48, "entailment"),
    "glue-qnli": (300, "entailment"),
    "glue-rte": (277, "not_entailment"),
    "glue-wnli": (70, "entailment"),
    "squad": (1057, "Denver Broncos"),
    "squad-v2": (626, "France"),
    "xquad": (459, "308"),
    "race": (22, "The festival has ach"),
    "superglue-boolq": (150, "false"),
    "superglue-cb": (56, "contradiction"),
    "superglue-copa": (100, "Water flowed from th"),
    "superglue-multirc": (451, "false"),
    "superglue-record": (32, "Benazir Bhutto"),
    "superglue-rte": (100, "not_entailment"),
    "superglue-wic": (200, "false"),
    "superglue-wsc": (104, "false"),
    "commonsenseqa": (300, "bank"),
    "rocstories": (314, "Naturally, she was n"),
    "swag": (4, "walks slowly towards"),
    "hellaswag": (300, "are in the gym pract"),
    "sense-making-a": (400, "Summer in North Amer"),
    "sense-making-b": (400, "The temperature in N"),
    "arct": (316, "the excuse is rarely"),
}


@pytest.fixture(scope="module")
def native(reference_data):
    return lambda name, **options: read_cases(TASKS[name], InputFile.open(str(reference_data)), **options)


def perfect(case):
    scores = [-1.0 if place in case.right else -1000.0 for place in range(len(case.choices))]
    return Prediction(next(iter(case.expected), ""), scores, rank=1 if case.answers and "[MASK]" in case.text else None)


@pytest.mark.parametrize("name", TASKS)
def test_a_task_reads_its_native_files_and_the_right_answers_score_100(native, name):
    cases, spec = native(name), TASKS[name]
    assert (len(cases), cases[0].expected[0][:20]) == NATIVE[name]
    found = score(spec, cases, dict(enumerate(map(perfect, cases))))
    assert [each.value for each in found.values()] == pytest.approx([100] * len(spec.scored_by))


def noisy_labels(spec, cases):
    chance, names = np.random.default_rng(0), [label.name for label in spec.labels]
    return [case.answers[0] if chance.random() < 0.6 else chance.choice(names) for case in cases]


@pytest.mark.parametrize("name", [name for name, spec in TASKS.items() if spec.kind == "classification"])
def test_the_metrics_of_labels_equal_scikit_learns(native, name):
    cases, spec = native(name), TASKS[name]
    true, said = [case.answers[0] for case in cases], noisy_labels(spec, cases)
    average = {"average": "macro"} if len(spec.labels) > 2 else {"pos_label": spec.labels[1].name}
    questions = {}
    for case, answer in zip(cases, said, strict=True):
        questions.setdefault((case.text, case.pair.split("\n")[0]), []).append(answer == case.answers[0])
    expected = {
        "accuracy": metrics.accuracy_score(true, said),
        "f1": metrics.f1_score(true, said, **average),
        "matthews": metrics.matthews_corrcoef(true, said),
        "exact_match": np.mean(list(map(all, questions.values()))),
    }
    for metric, found in score(spec, cases, dict(enumerate(map(Prediction, said)))).items():
        assert found.low < found.value == pytest.approx(100 * expected[metric])


@pytest.mark.parametrize(("metric", "theirs"), [("pearson", stats.pearsonr), ("spearman", stats.spearmanr)])
def test_correlations_equal_scipys_and_their_errors_the_bootstraps(native, metric, theirs):
    cases, chance = native("glue-stsb"), np.random.default_rng(0)
    true = np.array([float(case.answers[0]) for case in cases])
    said = true + chance.normal(0, 1.2, len(true))
    found = score(TASKS["glue-stsb"], cases, {at: Prediction(str(each)) for at, each in enumerate(said)})[metric]
    draws = [100 * theirs(true[own], said[own])[0] for own in chance.integers(len(true), size=(600, len(true)))]
    assert found.value == pytest.approx(100 * theirs(true, said)[0])
    assert found.standard_error == pytest.approx(np.std(draws), rel=0.1)


@pytest.mark.parametrize("name", ["squad", "squad-v2", "xquad", "superglue-record"])
def test_span_metrics_equal_those_of_torchmetrics(native, name):
    from torchmetrics.functional.text import squad

    cases = native(name)
    said = [["", f"The {case.text[:25]}", f"a {' '.join(case.answers[:1])}!"][at % 3] for at, case in enumerate(cases)]
    found = score(TASKS[name], cases, dict(enumerate(map(Prediction, said))))
    theirs = squad(
        [{"id": str(at), "prediction_text": each} for at, each in enumerate(said)],
        [{"id": str(at), "answers": {"text": case.answers or [""]}} for at, case in enumerate(cases)],
    )
    assert {key: each.value for key, each in found.items()} == {
        key: pytest.approx(float(each), abs=1e-3) for key, each in theirs.items()
    }


def test_relations_weigh_alike_and_dropped_facts_not_at_all():
    cases = [Case("", "[MASK]", answers=["x"], part=part) for part in "aaabb"]
    predictions = [*(Prediction(rank=rank) for rank in (1, 2, 9, 1)), Prediction(dropped="not one token")]
    found = score(TASKS["lama-trex"], cases, dict(enumerate(predictions)))
    assert [(each.value, each.n) for each in found.values()] == [
        (pytest.approx(100 * (1 / 3 + 1) / 2), 4),
        (pytest.approx(100 * (2 / 3 + 1) / 2), 4),
    ]


@pytest.mark.parametrize(
    ("name", "share"),
    [("age", 50.6), ("always-never", 36.1), ("size", 50.6), ("antonym", 50.2), ("taxonomy", 34.0), ("multi-hop", 34.0)],
)
def test_the_majority_baselines_of_olmpics(native, name, share):
    found = majority(TASKS[f"olmpics-{name}"], native(f"olmpics-{name}"))
    assert found["accuracy"].value == pytest.approx(share, abs=0.5)


def test_seeds_widen_an_interval_and_never_narrow_the_test_sets_share():
    def pooled(*values):
        return over_seeds([Estimate(each, 0, 100, 400, None, 2.0, 399) for each in values], Scale(0, 100))

    assert pooled(60, 60, 60).standard_error == pytest.approx(2)
    assert pooled(50, 60, 70).standard_error == pytest.approx((4 + 100 / 3) ** 0.5)


def test_the_hubs_columns_give_the_cases_of_the_native_files(native, tmp_path):
    cases = native("glue-mrpc")[:20]
    rows = [{"sentence1": c.text, "sentence2": c.pair, "label": int(c.answers == ["equivalent"])} for c in cases]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "validation.parquet")
    spec = TaskSpec.model_validate(TASKS["glue-mrpc"].model_dump() | {"hub": {"path": str(tmp_path)}})
    assert read_from_hub(spec) == cases


@pytest.mark.parametrize(
    ("name", "file", "content", "message"),
    [
        ("glue-sst2", "d.tsv", "sentence\tlabel\nfine\t1\nodd\t7\n", "line 3.*'7' is none of negative, positive"),
        ("glue-sst2", "d.tsv", "sentence\tlabel\na\tb\t1\n", "line 2.*3 cells"),
        ("glue-sst2", "test.tsv", "index\tsentence\n0\tfine\n", "no column 'label'"),
        ("glue-stsb", "d.tsv", "sentence1\tsentence2\tscore\na\tb\tnan\n", "not a number from 0 to 5"),
        ("squad", "d.json", '{"data": [{"paragraphs": [{"context": "c"}]}]}', "not the task's layout.*'qas'"),
        ("lama-squad", "d.jsonl", '{"masked_sentences": ["No blank."], "obj_label": "x"}', "once, not 0"),
        ("swag", "d.csv", "startphrase,ending0,ending1,ending2,ending3,label\ns,a,b,c,d,4\n", "'4' is none of"),
    ],
)
def test_a_bad_file_is_named_with_its_place(name, file, content, message):
    with pytest.raises(InputError, match=f"{file}.*{message}"):
        read_cases(TASKS[name], InputFile(file, content.encode()))


def test_a_quote_in_glue_is_only_text():
    cases = read_cases(TASKS["glue-sst2"], InputFile("d.tsv", b'sentence\tlabel\n"so {it} starts\t1\nends"\t0\n'))
    assert [replace(case, id="") for case in cases] == [
        Case("", '"so {it} starts', answers=["positive"]),
        Case("", 'ends"', answers=["negative"]),
    ]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"metrics": ["pearson"]}, "no metric 'pearson'"), ({"labels": ["a"]}, "two different labels"), ({"x": 1}, "x")],
)
def test_a_bad_spec_is_refused(change, message):
    spec = TASKS["glue-sst2"].model_dump(mode="json") | change
    with pytest.raises(InputError, match=message):
        read_spec(InputFile("task.yaml", json.dumps(spec).encode()))


def test_one_tasks_folder_does_not_pass_for_anothers(reference_data):
    with pytest.raises(InputError, match="no file like RTE/dev"):
        read_cases(TASKS["glue-rte"], InputFile.open(str(reference_data / "comprehension/glue/WNLI")))


def test_sense_making_takes_its_own_answers_in_a_flat_folder(tmp_path):
    files = {"dev_data": "id,sent0,sent1\n1,a,b\n", "answers_all": "1,1\n", "gold_answers": "1,0\n"}
    for name, content in files.items():
        (tmp_path / f"subtaskA_{name}.csv").write_text(content)
    assert read_cases(TASKS["sense-making-a"], InputFile.open(str(tmp_path)))[0].expected == ["b"]


def test_answers_are_texts_or_places_for_a_whole_file():
    def expected(rows):
        fields = {"text": "{q}", "choices": ["{a}", "{b}", "{c}"], "answer": "{right}"}
        spec = TaskSpec(name="sums", ability="reasoning", kind="choice", **fields)
        return [case.expected for case in read_cases(spec, InputFile("s.csv", f"q,a,b,c,right\n{rows}".encode()))]

    assert expected("3+4,7,8,9,7\n1+1,2,3,4,2\n") == [["7"], ["2"]]
    with pytest.raises(InputError, match="text or its place"):
        expected("1+1,2,3,4,2\n")


@pytest.mark.parametrize(
    "content",
    ['"sentence"\t"label"\n"fine"\t"1"\n', "SENTENCE\tLabel\nfine\t1.0\n", "Reviews\nsentence\tlabel\nfine\t1\n"],
)
def test_a_file_that_went_through_a_spreadsheet_is_read(content):
    assert read_cases(TASKS["glue-sst2"], InputFile("d.tsv", content.encode())) == [
        Case("1", "fine", answers=["positive"])
    ]
