"""One task of each kind that a tiny model can learn in a second: the answer follows from one word."""

import json
import random

from eliteplm.abilities import TaskSpec, read_cases
from eliteplm.readers import InputFile

_PLAIN = {"ability": "comprehension", "text": "{text}", "answer": "{answer}"}
SPECS = {
    "classification": {"labels": ["no", "yes"]},
    "regression": {"metrics": ["pearson", "spearman"]},
    "choice": {"choices": ["{a}", "{b}"], "ability": "reasoning", "metrics": ["accuracy", "accuracy_norm"]},
    "span": {"pair": "the river", "metrics": ["f1", "exact_match"]},
    "cloze": {"metrics": ["p_at_1", "p_at_5"], "ability": "memory"},
}


def definition(kind):
    return {"name": f"toy-{kind}", "kind": kind, **_PLAIN, **SPECS[kind]}


def _row(kind, number, chance):
    noise, side = [f"w{chance.randrange(20, 60)}" for _ in range(4)], chance.randrange(2)
    if kind == "cloze":
        return {"text": f"w{number % 10} the [MASK] .", "answer": f"w{10 + number % 10}"}
    if kind == "choice":
        return {"text": " ".join(noise), "a": f"w{side}", "b": f"w{1 - side}", "answer": side}
    noise.insert(chance.randrange(5), f"yes w{side}")
    answers = {"classification": ["no", "yes"], "regression": [1, 4], "span": ["w0", "w1"]}
    return {"text": " ".join(noise), "answer": answers[kind][side]}


def lines(kind, count, seed=0):
    chance = random.Random(seed)
    return "".join(json.dumps(_row(kind, number, chance)) + "\n" for number in range(count))


def task(kind, count=40, seed=0):
    spec = TaskSpec.model_validate(definition(kind))
    return spec, read_cases(spec, InputFile("toy.jsonl", lines(kind, count, seed).encode()))
