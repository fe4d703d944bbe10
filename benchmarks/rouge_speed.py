"""Our ROUGE beside stock rouge-score, on the same texts. Ours starts each round with an empty stem cache."""

import csv
import time

import numpy as np
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.reference import reference_data
from eliteplm.metrics.rouge import KINDS, rouge
from eliteplm.metrics.tokens import sentences, stem
from eliteplm.readers import InputFile, read_examples


def workloads(data):
    def lines(name):
        return InputFile.open(data / "composition" / name).lines()

    articles = read_examples(InputFile.open(data / "ratings/summeval/articles.jsonl"), task="summarization")
    first = {example.id: example.references[0] for example in articles}
    with (data / "ratings/summeval/outputs.csv").open(newline="") as file:
        yield "SummEval summaries", [(row["text"], first[row["id"]]) for row in csv.DictReader(file)]
    yield (
        "Gigaword headlines",
        list(zip(lines("gigaword/zhou_rush_2019.out.txt"), lines("gigaword/task1_ref0.txt"), strict=True)),
    )
    with (data / "composition/writingprompts/hanna_llm_stories.csv").open(newline="") as file:
        yield "HANNA stories", [(row["Story"], row["Human"]) for row in csv.DictReader(file)]


def main():
    stock = RougeScorer(KINDS, use_stemmer=True)
    stem("warming")
    for name, pairs in workloads(reference_data()):
        # rouge-score gets its sentences ready-split; our time includes splitting them.
        split = [["\n".join(sentences(text)) for text in pair] for pair in pairs]
        ours, theirs = [], []
        for _ in range(3):
            began = time.process_time()
            expected = [stock.score(reference, output) for output, reference in split]
            theirs.append(time.process_time() - began)
            stem.cache_clear()
            began = time.process_time()
            values = [rouge(output, [reference], "ascii") for output, reference in pairs]
            ours.append(time.process_time() - began)
        gap = np.abs(np.array(values) - [[100 * each[kind].fmeasure for kind in KINDS] for each in expected]).max()
        print(
            f"{name} ({len(pairs)}): {min(theirs):.2f} s against {min(ours):.2f} s, "
            f"{min(theirs) / min(ours):.1f} times as fast; largest difference {gap:.0e}"
        )


if __name__ == "__main__":
    main()
