"""The formats that a report is exported in."""

import json
from collections.abc import Callable
from dataclasses import dataclass

from eliteplm.tables import to_csv, to_latex, to_markdown, to_text
from reporting.as_json import report_json
from reporting.report import Report
from reporting.tables import main_table


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    media_type: str
    write: Callable[[Report], str | bytes]


def json_text(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


FORMATS = {
    "table": Format("Text", "txt", "text/plain", lambda report: to_text(main_table(report))),
    "latex": Format("LaTeX", "tex", "text/x-tex", lambda report: to_latex(main_table(report))),
    "csv": Format("CSV", "csv", "text/csv", lambda report: to_csv(main_table(report))),
    "json": Format("JSON", "json", "application/json", lambda report: json_text(report_json(report))),
    "markdown": Format("Markdown", "md", "text/markdown", lambda report: to_markdown(main_table(report))),
}
