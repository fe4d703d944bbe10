"""The report that a request asks for."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse

from annotation.studies.models import Study
from eliteplm.errors import InputError
from eliteplm.stats.turing import DEFAULT_MARGIN
from generation.admin.pages import View, guarded, page
from reporting.report import Options, Report, build_report


def report_view(view: Callable[..., HttpResponse]) -> View:
    """Give a view its report. A query that makes no sense gets its message."""

    @wraps(view)
    def with_report(request: HttpRequest, pk: int, **arguments: Any) -> HttpResponse:
        study = get_object_or_404(Study, pk=pk)
        try:
            return view(request, build_report(study, _options(request)), **arguments)
        except InputError as error:
            response = page(request, "reporting/refused.html", f"Report: {study}", {"study": study, "error": error})
            response.status_code = 400
            return response

    return guarded(with_report, "studies.view_study")


def _options(request: HttpRequest) -> Options:
    try:
        margin = float(request.GET.get("margin") or DEFAULT_MARGIN)
    except ValueError:
        raise InputError("The Turing margin must be a number of points.") from None
    return Options("z" in request.GET, margin, tuple(request.GET.getlist("column")))


def option_pairs(report: Report) -> list[tuple[str, str]]:
    options = report.options
    return [
        *([("z", "1")] if options.z_scores else []),
        *([("margin", f"{options.margin:g}")] if options.margin != DEFAULT_MARGIN else []),
        *(("column", key) for key in options.columns),
    ]


def url_for(report: Report, name: str, *arguments: str, **query: str) -> str:
    """Another address of the same report, with the same options."""
    pairs = [*option_pairs(report), *((key, value) for key, value in query.items() if value)]
    return reverse(f"reporting:{name}", args=[report.study.pk, *arguments]) + (f"?{urlencode(pairs)}" if pairs else "")
