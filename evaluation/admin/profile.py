"""The page that sets models side by side, and its downloads."""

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
    profile, query = _profile(request), urlencode([("model", each) for each in request.GET.getlist("model")])
    unfinished = [each for each in profile.evaluations if not each.is_finished]
    active = [each for each in unfinished if each.job and each.job.is_active]
    progress = {"active": active, "stopped": [each for each in unfinished if each not in active]}
    if request.headers.get("HX-Request"):
        response = render(request, "evaluation/_progress.html", progress)
        if not active:
            response["HX-Refresh"] = "true"
        return response

    def address(route: str, name: str, kind: str) -> str:
        return f"{reverse(f'admin:evaluation_evaluation_{route}', args=[name, kind])}?{query}"

    blocks = [
        {
            "id": name,
            "title": title,
            "table": found,
            "image": name in _PLOT_FIRST and address("plot", name, "svg"),
            "files": [(FORMATS[kind].label, address("table", name, kind)) for kind in ("latex", "csv", "xlsx")]
            + [("Plot", address("plot", name, "pdf"))],
        }
        for name, (title, make) in TABLES.items()
        if (found := make(profile)).rows
    ]
    context = {
        "profile": profile,
        "blocks": blocks,
        "overview": any(not block["image"] for block in blocks)
        and {kind: address("plot", "overview", kind) for kind in MEDIA_TYPES},
        "has_tasks": TaskData.objects.exists(),
    }
    return page(request, "evaluation/profile.html", "Profile", progress | context)


def table(request: HttpRequest, name: str, kind: str) -> HttpResponse:
    if name not in TABLES or (form := FORMATS.get(kind)) is None:
        raise Http404
    content = export_table(TABLES[name][1](_profile(request)), kind, about=f"the profile's table “{name}”")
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
