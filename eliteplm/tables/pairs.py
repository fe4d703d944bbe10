"""A table of pairwise tests."""

from collections.abc import Iterable, Sequence

from eliteplm.names import system_label
from eliteplm.stats import Better, Comparison
from eliteplm.tables.table import Cell, Column, Row, Table


def _result(comparison: Comparison) -> str:
    if comparison.p is None:
        return f"not tested: {comparison.difference.reason}"
    if comparison.higher is None:
        return "not told apart"
    if comparison.winner and comparison.better is Better.LOWER:
        return f"{system_label(comparison.winner)} is lower, and so better"
    return f"{system_label(comparison.higher)} is higher"


def pair_table(
    groups: Iterable[tuple[str, str, Sequence[Comparison]]], *, verdicts: bool = True, notes: Sequence[str] = ()
) -> Table:
    """Each group is one criterion or metric: its key, its label, and its comparisons."""
    rows = []
    for key, label, comparisons in groups:
        for each in comparisons:
            cells: dict[str, Cell] = {
                "a": each.a,
                "b": each.b,
                "difference": each.difference,
                "log_odds": each.log_odds,
                "pairing": each.pairing,
                "p": each.p,
                "p_adjusted": each.p_adjusted,
                "result": _result(each),
            }
            rows.append(Row(key, cells, label))
    columns = [
        Column("a", "A"),
        Column("b", "B"),
        Column("difference", "Difference"),
        Column("pairing", "By source"),
        Column("p", "p", 3, is_p=True),
        Column("p_adjusted", "p, corrected", 3, is_p=True),
    ]
    if verdicts:
        columns.append(Column("result", "Result"))
    if any(row.cells["log_odds"] is not None for row in rows):
        columns.append(Column("log_odds", "In log-odds"))
    return Table(
        caption="Each difference is A minus B, with its own 95% interval. Holm's correction is over all pairs within a "
        "criterion or metric. “Not told apart” does not mean equal: the interval shows what is still possible.",
        heading=Column("criterion", "Criterion"),
        columns=columns,
        rows=rows,
        notes=notes,
    )
