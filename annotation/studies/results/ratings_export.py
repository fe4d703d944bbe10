"""A study's raw ratings."""

from annotation.studies.models import Study
from annotation.studies.results.unblinding import Entry, Judgment, Results, unblind
from eliteplm.spreadsheet import Value, write_csv
from eliteplm.tasks import TURING, Question
from workbench.log import record_export


def as_cell(question: Question, judgment: Judgment) -> Value:
    if (value := judgment.answers.get(question.key)) is None:
        return judgment.comments.get(question.key)
    if question.kind == TURING:
        return {1.0: "human", 0.0: "machine"}.get(value, "tie")
    if question.options:
        return question.options[int(value)]
    return int(value) if value.is_integer() else value


def _by_rule(results: Results, entry: Entry) -> list[Judgment]:
    questions = [each for each in results.questions if each.kind not in ("choice", "comment")]
    status = entry.absence or "by_rule"
    if not entry.rulings:
        return (
            [Judgment("", "", status, None, None, {each.key: float(each.low) for each in questions})]
            if entry.absence
            else []
        )
    return [
        Judgment("", "", status, None, None, {each.key: share for each in questions}, opponent=opponent)
        for opponent, share in entry.rulings.items()
    ]


def export_ratings(study: Study, *, uncounted: bool = False) -> str:
    """CSV with a row for each item and rater. `uncounted` adds the ratings that enter no mean.

    A score by rule, such as an empty output's, has a row with no rater.
    """
    results = unblind(study)
    extra = ["opponent"] * study.campaign.is_paired + ["position"] * (study.campaign.protocol != "single")
    keys = [question.key for question in results.questions]
    rows: list[list[Value]] = [
        ["item", "system", "rater", *keys, "status", "submitted_at", "seconds", *extra, "same_text_as", "simulated"]
    ]
    reported = set(map(id, results.in_report))
    for entry in results.entries:
        judgments = entry.judgments if uncounted else entry.counted
        rows += (
            [
                entry.source,
                entry.system,
                judgment.name,
                *(as_cell(question, judgment) for question in results.questions),
                judgment.status,
                judgment.submitted_at.isoformat(timespec="seconds") if judgment.submitted_at else None,
                judgment.seconds and round(judgment.seconds, 1),
                *(getattr(judgment, name) for name in extra),
                entry.same_text_as,
                "yes" if study.simulated else "no",
            ]
            for judgment in (*judgments, *(_by_rule(results, entry) if id(entry) in reported else ()))
        )
    record_export(f"the ratings of the study “{study}”")
    return write_csv(rows)
