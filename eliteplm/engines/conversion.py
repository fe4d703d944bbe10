"""Convert a model for CTranslate2, once, and check the result against transformers."""

import copy
import hashlib
import shutil
from pathlib import Path
from typing import Any

import ctranslate2
import platformdirs
import torch
from filelock import FileLock
from huggingface_hub import hf_hub_download

from eliteplm.decoding import Settings
from eliteplm.engines.catalogue import ModelFacts, load_weights
from eliteplm.engines.interface import NotConvertible, Plan
from eliteplm.errors import InputError

_PROBE = "the river ran past the mill, and the miller counted 12 sacks of flour"
_TOLERANCE = 0.01


def check_convertible(model: str, facts: ModelFacts, settings: Settings) -> None:
    from ctranslate2.converters.transformers import _MODEL_LOADERS

    if facts.config_class not in _MODEL_LOADERS:
        raise InputError(f"CTranslate2 has no converter for {model} ({facts.kind}). Use the engine transformers.")
    lacking: list[str] = [name for name in ("min_p", "typical_p") if name in settings]
    lacking += [name for name in ("begin_suppress_tokens",) if facts.settings.get(name)]
    if settings["num_beams"] > 1 and settings.get("early_stopping") is not True:
        lacking.append("beam search without early_stopping")
    if lacking:
        raise InputError(f"CTranslate2 has no {lacking[0]}. Use the engine transformers.")


def converted(plan: Plan, tokenizer: Any, cache: Path | None) -> Path:
    """The folder of the model in float32, which CTranslate2 can quantise as it loads."""
    cache = cache or platformdirs.user_cache_path("eliteplm") / "converted"
    cache.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256(f"{plan.revision} {ctranslate2.__version__}".encode()).hexdigest()[:16]
    folder = cache / f"{Path(plan.model).name[:60]}-{digest}"
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            unfinished = Path(f"{folder}.partial")
            try:
                _convert(plan, tokenizer, unfinished)
                unfinished.rename(folder)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)
    return folder


def _convert(plan: Plan, tokenizer: Any, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter

    ids = tokenizer(_PROBE).input_ids
    expected: list[torch.Tensor] = []

    class Converter(TransformersConverter):  # type: ignore[misc]
        def load_model(self, kind: Any, name: str, **options: Any) -> Any:
            model = load_weights(kind, plan.model, plan.revision, config=options["config"], dtype=torch.float32).eval()
            # The converter reads two settings that only older BART and Pegasus configs spell out.
            if encoder := getattr(getattr(model, "model", None), "encoder", None):
                model.config.normalize_before = hasattr(encoder, "layer_norm")
                model.config.normalize_embedding = hasattr(encoder, "layernorm_embedding")
            row = torch.tensor([ids])
            with torch.no_grad():
                logits = model(row, labels=row).logits[0].log_softmax(dim=-1)
            targets = row.T if plan.style.is_encoder_decoder else row.T[1:]
            expected.append(logits.gather(1, targets)[:, 0])
            return model

        def load_tokenizer(self, kind: Any, name: str, **options: Any) -> Any:
            complete = copy.deepcopy(tokenizer)
            for special in ("bos_token", "unk_token"):
                setattr(complete, special, getattr(tokenizer, special) or tokenizer.eos_token)
            return complete

    # Given a hub name, the converter would read the newest config rather than this revision's.
    source = (
        plan.model
        if Path(plan.model).is_dir()
        else Path(hf_hub_download(plan.model, "config.json", revision=plan.revision)).parent
    )
    advice = "Use the engine transformers."
    try:
        Converter(str(source)).convert(str(folder), force=True)
        tokens = tokenizer.convert_ids_to_tokens(ids)
        if plan.style.is_encoder_decoder:
            [found] = ctranslate2.Translator(str(folder)).score_batch([tokens], [tokens])
        else:
            [found] = ctranslate2.Generator(str(folder)).score_batch([tokens])
    except InputError:
        raise
    except (ValueError, RuntimeError, KeyError, AttributeError, NotImplementedError) as error:
        raise NotConvertible(f"CTranslate2 could not convert {plan.model} ({error}). {advice}") from error
    if not torch.allclose(
        torch.tensor(found.log_probs[: len(expected[0])]), expected[0], atol=_TOLERANCE, rtol=_TOLERANCE
    ):
        raise NotConvertible(f"Converted for CTranslate2, {plan.model} is not the same model. {advice}")
