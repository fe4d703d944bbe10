"""The table of how well metrics track people."""

from eliteplm.tables import Cell, Column, Row, Table
from reporting.analysis.report import Report
from reporting.tables.agreement import CRITERION

_SYMBOLS = {"pearson": "r", "spearman": "ρ", "kendall": "τ"}


def correlation_table(report: Report) -> Table:
    rows = []
    for each in report.tracking:
        cells: dict[str, Cell] = {
            "metric": each.metric.label,
            **{f"item_{method}": estimate for method, estimate in each.by_item.items()},
            **{f"system_{method}": estimate for method, estimate in each.by_system.items()},
        }
        rows.append(Row(each.criterion.key, cells, each.criterion.label))
    return Table(
        caption="Pearson's r, Spearman's ρ and Kendall's τ-b, with 95% intervals: by item, over all models' rated "
        "texts together, and by system, over the models' scores. Gold is left out.",
        heading=CRITERION,
        columns=[
            Column("metric", "Metric"),
            *(
                Column(f"{unit}_{method}", f"By {unit}: {sign}")
                for unit in ("item", "system")
                for method, sign in _SYMBOLS.items()
            ),
        ],
        rows=rows,
        notes=list(dict.fromkeys(each.caution for each in report.tracking if each.caution)),
    )
