"""HellaSwag zero-shot with gpt2, beside lm-evaluation-harness: the same scores, and the time from start to exit.

The harness needs an environment of its own, with the same torch and transformers. It runs its own task, pointed at
the same file, at each batch size given, and its fastest time counts.
"""

import argparse
import json
from pathlib import Path

import numpy as np

from benchmarks.reference import Scratch, reference_data, timed

HARNESS = """
import json, sys, datasets, lm_eval
model, file, size = sys.argv[1:]
load = datasets.load_dataset
datasets.load_dataset = lambda *_, **__: load("json", data_files={"train": file, "validation": file}, cache_dir="cache")
found = lm_eval.simple_evaluate(
    "hf", {"pretrained": model, "dtype": "float32"}, ["hellaswag"], batch_size=size, device="cpu", bootstrap_iters=0
)
samples = sorted(found["samples"]["hellaswag"], key=lambda each: each["doc_id"])
scores = [[float(own[0]) for own in each["filtered_resps"]] for each in samples]
json.dump([found["results"]["hellaswag"], scores], open("theirs.json", "w"))
"""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harness", type=Path, required=True, metavar="ENVIRONMENT")
    parser.add_argument("--model", default="openai-community/gpt2")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[8, 32])
    options = parser.parse_args()
    file = reference_data() / "reasoning/hellaswag/hellaswag_val.jsonl"
    with Scratch() as scratch:
        scratch.eliteplm("tasks", "list")
        wanted = ("--format", "json", "--predictions", "ours.jsonl")
        seconds, printed = timed(
            scratch.eliteplm, "evaluate", "hellaswag", "--data", file, "--model", options.model, *wanted
        )
        harness = (options.harness / "bin/python", "-c", HARNESS, options.model, file)
        times = {size: timed(scratch.run, *harness, size)[0] for size in options.batch_sizes}
        totals, theirs = json.loads((scratch.folder / "theirs.json").read_text())
        ours = [json.loads(line)["scores"] for line in (scratch.folder / "ours.jsonl").read_text().splitlines()]
    for key, their_key in (("accuracy", "acc,none"), ("accuracy_norm", "acc_norm,none")):
        print(f"{key}: {json.loads(printed)['scores'][key]['value']:.2f} here, {100 * totals[their_key]:.2f} there")
    print(f"The largest gap in {np.size(ours):,} log-likelihoods is {np.abs(np.subtract(ours, theirs)).max():.1e}")
    there = ", ".join(f"{each:.0f} s in batches of {size}" for size, each in times.items())
    print(f"{seconds:.0f} s here; there {there}. That is {min(times.values()) / seconds:.2f} times as fast")
