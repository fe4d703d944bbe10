"""Score outputs against their references."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from importlib.metadata import version

import numpy as np

from eliteplm.errors import InputError
from eliteplm.metrics import rouge
from eliteplm.metrics.meteor import Meteor
from eliteplm.metrics.scores import Scores
from eliteplm.metrics.tokens import LetterCount, flatten, space_characters
from eliteplm.metrics.variety import Variety


def score(
    outputs: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    keys: Sequence[str] | None = None,
    tokenizer: str | None = None,
) -> dict[str, Scores]:
    """ROUGE, BLEU, METEOR, chrF, length, distinct-n and repetition. `references` holds a list for each output.

    Metrics that need a reference leave out an output that has none; an empty output scores 0. `keys` name the
    outputs, and count from 1 by default. `tokenizer` is "ascii", "unicode" or "characters", and by default suits
    the references.
    """
    if len(outputs) != len(references) or any(isinstance(texts, str) for texts in references):
        raise InputError("Give one list of references for each output.")
    keys = [str(number + 1) for number in range(len(outputs))] if keys is None else keys
    letters = LetterCount()
    letters.add(text for texts in references for text in texts)
    return score_stream(zip(keys, outputs, references, strict=True), tokenizer or letters.tokenizer)


def score_stream(outputs: Iterable[tuple[str, str, Sequence[str]]], tokenizer: str) -> dict[str, Scores]:
    """The same for each key, text and references in turn. No text is kept."""
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF

    bleu_tokenizer = "13a+characters" if tokenizer == "characters" else "13a"
    bleu, chrf, meteor, variety = BLEU(effective_order=True), CHRF(), Meteor(bleu_tokenizer), Variety()
    keys, sizes = [], set()
    rows: dict[str, array[float]] = defaultdict(lambda: array("d"))
    for key, output, references in outputs:
        variety.add(key, output)
        if not references:
            continue
        keys.append(key)
        sizes.add(len(references))
        for kind, value in zip(rouge.KINDS, rouge.rouge(output, references, tokenizer), strict=True):
            rows[kind].extend([value, 1.0])
        texts = [flatten(text) for text in (output, *references)]
        # chrF's score object, unlike BLEU's, does not carry its counts.
        rows["chrf"].extend(*chrf._extract_corpus_statistics(texts[:1], [[text] for text in texts[1:]]))
        if tokenizer == "characters":
            texts = [space_characters(text) for text in texts]
        counts = bleu.sentence_score(texts[0], texts[1:])
        rows["bleu"].extend([counts.sys_len, counts.ref_len, *counts.counts, *counts.totals])
        tokens, *wanted = (bleu.tokenizer(text).split() for text in texts)
        rows[meteor.key].extend([meteor.score(tokens, wanted), 1.0])

    def scores(metric: str, signature: str, note: str = "") -> Scores:
        return Scores(
            metric, signature, keys, np.array(rows[metric]).reshape(len(keys), -1) if keys else np.zeros(0), note
        )

    refs, sacrebleu = f"nrefs:{sizes.pop() if len(sizes) == 1 else 'var'}", f"version:{version('sacrebleu')}"
    results = [
        *(scores(kind, rouge.signature(tokenizer)) for kind in rouge.KINDS),
        scores("bleu", f"{refs}|case:mixed|eff:no|tok:{bleu_tokenizer}|smooth:exp|{sacrebleu}"),
        scores(meteor.key, meteor.signature, meteor.note),
        scores("chrf", f"{refs}|case:mixed|eff:yes|nc:6|nw:0|space:no|{sacrebleu}"),
        *variety.scores(),
    ]
    return {result.metric: result for result in results}
