"""Rating's throughput beside that of an earlier commit, which runs on today's dependencies.

Both servers stay up and take turns of a second, so that a machine whose speed drifts treats them alike.
"""

import argparse
import statistics
from contextlib import ExitStack

from benchmarks.crowd import Rater, flat_out
from benchmarks.reference import check_out
from benchmarks.servers import Site

PEOPLE = 20
ITEMS = 8000


def start(running, database, commit=None):
    site = running.enter_context(Site(database))
    if commit:
        site.environment["PYTHONPATH"] = str(check_out(commit, site.folder / "code"))
    site.add_study("s", ITEMS)
    links = site.invite("s", PEOPLE)
    site.serve("web")
    return links


def rate(links):
    return flat_out([Rater(link) for link in links], 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit")
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--turns", type=int, default=30)
    options = parser.parse_args()
    with ExitStack() as running:
        today = start(running, options.database)
        earlier = start(running, options.database, options.commit)
        turns = [(rate(today), rate(earlier)) for _ in range(options.turns + 1)][1:]  # the first warms them up
    low, middle, high = statistics.quantiles([ours / theirs for ours, theirs in turns], n=4)
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(
        f"{ours:.0f} a second against {theirs:.0f}. The median ratio is {middle:.2f}; quartiles {low:.2f}, {high:.2f}"
    )
