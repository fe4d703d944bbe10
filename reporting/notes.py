"""What a reader must know to take a report's numbers for what they are."""

from eliteplm.names import system_label
from eliteplm.stats.uncertainty import MIN_RATERS, THESE_RATERS
from eliteplm.wording import count, listing
from reporting.report import Report


def warnings(report: Report) -> list[str]:
    found = []
    if report.study.simulated:
        found.append("Simulated ratings: no person rated these texts.")
    if report.interim:
        found.append("Interim results: the study is still collecting ratings.")
    return found


def notes(report: Report) -> list[str]:
    study, found = report.study, []
    scopes = {mean.scope for result in report.criteria.values() for mean in result.means.values() if mean.scope}
    if THESE_RATERS in scopes:
        which = "The intervals are" if len(scopes) == 1 else "Some intervals are"
        found.append(
            f"{which} about these raters only: with fewer than {MIN_RATERS} for a system, they allow for the "
            "choice of sources, but not for how other raters might differ."
        )
    elif scopes:
        found.append("The intervals allow for both the choice of sources and the choice of raters.")

    absent = [
        f"{system_label(system)} has {counts.empty:,} empty and {counts.failed:,} failed"
        for system, counts in report.counts.items()
        if counts.empty or counts.failed
    ]
    if absent:
        found.append(
            "An empty or failed output is not shown to raters. It gets the lowest score on every scale, counts as "
            f"judged machine, and scores 0 on the metrics: {listing(absent)}."
        )
    if shared := sum(entry.same_text_as is not None for entry in report.results.entries):
        found.append(
            f"{count(shared, 'output')} matched another system's text for the same source. "
            "Such a text is rated as one item, and its ratings count for each of its authors."
        )
    if study.sources_uncovered:
        found.append(
            f"{count(study.sources_uncovered, 'source')} could not be drawn, because only some of the systems "
            "have an output for them."
        )
    if late := sum(len(e.judgments) - len(e.counted) for e in report.results.entries if not e.same_text_as):
        found.append(f"Kept but not counted: {count(late, 'rating')}.")
    return found + _metric_notes(report) + _agreement_notes(report) + _data_notes(report)


def _metric_notes(report: Report) -> list[str]:
    found = [result.note for result in report.metrics.values() if result.note]
    if rouge := report.metrics.get("rouge1"):
        short = [
            f"{len(scores.keys):,} of {system_label(system)}'s {report.counts[system].items:,}"
            for system, scores in rouge.scores.items()
            if len(scores.keys) < report.counts[system].items
        ]
        if short:
            found.append(f"Metrics need a reference, so they cover {listing(short)} items.")
    return found


def _agreement_notes(report: Report) -> list[str]:
    labels: dict[str, list[str]] = {}
    for question in report.results.questions:
        if reason := report.criteria[question.key].alpha.reason:
            labels.setdefault(reason, []).append(question.label)
    return [f"Alpha is undefined for {listing(names)} ({reason})." for reason, names in labels.items()]


def _data_notes(report: Report) -> list[str]:
    dataset = report.study.dataset
    return [dataset.note] if dataset and dataset.note else []
