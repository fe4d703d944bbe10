"""The table that joins each text with its ratings and metrics."""

from eliteplm.protocols.judgments import Judgment, as_cell
from eliteplm.questions import Measure
from eliteplm.questions.kind import as_number
from eliteplm.tables import Cell, Column, Row, Table
from reporting.analysis.report import Report
from reporting.tables.results import all_columns


def _given(measure: Measure, judgment: Judgment) -> str:
    if measure.key not in judgment.answers:
        return "NA"
    if measure.part:
        return str(as_number(judgment.answers[measure.key]))
    return str(as_cell(measure.question, judgment))


def item_table(report: Report) -> Table:
    fields = ("example_key", "system", "output__text", "output__example__source")
    texts = {(key, system): (text, source) for key, system, text, source in report.study.origins.values_list(*fields)}
    rows = []
    for entry in report.entries:
        text, source = texts[entry.source, entry.system]
        cells: dict[str, Cell] = {
            "system": entry.system,
            "source": source,
            "text": text,
            "status": entry.absence or "rated",
            "ratings": len(entry.counted),
            "raters": " ".join(judgment.rater for judgment in entry.counted),
        }
        for key, result in report.criteria.items():
            cells[key] = result.item_means[entry.system].get(entry.source)
            cells[f"{key}_ratings"] = " ".join(_given(result.measure, judgment) for judgment in entry.counted)
        cells |= {key: result.each.get(entry.system, {}).get(entry.source) for key, result in report.metrics.items()}
        rows.append(Row(entry.source, cells, entry.source))
    return Table(
        caption="Each text with its mean ratings, its metrics, and the single ratings in the order of its raters. "
        "An empty or failed output has no ratings here; the means of its system give it the worst score.",
        heading=Column("item", "Item"),
        columns=[
            *(Column(key, key.capitalize()) for key in ("system", "source", "text", "status", "ratings")),
            *all_columns(report).values(),
            Column("raters", "Raters"),
            *(Column(f"{key}_ratings", f"{result.name}: ratings") for key, result in report.criteria.items()),
        ],
        rows=rows,
    )
