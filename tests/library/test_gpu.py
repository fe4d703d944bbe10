"""These need an NVIDIA GPU, and no download."""

import pytest
import torch

from eliteplm.engines import Request, load_engine, plan_run
from eliteplm.engines.training import train
from eliteplm.prompts import Shot
from eliteplm.tuning import Recipe
from tests.tiny_models import text

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")

REQUESTS = [Request(str(number), text(8, number)) for number in range(16)]


def plan(model, precision="auto", **settings):
    return plan_run(
        task="question-generation",
        model=model,
        prompt="{source}",
        precision=precision,
        settings={"max_new_tokens": 8, **settings},
    )


def texts(engine, done=()):
    return {result.key: result.text for batch in engine.generate(REQUESTS, done) for result in batch}


@pytest.mark.parametrize("family", ["causal", "seq2seq", "bart"])
def test_the_gpu_is_used_in_a_safe_precision(models, family):
    chosen = plan(getattr(models, family))
    engine = load_engine(chosen)
    assert (engine.device, chosen.precision) == (
        "cuda",
        "bfloat16" if torch.cuda.get_device_capability()[0] >= 8 else "float32",
    )
    assert not any(result.error for batch in engine.generate(REQUESTS) for result in batch)


def test_sampling_in_float32_resumes_to_the_same_texts(models):
    sampling = plan(models.causal, "float32", do_sample=True, top_p=0.9)
    whole = texts(load_engine(sampling))
    assert texts(load_engine(sampling), {("0", 0), ("5", 0)}) == {key: whole[key] for key in whole.keys() - {"0", "5"}}


def test_lora_trains(models, tmp_path):
    examples, curves = [Shot(text(6, n), "", "the river") for n in range(32)], []
    recipe = Recipe(lora_rank=4, learning_rate=0.01)
    train(
        plan(models.causal),
        recipe,
        task="t",
        training=examples,
        validation=examples,
        folder=tmp_path / "m",
        report=curves.append,
    )
    losses = [point["validation"] for point in curves[-1].curve if "validation" in point]
    assert losses[-1] < losses[0]
