"""The report that a request asks for."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from annotation.studies.models import Study
from annotation.studies.snapshots import is_large
from eliteplm.errors import InputError
from eliteplm.stats.turing import DEFAULT_MARGIN
from reporting.analysis.report import Options, Report, build_report
from reporting.pages.background import WorkerRequest, from_worker
from workbench.pages import View, guarded, page


def report_page(request: HttpRequest, template: str, study: Study, context: Mapping[str, Any]) -> HttpResponse:
    context = {"study": study, **context}
    if isinstance(request, WorkerRequest):
        return render(request, template, {"layout": "workbench/bare.html", **context})
    return page(request, template, f"Report: {study}", context)


def report_view(view: Callable[..., HttpResponse], *, is_download: bool = False) -> View:
    """Give a view its report. A query that makes no sense gets its message."""

    @wraps(view)
    def with_report(request: HttpRequest, pk: int, **arguments: Any) -> HttpResponse:
        study = get_object_or_404(Study.objects.select_related("campaign"), pk=pk)
        try:
            options = _options(request)
            if not isinstance(request, WorkerRequest) and is_large(study):
                return from_worker(request, study, is_download=is_download)
            return view(request, build_report(study, options), **arguments)
        except InputError as error:
            response = report_page(request, "reporting/refused.html", study, {"error": error})
            response.status_code = 400
            return response

    checked = guarded(with_report, "studies.view_study")
    checked.unguarded = with_report  # type: ignore[attr-defined]
    return checked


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
