"""Find a model by hub name or folder, and learn what kind it is."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import errors as hub_errors
from huggingface_hub import hf_hub_download
from transformers.models.auto import modeling_auto

from eliteplm.errors import InputError
from eliteplm.prompts import Style

TUNING_FILE = "eliteplm.json"
ALLOW_CODE, ALLOW_PICKLE = "ELITEPLM_ALLOW_REMOTE_CODE", "ELITEPLM_ALLOW_PICKLE"

_INSTRUCTED = re.compile(r"flan|instruct|(^|[/\-_])m?t0", re.IGNORECASE)
_WINDOWS = ("max_position_embeddings", "max_encoder_position_embeddings", "n_positions", "seq_length")
_MODEL_FILES = (".safetensors", ".bin", ".json", ".model", ".jinja", ".txt", ".py")


@dataclass(frozen=True)
class ModelFacts:
    revision: str
    style: Style
    window: int
    settings: dict[str, Any]
    kind: str
    config_class: str
    longest_output: int | None
    """None for relative positions, which have no hard limit."""
    prompts: dict[str, str]
    """By task, for a model that was fine-tuned here."""


def describe_model(model: str) -> ModelFacts:
    transformers.logging.set_verbosity_error()
    revision = find_revision(model)
    with loading(model):
        config = transformers.AutoConfig.from_pretrained(model, **location(model, revision))
        _check_writes_text(model, config)
        tokenizer = load_tokenizer(model, revision)
        try:
            own = transformers.GenerationConfig.from_pretrained(model, **location(model, revision))
        except OSError:
            own = transformers.GenerationConfig.from_model_config(config)
    if not config.is_encoder_decoder:
        style = Style.CHAT if tokenizer.chat_template else Style.CAUSAL
    elif _INSTRUCTED.search(model.removeprefix(str(Path(model).parent))):
        style = Style.INSTRUCTED
    else:
        style = Style.T5 if "t5" in config.model_type else Style.TUNED
    window = window_of(config, tokenizer)
    settings = {name: value for name, value in own.to_diff_dict().items() if value is not None}
    longest = getattr(config, "max_position_embeddings", None) if config.is_encoder_decoder else window
    notes = Path(model) / TUNING_FILE
    tuned = json.loads(notes.read_text()) if notes.is_file() else None
    style, prompts = (Style(tuned["style"]), {tuned["task"]: tuned["prompt"]}) if tuned else (style, {})
    return ModelFacts(revision, style, window, settings, config.model_type, type(config).__name__, longest, prompts)


def window_of(config: Any, tokenizer: Any) -> int:
    """Tokenizers that know no limit, BART's among them, report 1e30."""
    text_config = config if config.is_encoder_decoder else config.get_text_config()
    limits = [tokenizer.model_max_length, *(getattr(text_config, name, None) for name in _WINDOWS)]
    return min((limit for limit in limits if isinstance(limit, int) and 0 < limit < 10**8), default=1024)


def _allowed(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")


@lru_cache(maxsize=2)
def load_tokenizer(model: str, revision: str) -> Any:
    with loading(model):
        tokenizer = transformers.AutoTokenizer.from_pretrained(model, **location(model, revision))
    # Without its files, transformers builds a tokenizer that knows only the special tokens.
    if not set(tokenizer("the river", add_special_tokens=False).input_ids) - set(tokenizer.all_special_ids):
        raise InputError(f"{model} has no usable tokenizer. Save the tokenizer into the same folder.")
    return tokenizer


def load_weights(kind: Any, model: str, revision: str, **options: Any) -> Any:
    """`kind` is one of transformers' model classes."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    # Otherwise transformers asks the hub to convert a pickled model, and loads the result from a pull request.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")
    # On a GPU, transformers would otherwise fetch kernels from the hub and run them, and fail where it is out of reach.
    os.environ.setdefault("USE_HUB_KERNELS", "NO")
    # cuDNN's attention builds a plan for every new shape, and each step of decoding has one. Other fused kinds stay.
    torch.backends.cuda.enable_cudnn_sdp(False)
    safe_only = None if _allowed(ALLOW_PICKLE) else True
    with loading(model):
        return kind.from_pretrained(model, use_safetensors=safe_only, **location(model, revision) | options)


def writer_class(style: Style) -> Any:
    return transformers.AutoModelForSeq2SeqLM if style.is_encoder_decoder else transformers.AutoModelForCausalLM


def check_unchanged(model: str, revision: str) -> None:
    if revision.startswith("sha256:") and folder_revision(model) != revision:
        raise InputError(f"The files in {Path(model)} have changed since this began. Start anew.")


def _pickled(model: str) -> InputError:
    return InputError(
        f"{model} has no weights in safetensors form. Pickled weights can run code, so they are refused "
        f"unless whoever runs ElitePLM sets {ALLOW_PICKLE}=1."
    )


def find_revision(model: str) -> str:
    return folder_revision(model) if Path(model).is_dir() else _hub_revision(model)


def location(model: str, revision: str) -> dict[str, Any]:
    """Arguments that make `from_pretrained` load this very revision, and the model's own code only if allowed."""
    return {"trust_remote_code": _allowed(ALLOW_CODE)} | ({} if Path(model).is_dir() else {"revision": revision})


def folder_revision(folder: str) -> str:
    if not (Path(folder) / "config.json").is_file():
        raise InputError(f"The folder {folder} holds no model: it has no config.json.")
    if any(Path(folder).glob("*.bin")) and not any(Path(folder).glob("*.safetensors")) and not _allowed(ALLOW_PICKLE):
        raise _pickled(folder)
    digest = hashlib.sha256()
    for path in sorted(Path(folder).iterdir()):
        if path.suffix in _MODEL_FILES and path.is_file():
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return f"sha256:{digest.hexdigest()}"


@contextmanager
def loading(model: str) -> Iterator[None]:
    """Turn the libraries' loading errors into one plain message."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, ImportError) as error:
        if "trust_remote_code" in str(error):
            raise InputError(
                f"{model} comes with code of its own, which is refused unless whoever runs ElitePLM sets "
                f"{ALLOW_CODE}=1."
            ) from error
        if re.search(r"(no|have a) file named.* model\.safetensors", str(error)) and not _allowed(ALLOW_PICKLE):
            raise _pickled(model) from error
        raise InputError(f"{model} could not be loaded: {str(error).strip().splitlines()[0]}") from error


def _hub_revision(model: str) -> str:
    if model.startswith(("/", ".", "~")) or model.count("/") > 1:
        raise InputError(f"There is no model folder at {model}.")
    try:
        # The cache keeps each file under snapshots/<commit>/.
        return Path(hf_hub_download(model, "config.json")).parent.name
    except hub_errors.GatedRepoError as error:
        raise InputError(f"{model} is gated. Accept its terms on the hub, and set HF_TOKEN.") from error
    except (OSError, ValueError, hub_errors.HfHubHTTPError, hub_errors.EntryNotFoundError) as error:
        answered = isinstance(error, ValueError | hub_errors.HfHubHTTPError) or isinstance(
            error.__cause__, hub_errors.HfHubHTTPError
        )
        if answered:
            cause = "it is not a folder here, and the Hugging Face hub offers no model of that name"
        else:
            cause = "it is not a folder here or in the download cache, and the Hugging Face hub cannot be reached"
        raise InputError(f"The model {model!r} was not found: {cause}. Check the spelling.") from error


def _check_writes_text(model: str, config: Any) -> None:
    kind, heads = config.model_type, " ".join(config.architectures or [])
    if config.is_encoder_decoder:
        writes = kind in modeling_auto.MODEL_FOR_SEQ_TO_SEQ_CAUSAL_LM_MAPPING_NAMES
    elif kind in modeling_auto.MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", False):
        raise InputError(
            f"{model} is a masked model: it fills blanks and cannot write text. "
            "Choose an encoder-decoder or a causal model."
        )
    else:
        writes = kind in modeling_auto.MODEL_FOR_CAUSAL_LM_MAPPING_NAMES
    writes = writes or any(name.endswith(("CausalLM", "Seq2SeqLM")) for name in getattr(config, "auto_map", {}))
    if not writes or re.search("Classification|QuestionAnswering", heads):
        raise InputError(f"{model} ({heads or kind}) does not write text. Choose an encoder-decoder or a causal model.")
