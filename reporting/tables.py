"""A report as tables."""

from eliteplm.metrics import metric_label
from eliteplm.names import GOLD
from eliteplm.tables import Cell, Column, Row, Table, mark_best
from eliteplm.tasks import TURING
from eliteplm.wording import count
from reporting.notes import notes, warnings
from reporting.report import Report

SYSTEM = Column("system", "System")


def criterion_columns(report: Report) -> list[Column]:
    questions = sorted(report.results.questions, key=lambda question: question.key != TURING)
    return [Column(each.key, "Turing %" if each.key == TURING else each.label) for each in questions]


def metric_columns(report: Report) -> list[Column]:
    return [Column(metric, metric_label(metric)) for metric in report.metrics]


def main_table(report: Report) -> Table:
    scored = [*criterion_columns(report), *metric_columns(report)]
    tallies = [Column("items", "Items"), Column("ratings", "Ratings")]
    if absences := any(counts.empty or counts.failed for counts in report.counts.values()):
        tallies.append(Column("empty_or_failed", "Empty"))
    rows = []
    for system in report.systems:
        counts = report.counts[system]
        cells: dict[str, Cell] = {
            "items": counts.items,
            "ratings": counts.ratings,
            "empty_or_failed": counts.empty + counts.failed,
            **{key: result.means[system] for key, result in report.criteria.items()},
            **{metric: result.sample[system] for metric, result in report.metrics.items()},
        }
        rows.append(Row(system, cells, starts_group=system == GOLD and len(report.systems) > 1))
    alphas = {key: result.alpha for key, result in report.criteria.items()}
    agreement = Row("krippendorff_alpha", alphas, "Krippendorff's α", starts_group=True)

    study = report.study
    raters = {rater for result in report.criteria.values() for rater in result.ratings.raters}
    caption = [
        f"{study.name}: mean ratings by {count(len(raters), 'simulated rater' if study.simulated else 'rater')}"
        f"{f' on {study.dataset}' if study.dataset else ''}, with 95% intervals.",
        "Turing % is the share judged human." if TURING in report.criteria else "",
        "Metrics are over the rated sample." if report.metrics else "",
        "Empty or failed outputs get the lowest score." if absences else "",
        "The highest model is in bold and the second underlined, which is no test of significance.",
    ]
    return Table(
        caption=" ".join(filter(None, caption)),
        heading=SYSTEM,
        columns=[*tallies, *scored],
        rows=[*mark_best(rows, [column.key for column in scored]), agreement],
        warnings=warnings(report),
        notes=notes(report),
        signatures={metric_label(metric): result.signature for metric, result in report.metrics.items()},
    )


def whole_table(report: Report) -> Table:
    """The metrics over all of each system's outputs, rated or not."""
    rows = []
    for system in report.systems:
        if own := {metric: result.whole[system] for metric, result in report.metrics.items() if system in result.whole}:
            rows.append(Row(system, {"outputs": max(each.n for each in own.values()), **own}))
    return Table(
        caption="Metrics over all of each system's outputs, rated or not, with 95% intervals.",
        heading=SYSTEM,
        columns=[*metric_columns(report), Column("outputs", "Outputs")],
        rows=mark_best(rows, list(report.metrics)),
    )
