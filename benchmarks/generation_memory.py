"""The peak memory of a whole run, scoring included, at one size and at ten times that. A tiny model keeps it quick."""

import csv
import itertools

from benchmarks.reference import Scratch, reference_data
from tests import tiny_models

if __name__ == "__main__":
    with (reference_data() / "composition/cnndm/validation_300.csv").open(newline="") as file:
        news = [{"source": row["article"], "reference": row["highlights"]} for row in csv.DictReader(file)]
    with Scratch() as scratch:
        model, peaks = tiny_models.build(scratch.folder).causal, {}
        for size in (1200, 12_000):
            scratch.write_lines("data.jsonl", itertools.islice(itertools.cycle(news), size))
            scratch.eliteplm("dataset", "import", "data.jsonl", "--name", size, "--task", "summarization")
            scratch.eliteplm(
                "generate", "--dataset", size, "--model", model, "--system", "s", "--set", "max_new_tokens=40"
            )
            peaks[size] = scratch.peak_megabytes
        print(f"1,200 articles take {peaks[1200]:.0f} MB, and 12,000 take {peaks[12_000] / peaks[1200]:.2f} times that")
