"""Simulated ratings in uneven designs, and ways to read what a report makes of them."""

import csv
import io
import re

SINGLE = "item,system,rater,quality"
PAIRED = "item,system,rater,opponent,quality"


def as_csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def duels(a, b, won, games=60):
    """a's wins are spread evenly over eight raters."""
    return [(f"s{n}", a, f"r{n % 8}", b, int(n < won)) for n in range(games)]


def ratings(system, sources, raters, value):
    """Around `value`, by a point either way for a fifth of the texts."""
    wobble = [0, 1, 0, 0, 0, 0, -1, 0, 0, 0]
    return [(f"s{n}", system, raters[n % len(raters)], value + wobble[(n + len(system)) % 10]) for n in sources]


def bold(cli, study, *options):
    """The systems that have a bold cell in the Markdown table of results."""
    table = cli("report", study, "--table", "results", "--format", "markdown", *options).stdout
    return set(re.findall(r"^\| (\S+) \|.*\*\*", table, re.MULTILINE))


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def pair(report, a, b):
    """Their comparison, with the difference as a minus b."""
    [found] = [each for each in report["comparisons"] if {each["a"], each["b"]} == {a, b}]
    value = found["difference"]["value"]
    return found | {"gap": value if value is None or found["a"] == a else -value}
