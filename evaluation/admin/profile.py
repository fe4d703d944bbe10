"""The page that sets models side by side, and its downloads."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from eliteplm.errors import InputError
from evaluation.models import TaskData
from evaluation.profile import TABLES, Profile, draw
from reporting.exports.formats import FORMATS, export_table
from reporting.exports.plots import MEDIA_TYPES, record_plot
from workbench.pages import download, page

_PLOT_FIRST = ("curves", "transfer", "correlations")


def _profile(request: HttpRequest) -> Profile:
    try:
        return Profile(request.GET.getlist("model"))
    except InputError as error:
        raise Http404 from error


def show(request: HttpRequest) -> HttpResponse:
    profile = _profile(request)
    unfinished = [each for each in profile.evaluations if not each.is_finished]
    active = [each for each in unfinished if each.job and each.job.is_active]
    stopped = [each for each in unfinished if each not in active]
    progress = {"active": active, "stopped": stopped}
    if request.headers.get("HX-Request"):
        response = render(request, "evaluation/_progress.html", progress)
        if not active:
            response["HX-Refresh"] = "true"
        return response

    query = urlencode([("model", each) for each in request.GET.getlist("model")])
    blocks = _blocks(profile, query)
    overview = None
    if any(not block["image"] for block in blocks):
        overview = {kind: _address("plot", "overview", kind, query) for kind in MEDIA_TYPES}
    context = {"profile": profile, "blocks": blocks, "overview": overview, "has_tasks": TaskData.objects.exists()}
    return page(request, "evaluation/profile.html", "Profile", progress | context)


def _blocks(profile: Profile, query: str) -> list[dict[str, Any]]:
    """Each table that has rows, with its downloads."""
    blocks = []
    for name, (title, make) in TABLES.items():
        found = make(profile)
        if not found.rows:
            continue
        image = _address("plot", name, "svg", query) if name in _PLOT_FIRST else None
        files = [(FORMATS[kind].label, _address("table", name, kind, query)) for kind in ("latex", "csv", "xlsx")]
        files.append(("Plot", _address("plot", name, "pdf", query)))
        blocks.append({"id": name, "title": title, "table": found, "image": image, "files": files})
    return blocks


def _address(route: str, name: str, kind: str, query: str) -> str:
    path = reverse(f"admin:evaluation_evaluation_{route}", args=[name, kind])
    return f"{path}?{query}"


def table(request: HttpRequest, name: str, kind: str) -> HttpResponse:
    form = FORMATS.get(kind)
    if name not in TABLES or form is None:
        raise Http404
    _, make = TABLES[name]
    found = make(_profile(request))
    content = export_table(found, kind, about=f"the profile's table “{name}”")
    return download(content, f"profile-{name}", form.suffix, form.media_type)


def plot(request: HttpRequest, name: str, kind: str) -> HttpResponse:
    if kind not in MEDIA_TYPES:
        raise Http404
    try:
        image = draw(_profile(request), name, kind)
    except InputError as error:
        raise Http404 from error
    record_plot("the profile", kind)
    return download(image, f"profile-{name}", kind, MEDIA_TYPES[kind])
