import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from scipy import stats

from eliteplm.errors import InputError
from eliteplm.metrics import compare_scores, meteor, rouge, score
from eliteplm.readers import InputFile

FERRY = ["the ferry leaves at noon", "bees like blue flowers best"]
FERRY_REFERENCES = [["the ferry leaves at noon"], ["our shop shuts on Sundays"]]


def values(outputs, references):
    return {metric: round(scores.estimate().value, 2) for metric, scores in score(outputs, references).items()}


@pytest.mark.parametrize(("text", "tokenizer"), [("поезд пришёл рано", "unicode"), ("火车早到了", "characters")])
def test_other_scripts_are_not_deleted(text, tokenizer):
    result = score([text], [[text]])["rouge1"]
    assert result.estimate().value == 100
    assert f"tok:{tokenizer}" in result.signature


def test_chinese_is_compared_by_character():
    assert values(["火车晚到了"], [["火车早到了"]])["rouge1"] == 80
    assert values(["火车早到了"], [["火车早到了"]])["bleu"] == 100


def test_summary_level_rouge_ignores_the_order_of_sentences():
    result = values(["Roads closed. Rain fell."], [["Rain fell. Roads closed."]])
    assert (result["rougeL"], result["rougeLsum"]) == (50, 100)


def test_words_are_stemmed_and_the_signature_says_so():
    result = score(["dogs barked"], [["dog barks"]])["rouge1"]
    assert result.estimate().value == 100
    assert "stem:porter" in result.signature


def test_the_best_reference_counts():
    assert values(["red kite"], [["blue boat", "red kite"]])["rouge1"] == 100


def test_scoring_twice_gives_the_same_value_and_interval():
    first, second = (score(FERRY, FERRY_REFERENCES) for _ in range(2))
    assert [each.estimate() for each in first.values()] == [each.estimate() for each in second.values()]


def test_bleu_is_a_corpus_score_in_either_order():
    assert values(FERRY, FERRY_REFERENCES)["bleu"] == values(FERRY[::-1], FERRY_REFERENCES[::-1])["bleu"] == 50


def test_an_empty_output_counts_against_its_system():
    result = values([FERRY[0], ""], FERRY_REFERENCES)
    assert (result["bleu"], result["rouge1"]) == (36.79, 50)


def test_an_output_without_a_reference_is_left_out():
    result = score([*FERRY, "no reference"], [*FERRY_REFERENCES, []])["rouge1"]
    assert (result.keys, result.estimate().n) == (["1", "2"], 2)
    assert score(["text"], [[]])["bleu"].estimate().reason == "no output has a reference"


def test_break_marks_are_not_words():
    marked = values(["<t> Roads closed </t> <t> rain fell hard </t>"], [["rain fell hard <newline> Roads closed"]])
    assert marked == values(["Roads closed\nrain fell hard"], [["rain fell hard\nRoads closed"]])
    assert marked["rouge1"] == marked["rougeLsum"] == 100


def test_meteor_is_named_as_nltks_variant(wordnet):
    result = score(["owls hunt at night"], [["owls hunt at night"]])["meteor"]
    assert result.estimate().value == pytest.approx(99.22, abs=0.005)
    assert "not METEOR 1.5" in result.signature


def test_meteor_matches_synonyms(wordnet):
    assert values(["the car is red"], [["the auto is red"]])["meteor"] == 99.22


def test_without_wordnet_the_score_has_another_name_and_says_why(monkeypatch):
    monkeypatch.setattr(meteor, "load_wordnet", lambda: None)
    results = score(["the car is red"], [["the auto is red"]])
    assert "meteor" not in results
    assert results["meteor_no_synonyms"].estimate().value < 70
    assert "WordNet was not found" in results["meteor_no_synonyms"].note


def test_a_flat_list_of_references_is_refused():
    with pytest.raises(InputError, match="one list of references"):
        score(["a"], ["a"])


sentences = st.lists(st.sampled_from(["a", "b", "c", "Dog", "dog", ","]), max_size=9).map(" ".join)


@given(st.lists(st.tuples(sentences, sentences.filter(bool), sentences.filter(bool)), min_size=1, max_size=5))
def test_bleu_equals_sacrebleus(rows):
    outputs, *references = map(list, zip(*rows, strict=True))
    ours = score(outputs, [row[1:] for row in rows])["bleu"]
    theirs = sacrebleu.BLEU()
    assert ours.estimate().value == pytest.approx(theirs.corpus_score(outputs, references).score)
    assert ours.signature == str(theirs.get_signature())
    assert list(ours.each().values()) == pytest.approx([sacrebleu.sentence_bleu(row[0], row[1:]).score for row in rows])


@given(st.lists(st.tuples(sentences, sentences.filter(bool), sentences.filter(bool)), min_size=1, max_size=5))
def test_chrf_equals_sacrebleus(rows):
    outputs, *references = map(list, zip(*rows, strict=True))
    ours, theirs = score(outputs, [row[1:] for row in rows])["chrf"], sacrebleu.CHRF()
    assert ours.estimate().value == pytest.approx(theirs.corpus_score(outputs, references).score)
    assert ours.signature == str(theirs.get_signature())


WORDS = ["a", "the", "Dogs", "dog", "running", "runs", "it's", "café", "3,000", "-"]
paragraphs = st.lists(st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join), max_size=4).map("\n".join)


@settings(max_examples=400)
@given(paragraphs, st.lists(paragraphs, min_size=1, max_size=2))
def test_rouge_equals_rouge_scores(output, references):
    theirs = RougeScorer(rouge.KINDS, use_stemmer=True).score_multi(references, output)
    assert rouge.rouge(output, references, "ascii") == pytest.approx(
        [100 * theirs[kind].fmeasure for kind in rouge.KINDS]
    )


def test_length_variety_and_repetition_need_no_reference():
    results = score(["go on go on go on", "go home"], [[], []])
    found = [results[key].estimate().value for key in ("length", "distinct1", "distinct2", "repetition")]
    assert found == pytest.approx([4, 100 * 3 / 8, 100 * 3 / 6, 100 / 3 / 2])
    assert results["distinct1"].only(["2"]).estimate().value == 100


def test_metrics_are_compared_in_pairs():
    chance = np.random.default_rng(0)
    *systems, references = [[" ".join(chance.choice(WORDS, 8)) for _ in range(30)] for _ in range(3)]
    a, b = (score(texts, [[each] for each in references])["rouge1"] for texts in systems)
    [result] = compare_scores({"a": a, "b": b})
    assert result.p == pytest.approx(stats.ttest_rel(list(a.each().values()), list(b.each().values())).pvalue)


def read(folder, outputs, references):
    texts, wanted = (InputFile.open(folder / name).lines() for name in (outputs, references))
    return texts, [[text] for text in wanted]


def test_gigaword_figures(reference_data):
    result = values(*read(reference_data / "composition/gigaword", "zhou_rush_2019.out.txt", "task1_ref0.txt"))
    assert [result[metric] for metric in ("rouge1", "rouge2", "rougeL", "bleu")] == [26.49, 10.06, 24.43, 7.78]


@pytest.mark.parametrize(
    ("system", "expected"), [("bart", [46.19, 22.10, 32.71, 42.70]), ("t5_large", [45.00, 21.78, 32.61, 41.91])]
)
def test_cnn_daily_mail_figures(reference_data, system, expected):
    result = values(*read(reference_data / "composition/cnndm/realsumm_test", f"{system}.out.txt", "ref.txt"))
    assert [result[metric] for metric in ("rouge1", "rouge2", "rougeL", "rougeLsum")] == expected


def test_intervals_agree_with_scipy_and_with_sacrebleus_bootstrap(reference_data):
    outputs, references = read(reference_data / "composition/gigaword", "zhou_rush_2019.out.txt", "task1_ref0.txt")
    ours = score(outputs, references)
    assert ours["rouge1"].estimate().standard_error == pytest.approx(stats.sem(list(ours["rouge1"].each().values())))
    theirs = sacrebleu.BLEU(force=True).corpus_score(outputs, np.array(references).T.tolist(), n_bootstrap=1000)
    bleu = ours["bleu"].estimate()
    assert (bleu.high - bleu.low) / 2 == pytest.approx(theirs._ci, rel=0.1)
