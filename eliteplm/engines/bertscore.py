"""BERTScore F1 (Zhang et al. 2020), without idf weights or rescaling.

The bert-score package was last released in 2023, before transformers 5.
"""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import torch
import transformers

from eliteplm.engines import hardware
from eliteplm.engines.catalogue import find_revision, load_tokenizer, load_weights
from eliteplm.errors import InputError
from eliteplm.metrics.tokens import flatten

# The layers that BERTScore's authors found to track people best.
_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-uncased": 9,
    "bert-base-multilingual-cased": 9,
    "distilbert-base-uncased": 5,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
    "deberta-xlarge-mnli": 40,
}


class BertScorer:
    def __init__(self, model: str, layer: int | None = None) -> None:
        revision = find_revision(model)
        layer = _LAYERS.get(Path(model).name) if layer is None else layer
        if layer is None:
            raise InputError(f"BERTScore has no usual layer for {model}. Choose one, or use: {', '.join(_LAYERS)}.")
        self._tokenizer = load_tokenizer(model, revision)
        encoder = load_weights(transformers.AutoModel, model, revision, dtype=torch.float32)
        if encoder.config.is_encoder_decoder or not 0 <= layer <= encoder.config.num_hidden_layers:
            raise InputError(f"BERTScore needs an encoder with a layer {layer}, and {model} is not one.")
        self._encoder, self._layer = encoder.to(hardware.device()).eval(), layer
        self._window = min(self._tokenizer.model_max_length, 512)
        self.signature = (
            f"F1|model:{Path(model).name}@{revision.removeprefix('sha256:')[:8]}|layer:{layer}|idf:no|rescaled:no"
            f"|refs:best|max-tokens:{self._window}|transformers:{version('transformers')}"
        )

    def score(self, output: str, references: Sequence[str]) -> float:
        """From 0 to 100, against the best reference. An empty output scores 0."""
        if not flatten(output):
            return 0.0
        candidate, candidate_words = self._embed(output)
        scores = []
        for reference, reference_words in map(self._embed, references):
            if candidate_words.any() and reference_words.any():
                similarity = candidate @ reference.T
                precision = similarity.amax(dim=1)[candidate_words].mean()
                recall = similarity.amax(dim=0)[reference_words].mean()
                scores.append(float(200 * precision * recall / (precision + recall)))
        return min(100.0, max(scores, default=0.0))

    def _embed(self, text: str) -> tuple[torch.Tensor, torch.Tensor]:
        """Unit vectors for all tokens, and which are words. Start and end tokens can be matched, but are not scored."""
        # Byte-level tokenizers spell a word differently at the very start of a text.
        space = " " if self._encoder.config.model_type in ("roberta", "gpt2") else ""
        encoded = self._tokenizer(
            space + flatten(text),
            truncation=True,
            max_length=self._window,
            return_special_tokens_mask=True,
            return_tensors="pt",
        ).to(self._encoder.device)
        with torch.inference_mode():
            states = self._encoder(encoded.input_ids, output_hidden_states=True).hidden_states[self._layer][0]
        return torch.nn.functional.normalize(states, dim=-1), encoded.special_tokens_mask[0] == 0
