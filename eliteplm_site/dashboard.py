"""The admin's home page: the four steps, and which comes next."""

from typing import Any

from django.db.models import Exists, F, Func, OuterRef, Subquery
from django.http import HttpRequest

from annotation.blind.models import Participant, Response, Slot
from annotation.studies.models import Study
from generation.models import Dataset, Run


def add_steps(request: HttpRequest, context: dict[str, Any]) -> dict[str, Any]:
    if not request.user.has_perms(["generation.view_dataset", "generation.view_run", "studies.view_study"]):
        return context | {"title": "Home"}
    runs = Run.objects.exclude(kind=Run.Kind.REFERENCE)
    unreal = Participant.objects.exclude(campaign__study__in=Study.objects.filter(simulated=False))
    counts = {
        "datasets": Dataset.objects.count(),
        "runs": runs.count(),
        "studies": Study.objects.count(),
        "ratings": Response.objects.count() - Response.objects.filter(assignment__participant__in=unreal).count(),
    }
    slots = Slot.objects.filter(campaign=OuterRef("campaign")).values(number=Func("campaign", function="COUNT"))
    studies = Study.objects.select_related("campaign").annotate(
        wanted=Subquery(slots),
        filled=F("wanted") - Subquery(slots.filter(filled=False)),
    )
    rated = Study.objects.filter(
        Exists(Response.objects.filter(assignment__participant__campaign=OuterRef("campaign")))
    )
    return context | {
        "title": "Home",
        "counts": counts,
        "next_step": next((name for name, number in counts.items() if not number), "ratings"),
        "runs": runs.select_related("dataset", "job").order_by("-pk")[:6],
        "studies": studies.order_by("-pk")[:6],
        "latest_rated": rated.order_by("-pk").first(),
    }
