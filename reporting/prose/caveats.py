"""What must stand beside a number in every format, or it will be misread."""

from eliteplm.names import system_label
from eliteplm.wording import listing
from reporting.analysis.report import Report


def unseen_by_judges(report: Report) -> list[str]:
    unseen = []
    for system, counts in report.counts.items():
        if counts.empty or counts.failed:
            unseen.append(f"{counts.empty + counts.failed:,} of {system_label(system)}'s {counts.items:,}")
    if not (unseen and report.turing):
        return []
    return [
        f"The verdict is about the texts that judges saw. Apart from those, {listing(unseen)} outputs were empty or "
        "failed, and the table of results counts them as a machine's."
    ]
