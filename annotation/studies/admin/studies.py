"""The study pages."""

from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from annotation.studies.admin import imports
from annotation.studies.admin.forms import StudyForm
from annotation.studies.bundle import export_bundle
from annotation.studies.exporting import export_ratings
from annotation.studies.models import Study
from annotation.studies.publishing import create_study
from annotation.studies.running import close_study, completion_of, invite, link_of, open_study
from eliteplm.errors import InputError
from eliteplm.names import system_label
from eliteplm.tables import Column, Row, Table
from generation.admin.pages import PagesAdmin, download, form_page, page, posted
from generation.models import Dataset, Output

_STUDIES = Study.objects.select_related("campaign", "dataset")


def create(request: HttpRequest) -> HttpResponse:
    chosen = request.GET.get("dataset", "")
    if not chosen.isdecimal():
        datasets = Dataset.objects.annotate(systems=Count("runs", filter=~Q(runs__kind="reference"))).order_by("-pk")
        return page(request, "studies/choose_dataset.html", "Create a study", {"datasets": datasets})
    dataset = get_object_or_404(Dataset, pk=chosen)

    def publish(form: StudyForm) -> HttpResponse:
        study = create_study(dataset=dataset, **form.cleaned_data)
        return redirect("admin:studies_study_change", study.pk)

    lead = "Annotators rate each text on the task's criteria and guess who wrote it. They never learn the author."
    form = StudyForm(dataset, **posted(request))
    return form_page(request, form, publish, title=f"Create a study of {dataset}", lead=lead, verb="Create the study")


def _sample_table(study: Study) -> Table:
    counts = study.origins.values("system").annotate(
        sources=Count("pk"),
        empty=Count("pk", filter=Q(absence=Output.Status.EMPTY)),
        failed=Count("pk", filter=Q(absence=Output.Status.FAILED)),
    )
    cells = {row["system"]: dict(row) for row in counts}
    return Table(
        caption="An empty or failed output is not shown to annotators. It gets the lowest score on every scale "
        "and counts as judged machine, so that it cannot flatter its system. Identical texts are rated as one.",
        heading=Column("system", "System"),
        columns=[Column("sources", "Sources"), Column("empty", "Empty"), Column("failed", "Failed")],
        rows=[Row(system, cells.get(system, {}), system_label(system)) for system in study.systems],
    )


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(_STUDIES, pk=pk)
    participants = study.campaign.participants.annotate(rated=Count("assignments__response")).order_by("pk")
    shown = Paginator(participants, 50).get_page(request.GET.get("page"))
    base_url = settings.BASE_URL or request.build_absolute_uri("/")
    context = {
        "study": study,
        "completion": completion_of(study),
        "sample": _sample_table(study),
        "page": shown,
        "annotators": [(participant, link_of(participant, base_url)) for participant in shown],
        "local_only": not settings.BASE_URL and request.get_host().startswith(("127.", "localhost", "[::1]")),
    }
    return page(request, "studies/study.html", study.name, context)


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(_STUDIES, pk=pk)
    try:
        match request.POST.get("action"):
            case "open":
                open_study(study)
            case "close":
                close_study(study)
            case "invite":
                number = request.POST.get("count", "")
                invite(study, count=int(number[:9]) if number.isdecimal() else 0)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("admin:studies_study_change", pk)


def ratings(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(_STUDIES, pk=pk)
    content = export_ratings(study, uncounted="all" in request.GET)
    return download(content, f"{study.name}-ratings", "csv", "text/csv")


def bundle(request: HttpRequest, pk: int) -> HttpResponse:
    study = get_object_or_404(_STUDIES, pk=pk)
    return download(export_bundle(study), f"{study.name}-bundle", "json", "application/json")


@admin.register(Study)
class StudyAdmin(PagesAdmin):
    list_display = ["name", "dataset", "status", "report", "created_at"]
    list_select_related = ["campaign", "dataset"]
    change_list_template = "studies/list.html"
    search_fields = ["name"]
    pages = {
        "add": ("add/", create, "add"),
        "change": ("<int:pk>/", detail, "view"),
        "import_ratings": ("import-ratings/", imports.upload_ratings, "add"),
        "import_bundle": ("import-bundle/", imports.upload_bundle, "add"),
        "bundle": ("<int:pk>/bundle/", bundle, "view"),
        "act": ("<int:pk>/act/", act, "change"),
        "ratings": ("<int:pk>/ratings/", ratings, "view"),
    }

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        """Ratings were paid for, and deleting their study would lose the key to their authors."""
        return False

    @admin.display(description="Status")
    def status(self, study: Study) -> str:
        return render_to_string("studies/_status.html", {"study": study})

    @admin.display(description="Results")
    def report(self, study: Study) -> str:
        return format_html('<a class="ep-link" href="{}">Report</a>', reverse("reporting:report", args=[study.pk]))
