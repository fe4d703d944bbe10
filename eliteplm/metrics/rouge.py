"""ROUGE-1, -2, -L and -Lsum F1 (Lin 2004)."""

from collections.abc import Sequence
from importlib.metadata import version

from eliteplm.metrics.tokens import sentences, stem, words

KINDS = ("rouge1", "rouge2", "rougeL", "rougeLsum")


class _Tokenizer:
    def __init__(self, name: str) -> None:
        self.name = name

    def tokenize(self, text: str) -> list[str]:
        return [stem(word) if len(word) > 3 else word for word in words(text, self.name)]


def signature(tokenizer: str) -> str:
    return f"F1|tok:{tokenizer}|stem:porter|refs:best|split:marks+sentencex|rouge-score:{version('rouge-score')}"


def rouge(output: str, references: Sequence[str], tokenizer: str) -> list[float]:
    """The four scores from 0 to 100, each against the reference that suits it best."""
    from rouge_score.rouge_scorer import RougeScorer

    scorer = RougeScorer(KINDS, tokenizer=_Tokenizer(tokenizer))
    best = scorer.score_multi(["\n".join(sentences(text)) for text in references], "\n".join(sentences(output)))
    return [100 * best[kind].fmeasure for kind in KINDS]
