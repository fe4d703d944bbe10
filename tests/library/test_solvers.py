"""How each family takes each kind of task, against transformers used plainly."""

import pytest
import torch
import transformers

from eliteplm.abilities import Case, Trial, built_in_tasks, score
from eliteplm.abilities.cases import NOT_COMMON, NOT_LAST, NOT_ONE_TOKEN
from eliteplm.abilities.trial import CannotTake
from eliteplm.engines.solvers import learning, playing
from eliteplm.engines.solvers.cloze import Cloze
from eliteplm.engines.solvers.heads import Head
from eliteplm.engines.solvers.language import LanguageModel
from eliteplm.engines.solvers.subject import Subject
from eliteplm.engines.solvers.taking import open_solver
from tests import toy_tasks
from tests.needs import need_model
from tests.tiny_models import text

FAMILIES = ["masked", "causal", "t5", "bart"]
TRAINING = {"mode": "fine-tune", "learning_rate": 0.01, "epochs": 6}


def predict(folder, spec, cases, words=None, **options):
    spec = built_in_tasks().get(spec) if isinstance(spec, str) else spec
    return open_solver(Subject.named(folder), spec, Trial(**options), words).predict(cases)


def headline(spec, cases, solver):
    return score(spec, cases, dict(enumerate(solver.predict(cases))))[spec.scored_by[0]].value


def quietly(*progress):
    pass


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["classification", "regression", "choice", "span"])
def test_every_family_learns_every_kind(families, family, kind):
    (spec, cases), (_, training) = toy_tasks.task(kind), toy_tasks.task(kind, 96, seed=1)
    head = learning.fine_tune(Subject.named(getattr(families, family)), spec, Trial(**TRAINING), training, quietly)
    assert headline(spec, cases, head) > 90


@pytest.mark.parametrize("family", FAMILIES)
def test_further_training_fills_the_memory(families, family):
    spec, cases = toy_tasks.task("cloze", 10)
    solver = Cloze(model := LanguageModel(Subject.named(getattr(families, family))), spec)
    before = headline(spec, cases, solver)
    list(learning.memorize(model, Trial(mode="memorize", learning_rate=0.005, epochs=200), cases, quietly))
    assert before <= 20 < 60 <= headline(spec, cases, solver)


def test_what_was_learnt_first_carries_over_and_the_floor_stays_frozen(families, tmp_path):
    subject, (spec, cases) = Subject.named(families.masked), toy_tasks.task("choice")
    sources = [toy_tasks.task(kind, 96, seed=1) for kind in ("choice", "classification")]

    def tuned(sources=(), **options):
        trial = Trial(mode="fine-tune", learning_rate=0.01, epochs=6, train_size=1, **options)
        return learning.fine_tune(subject, spec, trial, cases, quietly, sources=sources, kept_at=tmp_path / "kept")

    first = tuned(sources)
    assert headline(spec, cases, first) > 90
    assert tuned([(spec, [])]).predict(cases) == first.predict(cases)  # from the kept file
    floor = tuned(floor=True).model
    assert {name for name, each in floor.named_parameters() if each.requires_grad} == {
        "classifier.weight",
        "classifier.bias",
    }
    assert not torch.equal(*(each.get_input_embeddings().weight for each in (floor, LanguageModel(subject).model)))


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("kind", ["classification", "regression", "choice", "cloze"])
def test_a_zero_shot_answer_does_not_depend_on_its_batch(families, family, kind):
    spec, [case] = toy_tasks.task(kind, 1)
    cases = [Case(**vars(case) | {"text": f"{text(length)} {case.text}"}) for length in (0, 9, 200)]
    together = predict(getattr(families, family), spec, cases)
    assert [each.cut for each in together] == [False, False, True]
    for case, found in zip(cases, together, strict=True):
        [alone] = predict(getattr(families, family), spec, [case])
        assert (found.scores, found.rank) == (pytest.approx(alone.scores, abs=1e-4), alone.rank)


@pytest.mark.parametrize("family", ["causal", "t5", "bart"])
def test_an_endings_score_is_minus_the_loss_of_transformers(families, family):
    folder, case = getattr(families, family), Case("", text(7), choices=[text(3, 1), text(5, 2)], right=[0])
    tokenizer, model = transformers.AutoTokenizer.from_pretrained(folder), LanguageModel(Subject.named(folder)).model
    given, expected = tokenizer(case.text).input_ids, []
    for ending in (tokenizer(each, add_special_tokens=False).input_ids for each in case.choices):
        asked = {"input_ids": given + ending, "labels": [-100] * len(given) + ending}
        asked = asked if family == "causal" else {"input_ids": given, "labels": ending}
        if family == "bart":  # whose texts begin with a token of their own
            asked |= {"labels": [-100, *ending], "decoder_input_ids": [1, 3, *ending[:-1]]}
        tensors = {name: torch.tensor([row], device=model.device) for name, row in asked.items()}
        expected.append(-len(ending) * model(**tensors).loss.item())
    assert predict(folder, "hellaswag", [case])[0].scores == pytest.approx(expected, abs=1e-4)


def test_facts_are_dropped_with_their_reason(families):
    facts = [("w1 [MASK] .", "w2"), ("w1 [MASK] .", "w2 w3"), ("w1 [MASK] .", "unheard"), ("w1 [MASK] w4 .", "w2")]
    cases = [Case("", sentence, answers=[word]) for sentence, word in [*facts, ("w1 [MASK] .", "w5")]]
    found = predict(families.causal, "lama-squad", cases, {"w2", "w3"})
    assert [each.dropped for each in found] == ["", NOT_ONE_TOKEN, NOT_ONE_TOKEN, NOT_LAST, NOT_COMMON]
    assert {word for word, _ in found[0].top} == {"w2", "w3"}
    assert not predict(families.masked, "lama-squad", cases)[3].dropped


def test_a_tuned_models_labels_go_by_their_names(families, tmp_path):
    model = transformers.BertForSequenceClassification.from_pretrained(
        families.masked, id2label={0: "POSITIVE", 1: "NEGATIVE"}
    )
    model.classifier.bias.data = torch.tensor([9.0, 0.0])
    model.save_pretrained(tmp_path)
    transformers.AutoTokenizer.from_pretrained(families.masked).save_pretrained(tmp_path)
    cases = [Case("", "w1", answers=["positive"])]
    assert predict(str(tmp_path), "glue-sst2", cases)[0].answer == "positive"
    assert predict(str(tmp_path), "glue-sst2", cases, labels=["negative", "positive"])[0].answer == "positive"
    assert (
        predict(str(tmp_path), "glue-rte", cases, labels=["not_entailment", "entailment"])[0].answer == "not_entailment"
    )
    for task, reason in (
        ("glue-rte", "tuned for the labels"),
        ("squad", "another kind"),
        ("lama-squad", "another kind"),
    ):
        with pytest.raises(CannotTake, match=reason):
            predict(str(tmp_path), task, cases)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_empty_second_text_shares_a_batch(families, family):
    head = Head(Subject.named(getattr(families, family)), built_in_tasks()["glue-qqp"], Trial(), fresh=True)
    cases = [Case("", "w1", "w2 w3"), Case("", "w1 </s> w4", "")]
    assert head.predict(cases)[1].scores == pytest.approx(head.predict(cases[1:])[0].scores, abs=1e-5)


def test_an_answer_is_found_beyond_the_first_window(families):
    spec, training = toy_tasks.task("span", 96)
    head = learning.fine_tune(Subject.named(families.masked), spec, Trial(**TRAINING), training, quietly)
    assert head.predict([Case("", "w30 w41 " * 100 + "w1 w30", "the river")])[0].answer == "w1"


def fills_of_the_pipeline(model, sentence):
    pipeline = transformers.pipeline("fill-mask", model)
    found = pipeline(sentence.replace("[MASK]", pipeline.tokenizer.mask_token))
    return [(each["token_str"].strip(), pytest.approx(each["score"], abs=1e-5)) for each in found]


def test_the_playground_gives_the_fills_of_the_pipeline(families):
    assert playing.fill_blank(families.masked, "w1 [MASK] w2") == fills_of_the_pipeline(families.masked, "w1 [MASK] w2")


@pytest.mark.slow
def test_multilingual_bert_gives_the_fills_of_the_pipeline():
    model = need_model("google-bert/bert-base-multilingual-cased")
    for sentence in ("La capital de Francia es [MASK].", "Москва — столица [MASK].", "巴黎是[MASK]国的首都。"):
        assert playing.fill_blank(model, sentence) == fills_of_the_pipeline(model, sentence)


def test_a_few_examples_are_trained_on_for_enough_steps(families):
    (spec, cases), steps = toy_tasks.task("classification"), []
    trial = Trial(mode="fine-tune", train_size=4)
    learning.fine_tune(Subject.named(families.masked), spec, trial, cases, lambda *progress: steps.append(progress))
    assert len(steps) == 100
