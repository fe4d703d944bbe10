"""A study's raw ratings."""

from collections.abc import Sequence
from dataclasses import replace

from annotation.studies.models import Study
from annotation.studies.results.unblinding import unblind
from eliteplm.protocols.judgments import Entry, Judgment, as_cell
from eliteplm.questions import Question, kind_of
from eliteplm.questions.registry import measures_of
from eliteplm.readers import directions
from eliteplm.spreadsheet import Value, write_csv
from workbench.log import record_export


def _by_rule(questions: Sequence[Question], entry: Entry) -> list[Judgment]:
    worst = Judgment("", "", entry.absence or "by_rule", None, None)
    for question in questions:
        reply = kind_of(question).reply_by_rule(question)
        if reply:
            worst.answers[question.key] = reply.value
            worst.details[question.key] = reply.detail
    if entry.absence and not entry.rulings:
        return [worst]
    judgments = []
    for opponent, ruling in entry.rulings.items():
        shares = {each.key: each.share_by_rule(ruling) for each in measures_of(questions)}
        answers = {key: share for key, share in shares.items() if share is not None}
        judgments.append(replace(worst, answers=answers, opponent=opponent))
    return judgments


def _protocol_columns(study: Study) -> list[str]:
    """Each is also a field of a judgment."""
    columns = []
    if study.protocol.is_paired:
        columns.append("opponent")
    if study.protocol.screen.has_positions:
        columns.append("position")
    return columns


def export_ratings(study: Study, *, uncounted: bool = False) -> str:
    """CSV with a row for each item and rater. `uncounted` adds the ratings that enter no mean.

    A score by rule, such as an empty output's, has a row with no rater.
    """
    results = unblind(study)
    extra = _protocol_columns(study)
    keys = [question.key for question in results.questions]

    def as_row(entry: Entry, judgment: Judgment) -> list[Value]:
        return [
            entry.source,
            entry.system,
            judgment.name,
            *(as_cell(question, judgment) for question in results.questions),
            judgment.status,
            judgment.submitted_at.isoformat(timespec="seconds") if judgment.submitted_at else None,
            None if judgment.seconds is None else round(judgment.seconds, 1),
            *(getattr(judgment, name) for name in extra),
            entry.same_text_as,
            "yes" if study.simulated else "no",
        ]

    rows: list[list[Value]] = [
        ["item", "system", "rater", *keys, "status", "submitted_at", "seconds", *extra, "same_text_as", "simulated"]
    ]
    reported = set(map(id, results.in_report))
    for entry in results.entries:
        judgments = list(entry.judgments if uncounted else entry.counted)
        if entry.is_ruled and id(entry) in reported:
            judgments += _by_rule(results.questions, entry)
        rows += [as_row(entry, judgment) for judgment in judgments]
    sides = directions.as_cell(results.questions)
    if sides:
        rows = [[*rows[0], directions.HEADER], *([*row, sides] for row in rows[1:])]
    record_export(f"the ratings of the study “{study}”")
    return write_csv(rows)
