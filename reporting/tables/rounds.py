"""The course of a search for the best."""

from eliteplm.names import GOLD
from eliteplm.tables import Cell, Column, Row, Table
from reporting.analysis.report import Report
from reporting.tables.results import SYSTEM


def round_table(report: Report) -> Table:
    study = report.study
    if not study.finds_best:
        return Table("", SYSTEM, [], [])
    result = report.criteria[report.results.deciding.key]
    fresh = report.on_new_sources
    fates = dict.fromkeys([*report.finalists, *study.still_in], "still in" if report.interim else "stayed to the end")
    if report.pick:
        fates[report.pick] = "the pick"
    if GOLD in fates:
        fates[GOLD] = "the yardstick"
    for number, each in reversed(list(enumerate(study.rounds, 1))):
        left = [system for system in dict.fromkeys([*result.ranks, *report.systems]) if system in each["left"]]
        fates |= dict.fromkeys(left, f"left after round {number}, at {each['after_ratings']:,} ratings")
    rows = []
    for system, fate in fates.items():
        cells: dict[str, Cell] = {"course": fate, "ratings": report.counts[system].ratings}
        rows.append(Row(system, cells | {result.key: result.means[system], "new_sources_only": fresh.get(system)}))
    return Table(
        caption="“New sources only” leaves out every source that decided who stayed, so the earlier rounds cannot have "
        "flattered it. Leaving does not show that a system is worse: the comparisons say what is shown.",
        heading=SYSTEM,
        columns=[
            Column("course", "Course"),
            Column("ratings", "Ratings"),
            Column(result.key, result.label, result.digits),
            Column("new_sources_only", "New sources only", result.digits),
        ],
        rows=rows,
    )
