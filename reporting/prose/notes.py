"""What a reader must know to take a report's numbers for what they are."""

from collections import Counter

from annotation.studies.results.allowance import describe_allowance, describe_course, has_stopped
from annotation.studies.status import completion_of
from eliteplm.blinding import STEPS
from eliteplm.names import system_label
from eliteplm.stats import Ratings
from eliteplm.stats.uncertainty import MIN_RATERS, THESE_RATERS
from eliteplm.wording import count, listing
from generation.models import Run
from reporting.analysis.report import Report


def warnings(report: Report) -> list[str]:
    found = []
    if report.study.simulated:
        found.append("Simulated ratings: no person rated these texts.")
    if any(result.standardised and _raters_keep_to_one_system(result.raw) for result in report.criteria.values()):
        found.append(
            "Most raters saw one system only, so z-scores erase the differences between systems. Use raw means."
        )
    if report.study.rounds and any(result.standardised for result in report.criteria.values()):
        found.append("Later raters saw only the better systems, so z-scores understate those. Use raw means.")
    if report.interim:
        found.append("Interim results: not all ratings are in.")
    return found


def _raters_keep_to_one_system(ratings: Ratings) -> bool:
    seen = Counter(
        rater for rater, _ in set(zip(ratings.rater.tolist(), ratings.system.tolist(), strict=True)) if rater >= 0
    )
    return len(ratings.systems) > 1 and 2 * list(seen.values()).count(1) > len(seen)


def notes(report: Report) -> list[str]:
    return [*interval_notes(report), *study_notes(report), *metric_notes(report), *agreement_notes(report)]


def interval_notes(report: Report) -> list[str]:
    scopes = {mean.scope for result in report.criteria.values() for mean in result.means.values() if mean.scope}
    if THESE_RATERS not in scopes:
        return ["The intervals allow for both the choice of sources and the choice of raters."] if scopes else []
    return [
        f"{'The' if len(scopes) == 1 else 'Some'} intervals are about these raters only: with fewer than "
        f"{MIN_RATERS} for a system, they allow for the choice of sources, but not for how other raters might differ."
    ]


def study_notes(report: Report) -> list[str]:
    """What happened to texts and ratings on their way into the report."""
    study, entries, found = report.study, report.results.entries, []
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
    if ruled := sum(len(entry.rulings) for entry in report.entries) // 2:
        found.append(f"{count(ruled, 'pair')} decided by rule: a text beats an empty or failed output, and equals tie.")
    if study.cleanup:
        steps = listing([STEPS[step].about for step in study.cleanup])
        found.append(
            f"Every text got the same clean-up for display: {steps}. "
            "That can hide real slips of fluency. Metrics use the texts as stored."
        )
    for each in study.extensions:
        added = listing(
            [*map(system_label, each["systems"]), *([count(each["sources"], "source")] * bool(each["sources"]))]
        )
        caution = " A system that is rated later may meet other raters and standards." if each["systems"] else ""
        step = f"extended with {added}" if added else "closed and opened again"
        found.append(f"The study was {step} after {count(each['after_ratings'], 'rating')}.{caution}")
    found += describe_course(study) + describe_allowance(study, report.allowance)
    if shared := sum(entry.same_text_as is not None for entry in entries):
        found.append(
            f"{count(shared, 'output')} matched another system's text for the same source. "
            "Such a text is rated as one item, and its ratings count for each of its authors."
        )
    if not report.interim and report.ratings < (wanted := completion_of(study).wanted):
        unplanned = not study.design.get("looks")
        found.append(
            f"The study {'stopped' if has_stopped(study) else 'was closed'} with {report.ratings:,} of its "
            f"{count(wanted, 'rating')} in. The report covers {len(report.entries):,} of the {len(entries):,} "
            "sampled outputs." + " Its tests hold only if the results so far played no part in closing it." * unplanned
        )
    if study.sources_uncovered:
        found.append(
            f"{count(study.sources_uncovered, 'source')} could not be drawn, because only some of the systems "
            "have an output for them."
        )
    statuses = Counter({each.response: each.status for entry in entries for each in entry.judgments}.values())
    if uncounted := [
        count(number, f"{status} rating") for status, number in sorted(statuses.items()) if status != "counted"
    ]:
        found.append(f"Kept but not counted: {listing(uncounted)}.")
    if excluded := study.campaign.participants.filter(excluded=True).count():
        found.append(f"{count(excluded, 'annotator')} excluded; the report also gives the results with their ratings.")
    runs = Run.objects.filter(dataset=study.dataset, system__in=study.systems).order_by("pk")
    found += [f"{run.label}: {text}" for run in runs for text in run.warnings]
    return found + ([study.dataset.note] if study.dataset and study.dataset.note else [])


def metric_notes(report: Report) -> list[str]:
    found: list[str] = []
    short: dict[str, list[str]] = {}
    for result in report.metrics.values():
        found += dict.fromkeys(score.note for score in result.stored.values() if score.note)
        if len(result.signatures) > 1:
            found.append(f"The systems' {result.label} scores have different signatures, and may not be comparable.")
        gaps = [
            f"{len(scores.keys):,} of {system_label(system)}'s {report.counts[system].items:,}"
            for system, scores in result.scores.items()
            if len(scores.keys) < report.counts[system].items
        ]
        if gaps:
            short.setdefault(listing(gaps), []).append(result.label)
    return found + [
        f"{listing(labels)} cover {gaps} items: the others have no reference, or no score."
        for gaps, labels in short.items()
    ]


def agreement_notes(report: Report) -> list[str]:
    undefined: dict[str, list[str]] = {}
    lopsided = []
    for result in report.agreements.values():
        if result.alpha.value is None:
            same = ", so agreement is 100%" if result.percent_agreement.value == 100 else ""
            undefined.setdefault(f"{result.alpha.reason}{same}", []).append(result.name)
        elif result.alpha.value < 0.3 and (result.percent_agreement.value or 0) >= 70:
            lopsided.append(result.name)
    found = [f"Alpha is undefined for {listing(names)} ({reason})." for reason, names in undefined.items()]
    if lopsided:
        found.append(
            f"For {listing(lopsided)}, alpha is low although raters mostly give the same answer: nearly all ratings "
            "are alike, so chance alone would agree about as often."
        )
    return found
