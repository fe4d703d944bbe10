"""Each task's official metrics, with intervals by the jackknife over independent cases or their clusters."""

import re
import string
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eliteplm.abilities.cases import Case, Prediction
from eliteplm.abilities.spec import TaskSpec
from eliteplm.stats.estimate import YES_OR_NO, Estimate, Floats, Integers, Scale
from eliteplm.stats.jackknife import jackknife
from eliteplm.stats.ratings import encode
from eliteplm.stats.uncertainty import Statistic

LABELS = {
    "p_at_1": "P@1",
    "p_at_5": "P@5",
    "accuracy": "Accuracy",
    "accuracy_norm": "Accuracy, by length",
    "f1": "F1",
    "exact_match": "Exact match",
    "matthews": "Matthews",
    "pearson": "Pearson",
    "spearman": "Spearman",
}
_CORRELATION = Scale(-100, 100, 100)
_MOST_PARTS = 50


def _words(text: str) -> list[str]:
    """As SQuAD's own script compares answers (Rajpurkar et al. 2016)."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(str.maketrans("", "", string.punctuation))).split()


def _overlap(given: list[str], wanted: list[str]) -> float:
    if not (given and wanted):
        return float(given == wanted)
    return 2 * (Counter(given) & Counter(wanted)).total() / (len(given) + len(wanted))


def credit(metric: str, case: Case, prediction: Prediction) -> float | None:
    """One case's score from 0 to 1, for a metric that is a mean. None where the metric leaves the case out."""
    if metric.startswith("p_at_"):
        return None if prediction.rank is None else float(prediction.rank <= int(metric.removeprefix("p_at_")))
    if metric in ("f1", "exact_match"):
        given, wanted = _words(prediction.answer), [words for each in case.answers if (words := _words(each))] or [[]]
        return max(_overlap(given, each) if metric == "f1" else float(given == each) for each in wanted)
    if not case.choices:
        return float(prediction.answer in case.answers) if prediction.rank is None and not prediction.dropped else None
    if not prediction.scores:
        return None
    lengths = [len(option) for option in case.options] if metric == "accuracy_norm" else 1
    return float(int(np.argmax(np.array(prediction.scores) / lengths)) in case.right)


def is_right(spec: TaskSpec, case: Case, prediction: Prediction) -> bool | None:
    """Whether it earns the whole of the headline score. None for a number, or a case that is left out."""
    found = (
        credit("accuracy" if spec.labels else spec.scored_by[0], case, prediction)
        if spec.kind != "regression"
        else None
    )
    return None if found is None else found == 1


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros_like(above), where=below > 1e-9)


def _mean_of_parts(sums: Floats) -> Floats:
    """The columns are each part's credit, and then each part's cases."""
    credits, cases = np.split(sums, 2, axis=1)
    return 100 * _ratio(_ratio(credits, cases).sum(axis=1), (cases > 0.5).sum(axis=1).astype(float))


def _f1(sums: Floats) -> Floats:
    """Of the second label where there are two, and else the mean over the labels that occur."""
    hits, true, said = np.split(sums, 3, axis=1)
    each = _ratio(2 * hits, true + said)
    return 100 * (each[:, 1] if hits.shape[1] == 2 else _ratio(each.sum(axis=1), (true + said > 0.5).sum(axis=1) * 1.0))


def _matthews(sums: Floats) -> Floats:
    """Gorodkin's (2004) form for any number of labels. It is 0 where either side never varies, as in GLUE."""
    hits, true, said = np.split(sums, 3, axis=1)
    n = true.sum(axis=1)
    spread = (n**2 - (true**2).sum(axis=1)) * (n**2 - (said**2).sum(axis=1))
    return 100 * _ratio(n * hits.sum(axis=1) - (true * said).sum(axis=1), np.sqrt(np.maximum(spread, 0)))


def _pearson(sums: Floats) -> Floats:
    n, x, y, xx, yy, xy = sums.T
    return 100 * _ratio(n * xy - x * y, np.sqrt(np.maximum((n * xx - x**2) * (n * yy - y**2), 0)))


@dataclass(frozen=True)
class _Sums:
    """A metric as a function of sums over cases. `kept` says which case each row is."""

    rows: Floats
    kept: list[int]
    score: Callable[[Floats], Floats]
    scale: Scale = YES_OR_NO


def _correlation(metric: str, cases: Sequence[Case], predictions: Mapping[int, Prediction]) -> _Sums | None:
    """Spearman's interval takes the ranks as given, which is within a tenth of the bootstrap's."""
    from scipy.stats import rankdata  # scipy.stats takes half a second

    values = np.array([[float(cases[place].answers[0]), float(each.answer)] for place, each in predictions.items()])
    values = rankdata(values, axis=0) if metric == "spearman" else values
    if (values.min(axis=0) == values.max(axis=0)).any():
        return None
    x, y = ((values - values.mean(axis=0)) / values.std(axis=0)).T
    return _Sums(
        np.column_stack([np.ones_like(x), x, y, x * x, y * y, x * y]), list(predictions), _pearson, _CORRELATION
    )


def _of_labels(spec: TaskSpec, metric: str, cases: Sequence[Case], predictions: Mapping[int, Prediction]) -> _Sums:
    if metric == "exact_match":  # MultiRC's: all the answers to a question are right
        questions: dict[object, list[int]] = {}
        for place in predictions:
            questions.setdefault((cases[place].text, cases[place].pair.partition("\n")[0]), []).append(place)
        rows = [[all(predictions[each].answer in cases[each].answers for each in own), 1] for own in questions.values()]
        return _Sums(np.array(rows, dtype=float), [own[0] for own in questions.values()], _mean_of_parts)
    names = np.array([label.name for label in spec.labels])
    true = np.array([cases[place].answers[0] == names for place in predictions], dtype=float)
    said = np.array([each.answer == names for each in predictions.values()], dtype=float)
    found = (_f1, YES_OR_NO) if metric == "f1" else (_matthews, _CORRELATION)
    return _Sums(np.hstack([true * said, true, said]), list(predictions), *found)


def _sums(spec: TaskSpec, metric: str, cases: Sequence[Case], predictions: Mapping[int, Prediction]) -> _Sums | None:
    if spec.kind == "regression":
        return _correlation(metric, cases, predictions)
    if spec.kind == "classification" and metric != "accuracy":
        return _of_labels(spec, metric, cases, predictions)
    found = {place: credit(metric, cases[place], each) for place, each in predictions.items()}
    if not (kept := [place for place, value in found.items() if value is not None]):
        return None
    part, names = encode(cases[place].part if spec.mean_of_parts else "" for place in kept)
    rows = np.zeros((len(kept), 2 * len(names)))
    rows[range(len(kept)), part], rows[range(len(kept)), len(names) + part] = [found[place] for place in kept], 1
    return _Sums(rows, kept, _mean_of_parts)


def _statistic(sums: _Sums, clusters: Integers) -> Statistic:
    places, own = np.unique(clusters[sums.kept], return_inverse=True)
    rows = np.zeros((len(places), sums.rows.shape[1]))
    np.add.at(rows, own, sums.rows)
    return replace(jackknife(rows, sums.score, sums.scale, places=places, size=clusters.max() + 1), n=len(sums.kept))


def statistics(spec: TaskSpec, cases: Sequence[Case], predictions: Mapping[int, Prediction]) -> dict[str, Statistic]:
    """The metrics that are defined. `predictions` go by the case's place, and two models' results can be paired."""
    clusters, _ = encode(case.cluster or place for place, case in enumerate(cases))
    found = {metric: _sums(spec, metric, cases, predictions) for metric in spec.scored_by if predictions}
    return {metric: _statistic(sums, clusters) for metric, sums in found.items() if sums}


def score(spec: TaskSpec, cases: Sequence[Case], predictions: Mapping[int, Prediction]) -> dict[str, Estimate]:
    found = statistics(spec, cases, predictions)
    reason = "the values never vary" if spec.kind == "regression" else "no case could be scored"
    return {each: found[each].estimate() if each in found else Estimate.undefined(reason) for each in spec.scored_by}


def score_parts(
    spec: TaskSpec, cases: Sequence[Case], predictions: Mapping[int, Prediction]
) -> dict[str, dict[str, Estimate]]:
    """Each relation, level or language on its own, where there are several."""
    parts: dict[str, dict[int, Prediction]] = {}
    for place, prediction in predictions.items():
        parts.setdefault(cases[place].part, {})[place] = prediction
    return {name: score(spec, cases, own) for name, own in parts.items()} if 1 < len(parts) <= _MOST_PARTS else {}


def majority(spec: TaskSpec, cases: Sequence[Case]) -> dict[str, Estimate]:
    """The scores of always giving the commonest label or word, or else the commonest place. Empty for other tasks."""
    if spec.kind == "classification":
        [(label, _)] = Counter(case.answers[0] for case in cases).most_common(1)
        return score(spec, cases, dict.fromkeys(range(len(cases)), Prediction(label)))
    if any(case.answers or not case.right for case in cases) or spec.layout == "neg":
        return {}
    words = Counter(case.expected[0] for case in cases)
    if len(words) <= max(len(case.choices) for case in cases):  # the same few words, in shuffled places
        [(word, _)] = words.most_common(1)
        guesses = [[float(choice == word) for choice in case.choices] for case in cases]
    else:
        [(usual, _)] = Counter(case.right[0] for case in cases).most_common(1)
        guesses = [[float(place == usual) for place in range(len(case.choices))] for case in cases]
    return score(spec, cases, {place: Prediction(scores=own) for place, own in enumerate(guesses)})
