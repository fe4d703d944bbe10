"""The admin's home page: the four steps, and which comes next."""

from typing import Any

from django.db.models import Count, Q
from django.http import HttpRequest

from annotation.blind.models import Response
from annotation.studies.models import Study
from generation.models import Dataset, Run


def add_steps(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perms(["generation.view_dataset", "generation.view_run", "studies.view_study"]):
        return context | {"title": "Home"}
    runs = Run.objects.exclude(kind=Run.Kind.REFERENCE)
    counts = {
        "datasets": Dataset.objects.count(),
        "runs": runs.count(),
        "studies": Study.objects.count(),
        "ratings": Response.objects.filter(assignment__participant__campaign__study__simulated=False).count(),
    }
    studies = Study.objects.select_related("campaign").annotate(
        wanted=Count("campaign__slots"),
        filled=Count("campaign__slots", filter=Q(campaign__slots__filled=True)),
    )
    rated = Study.objects.filter(campaign__participants__assignments__response__isnull=False)
    return context | {
        "title": "Home",
        "counts": counts,
        "next_step": next((name for name, number in counts.items() if not number), "ratings"),
        "runs": runs.select_related("dataset", "job").order_by("-pk")[:6],
        "studies": studies.order_by("-pk")[:6],
        "latest_rated": rated.order_by("-pk").first(),
    }
