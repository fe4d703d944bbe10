"""How a study's course has depended on its ratings: in words, and as the allowance that its analysis makes."""

from annotation.studies.models import Study
from annotation.studies.status import completion_of
from eliteplm.stats.comparisons import LEVEL
from eliteplm.stats.sequential import Allowance, contenders, risk_at
from eliteplm.wording import count, listing


def unplanned_looks(study: Study) -> int:
    """Whoever extends or reopens a study has seen its results, and could have stopped there."""
    return len({each["after_ratings"] for each in study.extensions} - {0})


def look_risk(study: Study, share: float) -> float:
    """The level for an analysis of this share of the ratings, after the looks that were taken."""
    earlier = [each["share"] for each in study.looks]
    # After an extension, or an exclusion, the study can be less far on than at its last look.
    if earlier and share <= earlier[-1]:
        return float(study.looks[-1]["risk"])
    return risk_at((*earlier, max(share, 1e-3))) / (1 + unplanned_looks(study))


def has_stopped(study: Study) -> bool:
    """Whether it ended at a planned look."""
    if not study.looks:
        return False
    last = study.looks[-1]
    went_on = any(each["after_ratings"] >= last["after_ratings"] for each in study.extensions)
    return bool(last["stopped"]) and not went_on


def allowance_of(study: Study, ratings: int) -> Allowance:
    """`ratings` is how many are counted."""
    if study.design.get("looks"):
        share = min(1, ratings / max(1, completion_of(study).wanted))
        risk = study.looks[-1]["risk"] if has_stopped(study) else look_risk(study, share)
        return Allowance(risk, risk)
    planned = Allowance.for_rounds(len(study.rounds) + 1, len(contenders(study.systems)))
    analyses = 1 + unplanned_looks(study)
    return Allowance(planned.tests / analyses, planned.means / analyses)


def describe_course(study: Study) -> list[str]:
    """What is planned, and what has happened."""
    if study.design.get("looks"):
        return _describe_looks(study)
    if study.finds_best:
        return _describe_rounds(study)
    return []


def _deciding_label(study: Study) -> str:
    labels = {each.key: each.label for each in study.plan.rubric}
    return labels[study.design["criterion"]].lower()


def _describe_looks(study: Study) -> list[str]:
    found = [
        f"The plan has {count(study.design['looks'], 'early look')}, evenly spaced, at which the study stops if one "
        f"system is ahead of all its rivals on {_deciding_label(study)}."
    ]
    for number, look in enumerate(study.looks, 1):
        outcome = "settled the question" if look["stopped"] else "did not settle it"
        found.append(f"Look {number}, after {count(look['after_ratings'], 'rating')}, {outcome}.")
    return found


def _describe_rounds(study: Study) -> list[str]:
    budget = count(study.design["budget"], "rating")
    found = [
        f"The study looks for the best system on {_deciding_label(study)}, with a budget of {budget}: "
        "after each round the lowest systems leave, and the rest share what is left."
    ]
    for number, ended in enumerate(study.rounds, 1):
        left = listing(sorted(ended["left"]))
        found.append(f"{left} left after round {number}, at {count(ended['after_ratings'], 'rating')}.")
    return found


def describe_allowance(study: Study, allowance: Allowance) -> list[str]:
    if allowance == Allowance():
        return []
    scaled = f"corrected p-values are multiplied by {LEVEL / allowance.tests:,.3g}"
    if study.rounds:
        return [
            "To allow for the selection, two systems are compared only on the sources that both were rated on, "
            f"{scaled}, and intervals are widened, a mean's to {allowance.width} (Bonferroni's method, over rounds for "
            "differences and over systems for means). The means themselves lean high for those that stayed, "
            "and low for those that left."
        ]
    causes = []
    if study.design.get("looks"):
        causes.append("the planned looks (Lan and DeMets 1983, O'Brien-Fleming type)")
    if unplanned_looks(study):
        causes.append("going on after results had been seen")
    note = f"To allow for {listing(causes)}, {scaled}, and the ratings' intervals are widened to {allowance.width}."
    if has_stopped(study):
        note += " A difference that stops a study early tends to be overstated."
    return [note]
