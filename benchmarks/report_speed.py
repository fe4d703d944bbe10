"""The time and memory of a full report, at one size and at ten times the ratings, on two scales."""

import random
import sys

from benchmarks.reference import Scratch

SYSTEMS, CRITERIA = 6, ("fluency", "informativeness", "accuracy", "overall")
MEASURE = """
import resource, sys, time, django
django.setup()
from annotation.studies.status import get_study
from reporting.exports.formats import FORMATS
from reporting.analysis.report import build_report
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


def measure(sources):
    with Scratch() as scratch:
        write_files(scratch, sources, random.Random(0))
        scratch.eliteplm("dataset", "import", "data.jsonl", "--name", "d", "--task", "summarization")
        scratch.eliteplm("outputs", "import", "outputs.jsonl", "--dataset", "d")
        results = {}
        for scale in ("1-5", "0-100"):
            scratch.eliteplm(
                "ratings", "import", f"{scale}.jsonl", "--study", scale, "--dataset", "d", "--scale", scale
            )
            results[scale] = [float(number) for number in scratch.run(sys.executable, "-c", MEASURE, scale).split()]
        return results


if __name__ == "__main__":
    small, large = measure(500), measure(5000)
    for scale, (first, best, memory) in small.items():
        print(
            f"Scale {scale}: 9,000 simulated ratings take {best:.2f} s ({first:.2f} s with imports) "
            f"and {memory:.0f} MB; 90,000 take {large[scale][1] / best:.1f} times as long and {large[scale][2]:.0f} MB"
        )
