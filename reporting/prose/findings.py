"""What the data supports, in plain words."""

from annotation.studies.results.allowance import has_stopped
from eliteplm.names import GOLD, system_label
from eliteplm.stats.turing import NOT_ENOUGH, TOLD_APART
from eliteplm.stats.uncertainty import THESE_RATERS
from eliteplm.tasks import TURING
from eliteplm.wording import count, listing
from reporting.analysis.criteria import CriterionResult
from reporting.analysis.report import Report

# Krippendorff's (2004) thresholds for relying on data, and for drawing tentative conclusions.
_RELIABLE, _TENTATIVE = 0.8, 0.667


def findings(report: Report) -> list[str]:
    if not report.entries:
        return ["There are no ratings yet."]
    if report.interim:
        return [
            "No verdict is given while ratings are still coming in. Stopping when a result looks good makes a false "
            "winner several times likelier than its p says."
        ]
    deciding = report.results.deciding.key if report.finalists else None
    found = [_pick(report)] if report.finalists else []
    if has_stopped(report.study):
        found.append(f"The study stopped at planned look {len(report.study.looks)}, which settled its question.")
    found += [
        text
        for key, result in report.criteria.items()
        if key not in (TURING, deciding) and result.is_ranked and (text := _leader(result))
    ]
    found += _turing(report) + _agreement(report)
    if any(mean.scope == THESE_RATERS for result in report.criteria.values() for mean in result.means.values()):
        found.append("There are few raters, so all of this holds for these raters, and might not for others.")
    return found


def _names(systems: list[str]) -> str:
    labels = [system_label(system) for system in systems]
    return listing(labels if len(labels) <= 5 else [*labels[:4], f"{len(labels) - 4} more"])


def _against_gold(result: CriterionResult, model: str) -> str:
    [winner] = (each.winner for each in result.comparisons if {each.a, each.b} == {model, GOLD})
    return {model: "is ahead of Gold", GOLD: "is behind Gold", None: "cannot be told apart from Gold"}[winner]


def _pick(report: Report) -> str:
    result, top = report.criteria[report.results.deciding.key], report.finalists[0]
    beaten = {each.a if each.b == top else each.b for each in result.comparisons if each.winner == top}
    order = dict.fromkeys([*report.finalists, *result.ranks, *report.systems])
    level = [system for system in order if system not in (top, GOLD, *beaten)]
    higher = [
        other
        for each in result.comparisons
        for own, other, sign in ((each.a, each.b, 1), (each.b, each.a, -1))
        if own == top and other not in report.study.still_in and sign * (each.difference.value or 0) < 0
    ]
    is_beaten = any(each.winner in higher and top in (each.a, each.b) for each in result.comparisons)
    if higher and (is_beaten or report.with_excluded):
        proof = (
            f"Do not rely on that: on the ratings that now count, it is below {_names(higher)}, which left. The "
            "rounds may have been decided by ratings that were since excluded."
        )
    elif level:
        proof = f"That is the best bet and no proof: the tests do not put it ahead of {_names(level)}."
    else:
        proof = "The tests put it ahead of every other model."
    proof += f" It {_against_gold(result, top)}." if GOLD in result.ranks else ""
    return f"{result.question.label}: {top} is the pick, as the highest of the models that stayed in. {proof}"


def _leader(result: CriterionResult) -> str:
    models = [system for system in result.ranks if system != GOLD]
    if not models or len(result.ranks) < 2:
        return ""
    top = models[0]
    if untested := [
        each
        for each in result.comparisons
        if each.p is None and top in (each.a, each.b) and {each.a, each.b} <= result.ranks.keys()
    ]:
        pair = _names([untested[0].a, untested[0].b])
        return (
            f"{result.question.label}: no verdict, because {pair} cannot be tested ({untested[0].difference.reason})."
        )
    winners = {
        each.b if each.a == top else each.a: each.winner for each in result.comparisons if top in (each.a, each.b)
    }
    level = [system for system in models[1:] if winners[system] != top]
    parts = []
    if level:
        parts.append(f"{top} is the highest of the models, but cannot be told apart from {_names(level)}.")
    elif len(models) > 1:
        parts.append(f"{top} is ahead of {models[1] if len(models) == 2 else 'every other model'}.")
    if GOLD in result.ranks:
        parts.append(f"{'It' if parts else top} {_against_gold(result, top)}.")
    return f"{result.question.label}: {' '.join(parts)}"


def _turing(report: Report) -> list[str]:
    if TURING in report.criteria and not report.turing:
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
    if low := [key for key, value in alphas.items() if value < _TENTATIVE]:
        where = (
            "any criterion" if len(low) == len(alphas) > 1 else listing([report.criteria[key].in_prose for key in low])
        )
        return [
            f"Raters do not agree well on {where} (α below {_TENTATIVE}). The intervals allow for that, "
            "but do not rely on the ratings of any single text."
        ]
    if alphas and min(alphas.values()) >= _RELIABLE:
        return [f"Raters agree well on {count(len(alphas), 'criterion', 'criteria')} (α of {_RELIABLE} or more)."]
    return []
