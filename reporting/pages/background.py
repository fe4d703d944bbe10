"""A large study's report pages and downloads, made by a worker from the same views."""

import json
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect
from django.urls import resolve
from django.utils import timezone
from django.utils.safestring import mark_safe

from annotation.studies.models import Study
from annotation.studies.snapshots import snapshot
from eliteplm.errors import InputError
from workbench.pages import page

_SINCE = "since"
_FRESH = timedelta(minutes=10)
_COLLECTED_WITHIN = timedelta(minutes=2)
_POLL_SECONDS = 3


class WorkerRequest(HttpRequest):
    """Nobody is signed in here, so a page is rendered without the admin's frame."""


def from_worker(request: HttpRequest, study: Study, *, is_download: bool) -> HttpResponse:
    """A page shows its last figures, with their time. A download waits for figures from after it was asked for."""
    query, now = request.GET.copy(), timezone.now()
    given = query.pop(_SINCE, [""])[0]
    again = f"{request.path}?{query.urlencode()}{'&' * bool(query)}{_SINCE}={now.timestamp():.3f}"
    try:
        since = min(datetime.fromtimestamp(float(given), UTC), now)
    except (ValueError, OverflowError, OSError):
        if is_download:
            return redirect(again)
        since = now - _FRESH
    found = snapshot(study, f"{__name__}.render", f"{request.path}?{query.urlencode()}", since=since)
    if found.content is None or found.as_of is None or (is_download and found.as_of < since):
        found.as_of, body = None, b""
    else:
        headers, _, body = bytes(found.content).partition(b"\n")
        if "Content-Disposition" in (stored := json.loads(headers)):
            is_old_address = found.job and found.job.seen_at < now - _COLLECTED_WITHIN
            return redirect(again) if is_old_address else HttpResponse(body, headers=stored)
    context = {"study": study, "snapshot": found, "again": again, "is_download": is_download}
    response = page(request, "reporting/later.html", f"Report: {study}", context | {"body": mark_safe(body.decode())})
    if found.job and found.job.is_active:
        response["Refresh"] = _POLL_SECONDS
    return response


def render(study: Study, address: str) -> bytes:
    """A line of headers, and then the body."""
    request, parts = WorkerRequest(), urlsplit(address)
    request.method, request.path, request.GET = "GET", parts.path, QueryDict(parts.query)
    match = resolve(parts.path)
    try:
        response = match.func.unguarded(request, **match.kwargs)  # type: ignore[attr-defined]
    except Http404:
        raise InputError("This report has no such page.") from None
    return bytes(json.dumps(dict(response.headers)).encode() + b"\n" + response.content)
