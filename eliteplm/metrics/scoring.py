"""Score outputs against their references."""

from collections.abc import Sequence
from importlib.metadata import version

import numpy as np

from eliteplm.errors import InputError
from eliteplm.metrics import rouge
from eliteplm.metrics.meteor import Meteor
from eliteplm.metrics.scores import Scores
from eliteplm.metrics.tokens import choose_tokenizer, flatten, space_characters
from eliteplm.metrics.variety import describe_texts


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
    from sacrebleu.metrics.bleu import BLEU
    from sacrebleu.metrics.chrf import CHRF

    if len(outputs) != len(references) or any(isinstance(texts, str) for texts in references):
        raise InputError("Give one list of references for each output.")
    keys = [str(number + 1) for number in range(len(outputs))] if keys is None else keys
    tokenizer = tokenizer or choose_tokenizer(text for texts in references for text in texts)
    scored = [number for number, texts in enumerate(references) if texts]
    bleu_tokenizer = "13a+characters" if tokenizer == "characters" else "13a"
    bleu, meteor = BLEU(effective_order=True), Meteor(bleu_tokenizer)

    chrf = CHRF()
    rouge_rows, bleu_rows, meteor_rows, chrf_rows = [], [], [], []
    for number in scored:
        rouge_rows.append(rouge.rouge(outputs[number], references[number], tokenizer))
        texts = [flatten(text) for text in (outputs[number], *references[number])]
        # chrF's score object, unlike BLEU's, does not carry its counts.
        chrf_rows += chrf._extract_corpus_statistics(texts[:1], [[text] for text in texts[1:]])
        if tokenizer == "characters":
            texts = [space_characters(text) for text in texts]
        counts = bleu.sentence_score(texts[0], texts[1:])
        bleu_rows.append([counts.sys_len, counts.ref_len, *counts.counts, *counts.totals])
        output, *wanted = (bleu.tokenizer(text).split() for text in texts)
        meteor_rows.append([meteor.score(output, wanted), 1.0])

    def scores(metric: str, signature: str, rows: Sequence[Sequence[float]], note: str = "") -> Scores:
        return Scores(metric, signature, [keys[number] for number in scored], np.array(rows, dtype=float), note)

    sizes = {len(references[number]) for number in scored}
    refs = f"nrefs:{sizes.pop() if len(sizes) == 1 else 'var'}"
    results = [
        *(
            scores(kind, rouge.signature(tokenizer), [[row[column], 1.0] for row in rouge_rows])
            for column, kind in enumerate(rouge.KINDS)
        ),
        scores(
            "bleu",
            f"{refs}|case:mixed|eff:no|tok:{bleu_tokenizer}|smooth:exp|version:{version('sacrebleu')}",
            bleu_rows,
        ),
        scores(meteor.key, meteor.signature, meteor_rows, meteor.note),
        scores("chrf", f"{refs}|case:mixed|eff:yes|nc:6|nw:0|space:no|version:{version('sacrebleu')}", chrf_rows),
        *describe_texts(outputs, keys),
    ]
    return {result.metric: result for result in results}
