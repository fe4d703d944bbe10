"""How much of each system a report rests on, and how much is missing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from annotation.studies.results.unblinding import Results, skips_by_system


@dataclass(frozen=True)
class Counts:
    """One system's share of the report. `items` includes the empty and failed outputs."""

    sampled: int
    items: int
    ratings: int
    empty: int
    failed: int
    shared: int
    skipped: int


def counts_of(results: Results, systems: Sequence[str]) -> dict[str, Counts]:
    sampled = Counter(entry.system for entry in results.entries)
    firsts = {(entry.source, entry.same_text_as) for entry in results.in_report if entry.same_text_as}
    skips = skips_by_system(results.study)
    counts = {}
    for system in systems:
        own = [entry for entry in results.in_report if entry.system == system]
        counts[system] = Counts(
            sampled=sampled[system],
            items=len(own),
            ratings=sum(len(entry.counted) for entry in own),
            empty=sum(entry.absence == "empty" for entry in own),
            failed=sum(entry.absence == "failed" for entry in own),
            shared=sum(bool(entry.same_text_as) or (entry.source, system) in firsts for entry in own),
            skipped=skips.get(system, 0),
        )
    return counts
