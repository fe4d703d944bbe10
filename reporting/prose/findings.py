"""What the data supports, in plain words."""

from annotation.studies.results.allowance import has_stopped
from eliteplm.names import GOLD, system_label
from eliteplm.stats import Comparison
from eliteplm.stats.turing import NOT_ENOUGH, TOLD_APART
from eliteplm.stats.uncertainty import THESE_RATERS
from eliteplm.wording import count, listing
from reporting.analysis.criteria import CriterionResult
from reporting.analysis.report import Report

# Krippendorff's (2004) thresholds for relying on data, and for drawing tentative conclusions.
_RELIABLE = 0.8
_TENTATIVE = 0.667


def findings(report: Report) -> list[str]:
    if not report.entries:
        return ["There are no ratings yet."]
    if report.interim:
        return [
            "No verdict is given while ratings are still coming in. Stopping when a result looks good makes a false "
            "winner several times likelier than its p says."
        ]
    found = []
    deciding = None
    if report.finalists:
        deciding = report.results.deciding.key
        found.append(_pick(report))
    if has_stopped(report.study):
        found.append(f"The study stopped at planned look {len(report.study.looks)}, which settled its question.")
    for result in report.criteria.values():
        if result.is_ranked and not result.asks_for_author and result.key != deciding:
            found += _leader(result)
    found += _turing(report) + _agreement(report)
    if THESE_RATERS in report.scopes:
        found.append("There are few raters, so all of this holds for these raters, and might not for others.")
    return found


def _names(systems: list[str]) -> str:
    labels = [system_label(system) for system in systems]
    return listing(labels if len(labels) <= 5 else [*labels[:4], f"{len(labels) - 4} more"])


def _against_gold(result: CriterionResult, model: str) -> str:
    winner = _against(result, model)[GOLD].winner
    return {model: "is ahead of Gold", GOLD: "is behind Gold", None: "cannot be told apart from Gold"}[winner]


def _against(result: CriterionResult, system: str) -> dict[str, Comparison]:
    """Its comparisons, by the other system."""
    own = [each for each in result.comparisons if system in (each.a, each.b)]
    return {each.b if each.a == system else each.a: each for each in own}


def _lead_of(system: str, comparison: Comparison) -> float:
    difference = comparison.difference.value or 0
    return difference if comparison.a == system else -difference


def _pick(report: Report) -> str:
    result = report.criteria[report.results.deciding.key]
    top = report.finalists[0]
    against = _against(result, top)
    others = [system for system in dict.fromkeys([*report.finalists, *result.ranks, *report.systems]) if system != top]
    level = [system for system in others if system != GOLD and against[system].winner != top]
    higher = [
        other for other, each in against.items() if other not in report.study.still_in and _lead_of(top, each) < 0
    ]
    is_beaten = any(against[other].winner == other for other in higher)
    if higher and (is_beaten or report.with_excluded):
        proof = (
            f"Do not rely on that: on the ratings that now count, it is below {_names(higher)}, which left. The "
            "rounds may have been decided by ratings that were since excluded."
        )
    elif level:
        proof = f"That is the best bet and no proof: the tests do not put it ahead of {_names(level)}."
    else:
        proof = "The tests put it ahead of every other model."
    if GOLD in result.ranks:
        proof += f" It {_against_gold(result, top)}."
    return f"{result.measure.label}: {top} is the pick, as the highest of the models that stayed in. {proof}"


def _leader(result: CriterionResult) -> list[str]:
    """One finding, or none where fewer than two systems are rated."""
    models = [system for system in result.ranks if system != GOLD]
    if not models or len(result.ranks) < 2:
        return []
    label = result.measure.label
    top = models[0]
    against = _against(result, top)
    for other, each in against.items():
        if each.p is None and other in result.ranks:
            pair = _names([each.a, each.b])
            return [f"{label}: no verdict, because {pair} cannot be tested ({each.difference.reason})."]
    level = [system for system in models[1:] if against[system].winner != top]
    parts = []
    if level:
        parts.append(f"{top} is the highest of the models, but cannot be told apart from {_names(level)}.")
    elif len(models) > 1:
        parts.append(f"{top} is ahead of {models[1] if len(models) == 2 else 'every other model'}.")
    if GOLD in result.ranks:
        parts.append(f"{'It' if parts else top} {_against_gold(result, top)}.")
    return [f"{label}: {' '.join(parts)}"]


def _turing(report: Report) -> list[str]:
    if report.judged_human and not report.turing:
        return ["Turing test: there is no verdict, because it takes ratings of both Gold and a model."]
    groups: dict[str, list[str]] = {}
    for system, result in report.turing.items():
        if result.verdict == TOLD_APART:
            often = "more" if (result.difference.value or 0) > 0 else "less"
            sentence = f"judges told {{}} apart from Gold, calling those texts human {often} often."
        elif result.verdict == NOT_ENOUGH:
            sentence = "for {}, there is not enough data to show either a difference from Gold or a likeness."
        else:
            sentence = f"judges could not tell {{}} from Gold, to within {result.margin:g} points."
        groups.setdefault(sentence, []).append(system)
    return [f"Turing test: {sentence.format(_names(systems))}" for sentence, systems in groups.items()]


def _agreement(report: Report) -> list[str]:
    alphas = {key: result.alpha.value for key, result in report.criteria.items() if result.alpha.value is not None}
    low = [report.criteria[key].measure.in_prose for key, value in alphas.items() if value < _TENTATIVE]
    if low:
        where = "any criterion" if len(low) == len(alphas) > 1 else listing(low)
        return [
            f"Raters do not agree well on {where} (α below {_TENTATIVE}). The intervals allow for that, "
            "but do not rely on the ratings of any single text."
        ]
    if alphas and min(alphas.values()) >= _RELIABLE:
        return [f"Raters agree well on {count(len(alphas), 'criterion', 'criteria')} (α of {_RELIABLE} or more)."]
    return []
