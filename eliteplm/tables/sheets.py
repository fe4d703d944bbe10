"""A table for spreadsheets and scripts: unrounded, with a column for each part of an estimate."""

from eliteplm.spreadsheet import Value, write_csv
from eliteplm.stats import Estimate
from eliteplm.tables.table import Table


def grid(table: Table) -> list[list[Value]]:
    columns: list[list[Value]] = [[table.heading.key, *(row.key for row in table.rows)]]
    for column in table.columns:
        cells = [row.cells.get(column.key) for row in table.rows]
        columns.append([column.key, *(cell.value if isinstance(cell, Estimate) else cell for cell in cells)])
        if any(isinstance(cell, Estimate) for cell in cells):
            columns += [
                [f"{column.key}_{part}", *(getattr(cell, part, None) for cell in cells)]
                for part in ("low", "high", "n")
            ]
    if table.warnings:
        columns.append(["warning", *[" ".join(table.warnings)] * len(table.rows)])
    return [list(row) for row in zip(*columns, strict=True)]


def to_csv(table: Table) -> str:
    return write_csv(grid(table))
