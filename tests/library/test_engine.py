import shutil
from dataclasses import replace

import pytest
import torch
import transformers
from django.conf import settings as site

from eliteplm.decoding import parse_settings, resolve_settings
from eliteplm.engines import Request, load_engine, plan_run
from eliteplm.engines.transformers_engine import TransformersEngine
from eliteplm.errors import InputError
from eliteplm.metrics.variety import is_looping
from eliteplm.prompts import Shot, Style, cut_to_fit, render
from tests.needs import need_model
from tests.tiny_models import WINDOW, text

REQUESTS = [Request(str(number), text(length, number)) for number, length in enumerate([2, 12, 5, 20])]
SAME_LENGTH = [Request(str(number), text(6, number)) for number in range(8)]
GREEDY = {"num_beams": 1, "max_new_tokens": 10, "repetition_penalty": 1.3}


def plan(model, prompt="{source}", seed=0, task="question-generation", engine="transformers", shots=(), **settings):
    settings = settings or GREEDY
    return plan_run(
        task=task,
        model=model,
        prompt=prompt,
        seed=seed,
        settings=settings,
        engine=engine,
        shots=shots,
        precision="float32",
    )


def generate(plan, requests=REQUESTS):
    return {
        result.key: result
        for batch in load_engine(plan, cache=site.DATA_FOLDER / "converted").generate(requests)
        for result in batch
    }


@pytest.mark.parametrize("beams", [1, 3])
@pytest.mark.parametrize("family", ["causal", "seq2seq", "bart"])
def test_a_batch_gives_the_texts_that_transformers_gives_one_at_a_time(models, family, beams):
    folder, settings = getattr(models, family), GREEDY | {"num_beams": beams}
    kind = transformers.AutoModelForCausalLM if family == "causal" else transformers.AutoModelForSeq2SeqLM
    model, tokenizer = kind.from_pretrained(folder), transformers.AutoTokenizer.from_pretrained(folder)
    extra = {"renormalize_logits": True, "early_stopping": True} if beams > 1 else {}
    ours = generate(plan(folder, **settings))
    for request in REQUESTS:
        tokens = tokenizer(request.source, return_tensors="pt").input_ids
        [row] = model.generate(tokens, **settings, **extra)
        new = row[tokens.shape[1] :] if family == "causal" else row
        assert ours[request.key].text == tokenizer.decode(new, skip_special_tokens=True) != ""


def test_only_new_tokens_are_kept_with_the_reason_for_stopping(models):
    [result] = generate(plan(models.causal, max_new_tokens=10, min_new_tokens=10), [Request("a", text(40))]).values()
    assert (len(result.text.split()), result.stop_reason, result.source_cut) == (10, "length", False)


def test_a_stop_string_ends_the_text(models):
    whole = generate(plan(models.causal))["1"].text.split()
    word = next(word for word in whole if word != whole[0])
    stopped = generate(plan(models.causal, **GREEDY, stop_strings=[word]))["1"]
    assert (stopped.text.split(), stopped.stop_reason) == (whole[: whole.index(word)], "stop")


def test_only_the_source_is_cut_and_room_is_left_for_the_output(models):
    summary = plan(models.causal, "{source} Summary:")
    long, fitting = generate(summary, [Request("long", text(2000)), Request("fits", text(WINDOW - 11))]).values()
    assert long.text == fitting.text
    assert (long.source_cut, fitting.source_cut) == (True, False)


def test_cutting_keeps_the_answer():
    part = cut_to_fit(f"{text(100)} the otter {text(100)}", "otter", lambda part: len(part.split()) - 20)
    assert "otter" in part
    assert len(part.split()) == 20


def test_braces_in_a_source_stay_text():
    assert render("{source} / {answer}", "{answer} {0}", "x") == "{answer} {0} / x"


def test_a_chat_model_gets_its_template(models):
    assert plan(models.chat).style is Style.CHAT
    assert generate(plan(models.chat)) == generate(plan(models.causal, "<user> {source} <assistant>"))
    assert generate(plan(models.chat)) != generate(plan(models.causal))


def test_a_sampled_text_depends_on_the_seed_but_not_on_its_batch(models):
    sampling = plan(models.causal, seed=7, task="story-generation", max_new_tokens=12)
    together = generate(sampling)
    assert together == {key: result for request in REQUESTS for key, result in generate(sampling, [request]).items()}
    assert together != generate(replace(sampling, seed=8))


def test_sampling_follows_the_models_probabilities():
    from eliteplm.engines.steering import RowSampler

    sampler = RowSampler({"top_p": 0.8}, range(4000))
    chosen = sampler(None, torch.tensor([0.1, 0.6, 0.3]).log().repeat(4000, 1)).argmax(dim=1)
    assert (chosen.bincount() / 4000).tolist() == pytest.approx([0, 2 / 3, 1 / 3], abs=0.02)


def test_an_example_that_gives_nan_fails_alone(models):
    results = generate(plan(models.broken), [Request("short", text(3)), Request("long", text(40))])
    assert (results["short"].error, bool(results["short"].text)) == ("", True)
    assert (results["long"].text, results["long"].error) == ("", "the model gave NaN instead of probabilities")


def test_a_model_that_changed_is_not_used_to_resume(models, tmp_path):
    folder = shutil.copytree(models.causal, tmp_path / "model")
    begun = plan(str(folder))
    shutil.copy(f"{models.broken}/model.safetensors", folder)
    with pytest.raises(InputError, match="have changed"):
        load_engine(begun)


def test_an_unusable_model_is_refused_before_any_work(models, tmp_path):
    shutil.copy(f"{models.causal}/config.json", tmp_path)
    for model, message in [
        (models.masked, "is a masked model"),
        ("/no/such/folder", "no model folder"),
        ("not a name", "was not found"),
        (str(tmp_path), "tokenizer"),
    ]:
        with pytest.raises(InputError, match=message):
            plan(model)
    with pytest.raises(InputError, match="no room for the source"):
        plan(models.causal, max_new_tokens=WINDOW)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"num_beam": "4"}, "Did you mean 'num_beams'"),
        ({"num_beams": "four"}, "whole number"),
        ({"top_p": "NaN"}, "must be a number"),
        ({"do_sample": "1"}, "true or false"),
        ({"do_sample": "True", "num_beams": "2"}, "not both"),
        ({"top_p": "0.5"}, "no effect without do_sample"),
        ({"min_new_tokens": "500"}, "above max_new_tokens"),
    ],
)
def test_bad_settings_are_refused(typed, message):
    with pytest.raises(InputError, match=message):
        resolve_settings("summarization", Style.T5, own={}, chosen=parse_settings(typed))


def test_a_tuned_models_own_decoding_beats_the_default_but_not_the_user():
    own = {"num_beams": 6, "max_length": 142, "min_length": 56, "length_penalty": 2.0}
    settings = resolve_settings("summarization", Style.TUNED, own=own, chosen={"max_new_tokens": 20})
    assert settings == {
        "do_sample": False,
        "num_beams": 6,
        "max_new_tokens": 20,
        "length_penalty": 2.0,
        "no_repeat_ngram_size": 3,
        "early_stopping": True,
        "renormalize_logits": True,
    }


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        *((family, {"num_beams": 1, "max_new_tokens": 10}) for family in ("seq2seq", "bart", "pegasus", "mt5")),
        ("seq2seq", {"num_beams": 3, "max_new_tokens": 10, "no_repeat_ngram_size": 2}),
        ("bart", {"num_beams": 3, "max_new_tokens": 10, "min_new_tokens": 9}),
        ("causal", {"max_new_tokens": 10, "min_new_tokens": 4}),
        ("causal", GREEDY),
    ],
)
def test_ctranslate2_gives_transformers_texts(models, family, settings):
    # CTranslate2's penalty misses the first token of a causal prompt, so here that token comes twice.
    requests = [replace(each, source=f"{each.source} {each.source.split()[0]}") for each in REQUESTS]
    theirs, ours = (
        generate(plan(getattr(models, family), engine=name, **settings), requests)
        for name in ("transformers", "ctranslate2")
    )
    assert ours == theirs
    assert any(result.text for result in ours.values())


def test_a_model_is_converted_once(models, tmp_path):
    converted = plan(models.seq2seq, engine="ctranslate2")
    times = []
    for each in (converted, replace(converted, precision="int8")):
        load_engine(each, cache=tmp_path)
        times.append([path.stat().st_mtime_ns for path in tmp_path.glob("*/model.bin")])
    assert times[0] == times[1] != []


@pytest.mark.parametrize(
    ("family", "options", "expected"),
    [
        ("seq2seq", {}, ("ctranslate2", "float32")),
        ("seq2seq", {"settings": {"do_sample": True}}, ("transformers", "float32")),
        ("seq2seq", {"settings": {"early_stopping": False}}, ("transformers", "float32")),
        ("causal", {}, ("transformers", "float32")),
        ("causal", {"precision": "int8"}, ("ctranslate2", "int8")),
    ],
)
def test_auto_takes_the_fastest_engine_that_changes_nothing(models, monkeypatch, family, options, expected):
    monkeypatch.setattr("eliteplm.engines.hardware.device", lambda: "cpu")
    chosen = plan_run(task="question-generation", model=getattr(models, family), prompt="{source}", **options)
    assert (chosen.engine, chosen.precision) == expected
    assert bool(chosen.warnings) == ("int8" in expected)


def test_running_out_of_memory_shrinks_the_batch_and_loses_nothing(models, monkeypatch):
    expected, decode = generate(plan(models.seq2seq), SAME_LENGTH), TransformersEngine.decode

    def cramped(engine, prompts):
        if len(prompts) > 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return decode(engine, prompts)

    monkeypatch.setattr(TransformersEngine, "decode", cramped)
    engine = load_engine(plan(models.seq2seq))
    assert {result.key: result for batch in engine.generate(SAME_LENGTH) for result in batch} == expected
    assert max(map(len, engine.generate(SAME_LENGTH))) == 2


def test_worked_examples_come_first_and_are_never_cut(models):
    shots = [Shot("w1 w2", "", "w3")]
    request = Request("a", text(200))
    assert (
        load_engine(plan(models.causal, "{source} Summary:", shots=shots))
        .prompt(request)
        .startswith("w1 w2 Summary: w3 w0 w7")
    )
    assert load_engine(plan(models.chat, shots=shots)).prompt(request).startswith("<user> w1 w2")
    with pytest.raises(InputError, match="worked examples take"):
        plan(models.causal, shots=shots * 20)


def test_pickled_weights_and_a_models_own_code_need_the_operators_leave(models, tmp_path, monkeypatch):
    pickled = shutil.copytree(models.causal, tmp_path / "pickled", ignore=shutil.ignore_patterns("*.safetensors"))
    torch.save(
        transformers.AutoModelForCausalLM.from_pretrained(models.causal).state_dict(), pickled / "pytorch_model.bin"
    )
    with pytest.raises(InputError, match="ELITEPLM_ALLOW_PICKLE"):
        plan(str(pickled))
    monkeypatch.setenv("ELITEPLM_ALLOW_PICKLE", "1")
    assert generate(plan(str(pickled))) == generate(plan(models.causal))

    (pickled / "config.json").write_text('{"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}')
    (pickled / "own.py").write_text("raise SystemExit('it ran')")
    with pytest.raises(InputError, match="ELITEPLM_ALLOW_REMOTE_CODE"):
        plan(str(pickled))


@pytest.mark.parametrize(
    ("output", "loops"),
    [
        ("He left. " + "It was very very cold. " * 4 + "It wa", True),
        ("no " * 12, True),
        ("No, no, no, he said.", False),
        ("", False),
    ],
)
def test_loops_are_recognised(output, loops):
    assert is_looping(output) == loops


@pytest.mark.slow
def test_bart_summarises_news_as_well_as_its_published_outputs(reference_data):
    from eliteplm.metrics import score
    from eliteplm.readers import InputFile, read_examples

    news = read_examples(InputFile.open(reference_data / "composition/cnndm/validation_300.csv"), task="summarization")[
        :12
    ]
    bart = plan_run(task="summarization", model=need_model("facebook/bart-large-cnn"))
    results = generate(bart, [Request(example.id, example.source) for example in news])
    rouge = score([results[example.id].text for example in news], [example.references for example in news])["rouge1"]
    assert rouge.estimate().value > 30
