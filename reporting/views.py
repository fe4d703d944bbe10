"""The report's pages in the admin."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from annotation.studies.models import Study
from generation.admin.pages import download, page
from reporting.formats import FORMATS
from reporting.report import build_report
from reporting.tables import main_table, whole_table


def report_page(request: HttpRequest, pk: int) -> HttpResponse:
    report = build_report(get_object_or_404(Study, pk=pk))
    context = {
        "study": report.study,
        "table": main_table(report),
        "whole": whole_table(report),
        "formats": FORMATS,
    }
    return page(request, "reporting/report.html", f"Report: {report.study}", context)


def report_file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    if (kind := FORMATS.get(name)) is None:
        raise Http404
    study = get_object_or_404(Study, pk=pk)
    return download(kind.write(build_report(study)), f"{study.name}-report", kind.suffix, kind.media_type)
