"""The pages that show the texts behind the numbers."""

from collections.abc import Sequence
from statistics import pvariance
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse

from annotation.studies.results.ratings_export import as_cell
from annotation.studies.results.unblinding import Entry
from eliteplm.names import system_label
from eliteplm.tables import Column, Row, Table
from reporting.analysis.report import Report
from reporting.pages.query import url_for
from reporting.pages.views import chosen, tab
from reporting.tables.results import all_columns

_ORDERS = {"disagreement": "Most disagreement first", "lowest": "Lowest first", "highest": "Highest first"}


def _value(report: Report, measure: str, system: str, source: str) -> float | None:
    values = report.criteria[measure].item_means if measure in report.criteria else report.metrics[measure].each
    return values.get(system, {}).get(source)


def _sort_key(report: Report, entry: Entry, measure: str, order: str, against: str) -> tuple[bool, float]:
    """Items without a value come last, except that empty outputs are the lowest of all."""
    if order == "disagreement":
        given: dict[str, list[float]] = {}
        for judgment in (each for each in entry.counted if measure in each.answers):
            given.setdefault(judgment.opponent, []).append(judgment.answers[measure])
        spreads = [pvariance(values) for values in given.values() if len(values) > 1]
        return (not spreads, -max(spreads, default=0))
    value = _value(report, measure, entry.system, entry.source)
    if against and value is not None:
        other = _value(report, measure, against, entry.source)
        value = None if other is None else value - other
    if value is None:
        return (not (entry.absence and order == "lowest"), -float("inf"))
    return (False, value if order == "lowest" else -value)


def _cards(report: Report, entries: Sequence[Entry]) -> list[dict[str, Any]]:
    origins = report.study.origins.filter(example_key__in={entry.source for entry in entries}).select_related(
        "output__example"
    )
    outputs = {(origin.example_key, origin.system): origin.output for origin in origins}
    columns = [Column("opponent", "Against")] * report.study.campaign.is_paired
    columns += [Column(each.key, each.label) for each in report.results.questions]
    cards = []
    for entry in entries:
        rows = [
            Row(
                each.rater,
                {"opponent": system_label(each.opponent)}
                | {one.key: as_cell(one, each) for one in report.results.questions},
                each.rater if each in entry.counted else f"{each.rater} ({each.status})",
            )
            for each in entry.judgments
        ]
        scores = [
            (result.label, _value(report, key, entry.system, entry.source)) for key, result in report.metrics.items()
        ]
        cards.append(
            {
                "entry": entry,
                "system": system_label(entry.system),
                "output": outputs[entry.source, entry.system],
                "ratings": Table("", Column("rater", "Rater"), columns, rows),
                "scores": [(label, value) for label, value in scores if value is not None],
                "url": url_for(report, "source", item=entry.source),
            }
        )
    return cards


def texts(request: HttpRequest, report: Report) -> HttpResponse:
    systems = {system: system_label(system) for system in report.systems}
    boxes = [
        chosen(request, "system", {"": "All", **systems}, ""),
        chosen(request, "against", {"": "None", **systems}, ""),
        chosen(
            request,
            "measure",
            {key: each.label for key, each in all_columns(report).items()},
            list(report.criteria)[-1],
        ),
        chosen(request, "order", _ORDERS, "disagreement"),
    ]
    system, against, measure, order = (box["value"] for box in boxes)
    rater = request.GET.get("rater", "")
    entries = [
        entry
        for entry in report.entries
        if system in ("", entry.system) and (not rater or any(each.rater == rater for each in entry.judgments))
    ]
    entries.sort(key=lambda entry: _sort_key(report, entry, measure, order, against))
    shown = Paginator(entries, 15).get_page(request.GET.get("page"))
    return tab(
        request, report, "texts", "texts", boxes=boxes, page=shown, cards=_cards(report, list(shown)), rater=rater
    )


def source(request: HttpRequest, report: Report) -> HttpResponse:
    entries = [entry for entry in report.results.entries if entry.source == request.GET.get("item")]
    if not entries:
        raise Http404
    cards = _cards(report, sorted(entries, key=lambda entry: report.systems.index(entry.system)))
    example = next((card["output"].example for card in cards if card["output"]), None)
    return tab(request, report, "texts", "source", key=entries[0].source, example=example, cards=cards)
