"""The report's pages and downloads in the admin."""

import base64
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse

from eliteplm.errors import unknown
from eliteplm.tables import Column, Row
from eliteplm.tasks import TURING
from reporting.analysis.report import Report
from reporting.exports.formats import FORMATS, export_report
from reporting.exports.plots import KINDS, MEDIA_TYPES, PlotChoice, draw, record_plot
from reporting.pages.background import WorkerRequest
from reporting.pages.query import option_pairs, report_page, url_for
from reporting.prose.findings import findings
from reporting.prose.methods import methods_paragraph
from reporting.prose.notes import warnings
from reporting.tables import TABLES, get_table
from reporting.tables.results import ALPHA_ROW, all_columns, chosen_columns
from workbench.pages import download

_TABS = {"report": "Summary", "pairs": "Comparisons", "agreement": "Agreement", "metrics": "Metrics", "texts": "Texts"}


def tab(request: HttpRequest, report: Report, name: str, template: str = "blocks", **context: Any) -> HttpResponse:
    frame = {
        "warnings": warnings(report),
        "tabs": [(label, url_for(report, each), each == name) for each, label in _TABS.items()],
        "exports": [(kind.label, url_for(report, "file", key)) for key, kind in FORMATS.items() if key != "table"],
        "kept": option_pairs(report),
    }
    if isinstance(request, WorkerRequest):  # fetching a plot would take a second analysis
        for block in (block for block in context.get("blocks", ()) if "plot" in block):
            block["image"] = (
                f"data:image/svg+xml;base64,{base64.b64encode(draw(report, block['plot'], 'svg')).decode()}"
            )
    return report_page(request, f"reporting/{template}.html", report.study, frame | context)


def chosen(request: HttpRequest, parameter: str, labels: Mapping[str, str], default: str) -> dict[str, Any]:
    """A select box, with the value that the request gave it."""
    value = request.GET.get(parameter) or default
    if value != default and value not in labels:
        raise unknown(parameter, value, labels)
    return {"name": parameter, "labels": labels, "value": value}


def _table(report: Report, name: str, link: Callable[[Row, Column], str], *, only: str = "") -> dict[str, Any]:
    """A table whose cells lead to their texts. `only` keeps the rows of one criterion."""
    table = get_table(report, name)
    rows = [
        replace(row, links={each.key: link(row, each) for each in table.columns if row.show(each).text != "–"})
        for row in table.rows
        if only in ("", row.key)
    ]
    table = replace(table, rows=rows, warnings=())
    files = [(FORMATS[kind].label, url_for(report, "file", kind, table=name)) for kind in ("latex", "csv")]
    return {"id": name, "title": TABLES[name][0], "table": table.without_heading() if only else table, "files": files}


def _plot(report: Report, kind: str, **query: str) -> dict[str, Any]:
    files = [(each.upper(), url_for(report, "plot", kind, each, **query)) for each in MEDIA_TYPES]
    choice = PlotChoice(kind, query.get("criterion", ""), query.get("metric", ""))
    return {"id": f"{kind}-plot", "title": KINDS[kind], "plot": choice, "image": files[0][1], "files": files}


def _by_system(report: Report) -> Callable[[Row, Column], str]:
    columns = all_columns(report)

    def link(row: Row, column: Column) -> str:
        measure = column.key if column.key in columns else ""
        if row.key == ALPHA_ROW:
            return url_for(report, "texts", measure=measure, order="disagreement")
        return url_for(report, "texts", system=row.key, measure=measure, order="lowest")

    return link


def _criterion_box(request: HttpRequest, report: Report, *, with_metrics: bool = False) -> dict[str, Any]:
    labels = {key: each.label for key, each in all_columns(report).items() if with_metrics or key in report.criteria}
    return chosen(request, "criterion", labels, list(report.criteria)[-1])


def summary(request: HttpRequest, report: Report) -> HttpResponse:
    blocks = [
        _table(report, "results", _by_system(report)),
        _table(report, "rounds", _by_system(report)),
        *([_plot(report, "means")] if report.entries else []),
        _table(
            report, "turing", lambda row, _: url_for(report, "texts", system=row.key, measure=TURING, order="highest")
        ),
        _table(report, "strengths", _by_system(report)),
        _table(report, "with-excluded", _by_system(report)),
    ]
    shown = {column.key for column in chosen_columns(report)}
    return tab(
        request,
        report,
        "report",
        "summary",
        blocks=blocks,
        findings=findings(report),
        methods=methods_paragraph(report),
        options=report.options,
        columns=[(column, column.key in shown) for column in all_columns(report).values()],
    )


def pairs(request: HttpRequest, report: Report) -> HttpResponse:
    box = _criterion_box(request, report, with_metrics=True)
    if report.options.columns and box["value"] not in report.options.columns and report.options.columns != ("all",):
        report = replace(report, options=replace(report.options, columns=(*report.options.columns, box["value"])))
    key = box["value"]

    def link(row: Row, _: Column) -> str:
        return url_for(
            report, "texts", measure=key, system=str(row.cells["a"]), against=str(row.cells["b"]), order="highest"
        )

    table = _table(report, "comparisons", link, only=key)
    tested = any(row.cells["p"] is not None for row in table["table"].rows)
    blocks = [
        *([_plot(report, "pairs", criterion=key)] if tested else []),
        _table(report, "ranks", _by_system(report)),
        table,
    ]
    return tab(request, report, "pairs", boxes=[box], blocks=blocks)


def agreement(request: HttpRequest, report: Report) -> HttpResponse:
    def link(row: Row, _: Column) -> str:
        return url_for(
            report,
            "texts",
            measure=row.key if row.key in report.criteria else "",
            order="disagreement",
            rater=str(row.cells.get("rater", "")),
        )

    box = _criterion_box(request, report)
    raters = _table(report, "raters", link, only=box["value"])
    # Exports give pseudonyms only. Here the researcher also sees the name that a rater was imported under.
    names = {
        report.study.pseudonym(number): name
        for number, name in report.study.campaign.participants.values_list("number", "name")
    }
    rows = [
        row if names[row.title] == row.title else replace(row, title=f"{row.title} ({names[row.title]})")
        for row in raters["table"].rows
    ]
    raters |= {"table": replace(raters["table"], rows=rows), "boxes": [box]}
    blocks = [_table(report, "agreement", link), *([_plot(report, "distributions")] if report.entries else []), raters]
    blocks.append(_table(report, "positions", lambda *_: ""))
    blocks.append(_table(report, "comments", lambda row, _: url_for(report, "source", item=row.key)))
    return tab(request, report, "agreement", blocks=blocks)


def metrics(request: HttpRequest, report: Report) -> HttpResponse:
    if not report.metrics:
        return tab(
            request, report, "metrics", nothing="There are no metrics, because no stored outputs go with these ratings."
        )
    criterion = _criterion_box(request, report)
    metric = chosen(
        request, "metric", {key: each.label for key, each in report.metrics.items()}, next(iter(report.metrics))
    )
    keys = {each.label: key for key, each in report.metrics.items()}
    rated = report.criteria[criterion["value"]].ranks
    blocks = [
        *([_plot(report, "metric", criterion=criterion["value"], metric=metric["value"])] if rated else []),
        _table(
            report,
            "correlations",
            lambda row, _: url_for(report, "texts", measure=keys[str(row.cells["metric"])], order="highest"),
            only=criterion["value"],
        ),
        _table(report, "variety", _by_system(report)),
        _table(report, "whole", _by_system(report)),
    ]
    return tab(request, report, "metrics", boxes=[criterion, metric], blocks=blocks)


def file(request: HttpRequest, report: Report, name: str) -> HttpResponse:
    if (kind := FORMATS.get(name)) is None:
        raise Http404
    table = request.GET.get("table")
    return download(
        export_report(report, name, table), f"{report.study.name}-{table or 'report'}", kind.suffix, kind.media_type
    )


def plot(request: HttpRequest, report: Report, kind: str, suffix: str) -> HttpResponse:
    if suffix not in MEDIA_TYPES:
        raise Http404
    choice = PlotChoice(kind, request.GET.get("criterion", ""), request.GET.get("metric", ""))
    name = f"{report.study.name} {kind} {choice.criterion} {choice.metric}"
    image = draw(report, choice, suffix)
    record_plot(f"the study “{report.study}”", suffix)
    return download(image, name, suffix, MEDIA_TYPES[suffix])
