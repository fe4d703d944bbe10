"""How well form tells people's texts from models' in public data, before and after the clean-up."""

import csv

from benchmarks.reference import reference_data
from eliteplm.blinding import audit, choose_steps, clean
from eliteplm.readers import InputFile, read_examples


def summeval(data):
    articles = read_examples(InputFile.open(data / "ratings/summeval/articles.jsonl"), task="summarization")
    texts = {"gold": {each.id: each.references[0] for each in articles}}
    with (data / "ratings/summeval/outputs.csv").open(newline="") as file:
        for row in csv.DictReader(file):
            texts.setdefault(row["system"], {})[row["id"]] = row["text"]
    return {each.id: each.source for each in articles}, texts


def hanna(data):
    with (data / "composition/writingprompts/hanna_llm_stories.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    prompts, human, model = ({row[""]: row[column] for row in rows} for column in ("Prompt", "Human", "Story"))
    return prompts, {"gold": human, "Llama-7b": model}


def cleaned(sources, texts):
    steps = choose_steps({system: list(own.values()) for system, own in texts.items()})
    return {
        system: {key: clean(text, steps, source=sources[key]) for key, text in own.items()}
        for system, own in texts.items()
    }


def audits(sources, texts):
    return {system: each for system, each in audit(texts, cleaned(sources, texts)).systems.items() if system != "gold"}


if __name__ == "__main__":
    for load in (summeval, hanna):
        for system, each in audits(*load(reference_data())).items():
            print(
                f"{load.__name__:9}{system:9} marks {each.stored.marks_auc:.2f} -> {each.shown.marks_auc:.2f}   "
                f"n-grams {each.stored.ngrams_auc:.2f} -> {each.shown.ngrams_auc:.2f}   "
                f"{'  '.join(each.shown.patterns)}"
            )
