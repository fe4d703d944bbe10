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
    last = study.looks[-1] if study.looks else {}
    went_on = any(each["after_ratings"] >= last.get("after_ratings", 0) for each in study.extensions)
    return bool(last.get("stopped")) and not went_on


def allowance_of(study: Study, ratings: int) -> Allowance:
    """`ratings` is how many are counted."""
    if study.design.get("looks"):
        wanted = completion_of(study).wanted
        risk = study.looks[-1]["risk"] if has_stopped(study) else look_risk(study, min(1, ratings / max(1, wanted)))
        return Allowance(risk, risk)
    planned = Allowance.for_rounds(len(study.rounds) + 1, len(contenders(study.systems)))
    return Allowance(planned.tests / (1 + unplanned_looks(study)), planned.means / (1 + unplanned_looks(study)))


def describe_course(study: Study) -> list[str]:
    """What is planned, and what has happened."""
    looks = study.design.get("looks")
    if not (study.finds_best or looks):
        return []
    label = {each.key: each.label.lower() for each in study.plan.rubric}[study.design["criterion"]]
    if looks:
        found = [
            f"The plan has {count(looks, 'early look')}, evenly spaced, at which the study stops if one system is "
            f"ahead of all its rivals on {label}."
        ]
        return found + [
            f"Look {number}, after {count(each['after_ratings'], 'rating')}, "
            f"{'settled the question' if each['stopped'] else 'did not settle it'}."
            for number, each in enumerate(study.looks, 1)
        ]
    found = [
        f"The study looks for the best system on {label}, with a budget of {count(study.design['budget'], 'rating')}: "
        "after each round the lowest systems leave, and the rest share what is left."
    ]
    return found + [
        f"{listing(sorted(each['left']))} left after round {number}, at {count(each['after_ratings'], 'rating')}."
        for number, each in enumerate(study.rounds, 1)
    ]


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
    causes = ["the planned looks (Lan and DeMets 1983, O'Brien-Fleming type)"] * bool(study.design.get("looks"))
    causes += ["going on after results had been seen"] * bool(unplanned_looks(study))
    lean = " A difference that stops a study early tends to be overstated." * has_stopped(study)
    widened = f"the ratings' intervals are widened to {allowance.width}"
    return [f"To allow for {listing(causes)}, {scaled}, and {widened}.{lean}"]
