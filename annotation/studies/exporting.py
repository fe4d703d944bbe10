"""A study's raw ratings."""

from annotation.studies.models import Study
from annotation.studies.unblinding import Judgment, unblind
from eliteplm.spreadsheet import Value, write_csv
from eliteplm.tasks import TURING


def as_cell(key: str, value: float | None) -> Value:
    if value is None:
        return None
    if key == TURING:
        return "human" if value else "machine"
    return int(value) if value.is_integer() else value


def export_ratings(study: Study, *, uncounted: bool = False) -> str:
    """CSV with a row for each item and rater. `uncounted` adds the ratings that enter no mean.

    An empty or failed output has one row with no rater, and the scores that it gets by rule.
    """
    results = unblind(study)
    keys = [question.key for question in results.questions]
    rows: list[list[Value]] = [
        ["item", "system", "rater", *keys, "status", "submitted_at", "seconds", "same_text_as", "simulated"]
    ]
    scored = {(entry.source, entry.system) for entry in results.in_report if entry.absence}
    lowest: dict[str, float] = {question.key: float(question.low) for question in results.questions}
    for entry in results.entries:
        judgments = entry.judgments if uncounted else entry.counted
        if (entry.source, entry.system) in scored:
            judgments = [Judgment("", "", entry.absence, None, None, lowest)]
        rows += (
            [
                entry.source,
                entry.system,
                judgment.name,
                *(as_cell(key, judgment.answers.get(key)) for key in keys),
                judgment.status,
                judgment.submitted_at.isoformat(timespec="seconds") if judgment.submitted_at else None,
                judgment.seconds and round(judgment.seconds, 1),
                entry.same_text_as,
                "yes" if study.simulated else "no",
            ]
            for judgment in judgments
        )
    return write_csv(rows)
