"""Results that a release gave wrongly, with what they are now: `python -m tests.releases.corrections` records them.

Only the parts named in `CORRECTED` may differ. Read the change to `corrections.json` before you commit it.
"""

import json
import tempfile
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from tests.installation import Installation
from tests.releases.release import RELEASES

FILE = Path(__file__).with_name("corrections.json")
CORRECTED = {
    "comparisons": "They are like for like, and those of pairs of texts come from one Bradley-Terry model.",
    "metric_comparisons": "They use the examples that both systems have.",
    "turing": "It leaves out the texts that judges never saw.",
    "findings": "They follow the above.",
    "notes": "They follow the above.",
    "methods": "It follows the above.",
}


def corrected_report(folder, name):
    """The released report, with its corrections."""
    report = json.loads((folder / "reports" / f"{name}.json").read_text())
    for place, value in json.loads(FILE.read_text())[folder.name][name].items():
        *path, last = [int(step) if step.isdecimal() else step for step in place.split("/")]
        assert (path or [last])[0] in CORRECTED, place
        reduce(getitem, path, report)[last] = value
    return report


def differences(now, released, path=()):
    if isinstance(released, dict) and released.keys() <= now.keys():
        steps = list(released)
    elif isinstance(released, list) and len(released) == len(now):
        steps = range(len(released))
    elif isinstance(released, float) and now == pytest.approx(released, abs=1e-9):
        return
    else:
        if now != released:
            yield "/".join(map(str, path)), now
        return
    for step in steps:
        yield from differences(now[step], released[step], (*path, step))


def corrections_of(bundle):
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(Path(folder))
        site.run("study", "import", bundle)
        now = json.loads(site.run("report", bundle.stem, "--format", "json").stdout)
    return dict(differences(now, json.loads((bundle.parents[1] / "reports" / bundle.name).read_text())))


if __name__ == "__main__":
    found = {
        folder.name: {bundle.stem: corrections_of(bundle) for bundle in sorted(folder.glob("bundles/*.json"))}
        for folder in RELEASES
    }
    FILE.write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n")
