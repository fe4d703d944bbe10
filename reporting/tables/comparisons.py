"""Tables that set systems against one another."""

from annotation.studies.results.allowance import describe_allowance
from eliteplm.names import GOLD
from eliteplm.stats.turing import SHOWS_NOTHING, TuringResult
from eliteplm.tables import Cell, Column, Row, Table
from eliteplm.tables.pairs import pair_table
from reporting.analysis.criteria import CriterionResult
from reporting.analysis.metrics import MetricResult
from reporting.analysis.report import Report
from reporting.prose.caveats import caveats, disagreements
from reporting.prose.notes import interval_notes
from reporting.tables.results import SYSTEM, chosen_columns

_LOPSIDED = " Where most texts are by machines, that figure rewards always answering “machine”."
NO_VERDICT_YET = "no verdict while interim"


def comparison_table(report: Report) -> Table:
    measures: dict[str, CriterionResult | MetricResult] = {**report.criteria, **report.metrics}
    wanted = {each.key for each in chosen_columns(report)} if report.options.columns else set(measures)
    groups = [(key, each.label, each.verdict.comparisons) for key, each in measures.items() if key in wanted]
    notes = []
    if report.strengths:
        notes.append(
            "Choices between two texts are compared in one Bradley-Terry model, and so through shared opponents too. "
            "A difference is between the win rates that it expects if every system meets every other."
        )
    notes += disagreements(report)
    notes += interval_notes(report)
    notes += describe_allowance(report.study, report.allowance)
    return pair_table(groups, verdicts=not report.interim, notes=notes).with_caveats(caveats(report, wanted))


def rank_table(report: Report) -> Table:
    def span(ranks: tuple[int, int] | None) -> str | None:
        if ranks is None:
            return None
        best, worst = ranks
        return str(best) if best == worst else f"{best}–{worst}"

    ranked = {key: each for key, each in report.criteria.items() if each.is_ranked}
    first = next((each for each in reversed(ranked.values()) if each.ranks), None)
    order = dict.fromkeys([*(first.ranks if first else ()), *report.systems])
    return Table(
        caption="The ranks that the corrected tests leave open to each system. Systems that cannot be "
        "told apart, or not compared, have ranges that overlap.",
        heading=SYSTEM,
        columns=[Column(key, result.label) for key, result in ranked.items()],
        rows=[
            Row(system, {key: span(each.ranks.get(system)) for key, each in ranked.items()})
            for system in order
            if ranked
        ],
        notes=["While ratings are coming in, no rank is ruled out."] if report.interim else [],
        caveats=caveats(report, ranked),
    )


def _in_words(result: TuringResult) -> str:
    return f"{result.verdict}: {result.flaw}" if result.verdict == SHOWS_NOTHING else result.verdict


def turing_table(report: Report) -> Table:
    rows = []
    for system, result in report.turing.items():
        cells: dict[str, Cell] = {
            "judged_human": result.judged_human,
            "difference": result.difference,
            "accuracy": result.accuracy,
            "p_adjusted": result.p_adjusted,
            "p_equivalence": result.p_equivalence,
            "verdict": NO_VERDICT_YET if report.interim else _in_words(result),
        }
        rows.append(Row(system, cells))
    notes = []
    judges = report.judges
    if rows and report.judged_human and judges and judges.value is not None:
        rows.append(Row(GOLD, {"judged_human": report.gold_judged_human}, starts_group=True))
        note = f"Over all judgments, {judges.value:.1f}% were right [{judges.low:.1f}, {judges.high:.1f}]."
        if not report.study.protocol.is_paired:
            note += _LOPSIDED
        notes.append(note)
    return Table(
        caption="Of the texts that judges saw. Their accuracy weighs a system's texts and Gold's equally, so 50 is "
        "chance. A system is indistinguishable only if a test shows its rate to be within "
        f"{report.options.margin:g} points of Gold's.",
        heading=SYSTEM,
        columns=[
            Column("judged_human", "Judged human %"),
            Column("difference", "Minus Gold's"),
            Column("accuracy", "Judges' accuracy %"),
            Column("p_adjusted", "p, differs", 3, is_p=True),
            Column("p_equivalence", "p, within margin", 3, is_p=True),
            Column("verdict", "Verdict"),
        ],
        rows=rows,
        notes=notes,
        caveats=caveats(report, [report.judged_human.key]) if report.judged_human else [],
    )
