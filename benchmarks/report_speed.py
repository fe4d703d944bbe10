"""The time and memory of a full report, at one size and at ten times the ratings, on two scales."""

import argparse
import random
import sys

from benchmarks.reference import Scratch, check_out

SYSTEMS, CRITERIA = 6, ("fluency", "informativeness", "accuracy", "overall")
SCALES = ("1-5", "0-100")
# It imports from where version 1 had these, so that it can time that too.
MEASURE = """
import resource, sys, time, django
django.setup()
from annotation.studies.running import get_study
from reporting.formats import FORMATS
from reporting.report import build_report
times = []
for _ in range(3):
    began = time.perf_counter()
    FORMATS["json"].write(build_report(get_study(sys.argv[1])))
    times.append(time.perf_counter() - began)
print(times[0], min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def write_files(scratch, sources, chance):
    def text():
        return " ".join(f"w{int(chance.paretovariate(0.6))}" for _ in range(20))

    items = [(source, f"system-{system}") for source in range(sources) for system in range(SYSTEMS)]
    scratch.write_lines(
        "data.jsonl", ({"id": source, "source": text(), "reference": text()} for source in range(sources))
    )
    scratch.write_lines("outputs.jsonl", ({"id": source, "system": system, "text": text()} for source, system in items))
    for low, high in ((1, 5), (0, 100)):
        ratings = (
            {
                "item": source,
                "system": system,
                "rater": rater,
                "turing": chance.choice(["human", "machine"]),
                "simulated": "yes",
            }
            | {key: chance.randint(low, high) for key in CRITERIA}
            for source, system in items
            for rater in chance.sample(range(sources // 10), 3)
        )
        scratch.write_lines(f"{low}-{high}.jsonl", ratings)


def fill(scratch, sources):
    write_files(scratch, sources, random.Random(0))
    scratch.eliteplm("dataset", "import", "data.jsonl", "--name", "d", "--task", "summarization")
    scratch.eliteplm("outputs", "import", "outputs.jsonl", "--dataset", "d")
    for scale in SCALES:
        scratch.eliteplm("ratings", "import", f"{scale}.jsonl", "--study", scale, "--dataset", "d", "--scale", scale)


def time_report(scratch, scale):
    return [float(number) for number in scratch.run(sys.executable, "-c", MEASURE, scale).split()]


def measure(sources):
    with Scratch() as scratch:
        fill(scratch, sources)
        return {scale: time_report(scratch, scale) for scale in SCALES}


def against(commit, turns=5):
    """The best time of a report on 9,000 ratings, as a multiple of an earlier commit's. The two take turns."""
    with Scratch() as today, Scratch() as earlier:
        earlier.environment["PYTHONPATH"] = str(check_out(commit, earlier.folder / "code"))
        for scratch in (today, earlier):
            fill(scratch, 500)
        for scale in SCALES:
            times = [[time_report(scratch, scale)[1] for scratch in (today, earlier)] for _ in range(turns)]
            ours, theirs = map(min, zip(*times, strict=True))
            print(f"Scale {scale}: {ours:.2f} s against {theirs:.2f} s, or {ours / theirs:.2f} times")


def at_two_sizes():
    small, large = measure(500), measure(5000)
    for scale, (first, best, memory) in small.items():
        print(
            f"Scale {scale}: 9,000 simulated ratings take {best:.2f} s ({first:.2f} s with imports) "
            f"and {memory:.0f} MB; 90,000 take {large[scale][1] / best:.1f} times as long and {large[scale][2]:.0f} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="COMMIT", help="compare with an earlier commit instead")
    commit = parser.parse_args().against
    if commit:
        against(commit)
    else:
        at_two_sizes()
