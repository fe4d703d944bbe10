"""A methods paragraph, written from the study's facts."""

from annotation.studies.results.bundle.packing import public_plan
from eliteplm import __version__
from eliteplm.design import Design
from eliteplm.names import GOLD, system_label
from eliteplm.stats.uncertainty import THESE_RATERS
from eliteplm.tasks import TURING, Question
from eliteplm.wording import count, listing
from generation.models import Run
from reporting.analysis.report import Report
from reporting.prose.notes import study_notes, warnings


def methods_paragraph(report: Report) -> str:
    parts = (
        warnings(report),
        _design(report),
        _models(report),
        study_notes(report),
        _analysis(report),
        _metrics(report),
    )
    return " ".join(sentence for part in parts for sentence in part if sentence)


_SHOWN = {
    "single": "one at a time beside their source",
    "side-by-side": "side by side under their source, with positions counterbalanced",
    "pairwise": "in pairs beside their source, with positions counterbalanced and ties allowed",
    "paired-turing": "in pairs of one model's text and the reference, with positions counterbalanced",
}


def _describe(question: Question) -> str:
    ends = [
        f"{point} = {label.lower()}" if label else str(point)
        for point, label in ((question.low, question.low_label), (question.high, question.high_label))
    ]
    parts = [
        " to ".join(ends) if question.kind == "scale" else " / ".join(question.options),
        question.definition and f"“{question.definition}”",
    ]
    return question.label.lower() + (f" ({', '.join(filter(None, parts))})" if any(parts) else "")


def _design(report: Report) -> list[str]:
    study, results = report.study, report.results
    screens: dict[tuple[str, ...], set[int]] = {}
    for entry in report.entries:
        for each in (each for each in entry.counted if not each.is_copy):
            members = () if study.campaign.protocol == "side-by-side" else sorted((entry.system, each.opponent))
            screens.setdefault((entry.source, *members), set()).add(each.response)
    sizes = sorted(map(len, screens.values()))
    spread = "" if not sizes else f", {sizes[0]}{'' if sizes[0] == sizes[-1] else f' to {sizes[-1]}'} for each"
    unit = {"single": "text", "side-by-side": "screen"}.get(study.campaign.protocol, "pair")
    names = ["the references (Gold)" if system == GOLD else system for system in report.systems]
    sources = count(len({entry.source for entry in report.entries}), "source")
    origin = f" from {study.dataset}" if study.dataset else ""
    if study.design:
        origin += f", drawn at random from {study.sources_eligible:,} (seed {study.plan.seed})"
        origin += " and the same for every system" + " while it was in" * bool(study.rounds)
    scales = [_describe(question) for question in results.questions if question.kind not in (TURING, "comment")]
    turing = next((question for question in results.questions if question.key == TURING), None)
    asked = f" (“{turing.definition}”)" if turing and turing.definition else ""
    return [
        f"We evaluated {listing(names)} on {sources}{origin}.",
        f"{count(report.raters, 'simulated rater' if study.simulated else 'rater')} gave "
        f"{count(sum(sizes), 'rating')} of {count(len(sizes), unit)}{spread}.",
        *(_procedure(study.plan) if study.design else ["The ratings were collected with another tool."]),
        f"Texts were rated for {listing(scales)}." if scales else "",
        f"Raters judged whether a person or a machine wrote each text{asked}." if turing else "",
        ""
        if any(len(entry.judgments) > len(entry.counted) for entry in results.entries)
        else "No rating was excluded.",
    ]


def _procedure(design: Design) -> list[str]:
    guards = [
        design.comprehension and "a comprehension check with two tries",
        design.practice and f"{count(len(design.practice), 'practice item')} with feedback",
        design.attention_every and f"an instructed attention check in every {design.attention_every} items",
        design.damaged_every and f"a text with scrambled words in every {design.damaged_every} items",
    ]
    used = [guard for guard in guards if isinstance(guard, str)]
    return [
        f"Texts were shown {_SHOWN[design.protocol]}, in random order and without their authors' names.",
        "No rater saw a source twice." if design.each_source_once else "",
        f"Raters also had {listing(used)}; these enter no result." if used else "",
    ]


def _models(report: Report) -> list[str]:
    sentences = []
    for run in Run.objects.filter(dataset=report.study.dataset, system__in=report.systems).order_by("pk"):
        if plan := public_plan(run):
            settings = ", ".join(f"{name}={value}" for name, value in sorted(plan.get("settings", {}).items()))
            revision = str(plan.get("revision")).removeprefix("sha256:")[:8]
            sentences.append(
                f"{system_label(run.system)} is {plan.get('model')} (revision {revision}, "
                f"{plan.get('engine')}, {plan.get('precision')}, {len(plan.get('shots', ()))}-shot, seed "
                f"{plan.get('seed')}; {settings})."
            )
    return sentences


def _analysis(report: Report) -> list[str]:
    scopes = {mean.scope for result in report.criteria.values() for mean in result.means.values() if mean.scope}
    clusters = "by source and by rater (Cameron, Gelbach and Miller 2011)"
    if THESE_RATERS in scopes:
        few = "by source only, so they speak of these raters and not of raters in general"
        clusters = few if len(scopes) == 1 else f"{clusters}; those of systems with few raters are clustered {few}"
    pairings = sorted(
        {each.pairing for result in report.criteria.values() for each in result.comparisons if each.p is not None}
    )
    levels: dict[str, list[str]] = {}
    for result in report.agreements.values():
        if result.is_ranked and result.alpha.value is not None:
            levels.setdefault(result.raw.scale.level, []).append(f"{result.alpha.value:z.2f} for {result.in_prose}")
    return [
        "Ratings on scales were standardised within each rater and criterion."
        if any(each.standardised for each in report.criteria.values())
        else "",
        "A system's score is the share of its pairs in which it was chosen; we also fit Bradley-Terry strengths."
        if report.strengths
        else "A system's score is the mean over its texts of each text's mean rating.",
        f"The 95% intervals use a t quantile and standard errors clustered {clusters}.",
        f"All pairs of systems were compared by two-sided t tests on such errors ({listing(pairings)} by source), "
        "with Holm's correction within each criterion at the 5% level."
        if pairings
        else "",
        f"A system counts as indistinguishable from Gold if two one-sided tests put its rate of being judged human "
        f"within {report.options.margin:g} points of Gold's."
        if report.turing
        else "",
        *(f"Krippendorff's α ({level}) was {listing(values)}." for level, values in levels.items()),
    ]


def _metrics(report: Report) -> list[str]:
    labels: dict[str, list[str]] = {}
    for result in report.metrics.values():
        if result.key in report.options.columns or not (report.options.columns or result.is_descriptive):
            labels.setdefault(result.signature, []).append(result.label)
    signed = "; ".join(f"{listing(names)} [{signature}]" for signature, names in labels.items())
    return [
        f"Automatic metrics are over the rated texts, with jackknife intervals over sources: {signed}."
        if signed
        else "",
        f"The analysis was made with ElitePLM {__version__}.",
    ]
