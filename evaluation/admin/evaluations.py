"""The pages that launch a suite, and show an evaluation down to its single predictions."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from eliteplm.wording import count
from evaluation.admin import playground, profile
from evaluation.admin.forms import SuiteForm
from evaluation.launching import delete_evaluation, launch_suite, resume
from evaluation.models import Evaluation, TaskData
from evaluation.results import export_predictions, records, score_table
from jobs.queue import cancel_job
from workbench.pages import PagesAdmin, form_page, job_status, page, posted, stream

_EVALUATIONS = Evaluation.objects.select_related("data", "job")
_SHOWN: dict[str, tuple[str, dict[str, Any]]] = {
    "": ("All", {}),
    "wrong": ("Wrong", {"is_right": False}),
    "right": ("Right", {"is_right": True}),
    "unscored": ("Dropped or unscored", {"is_right": None}),
}


def launch(request: HttpRequest) -> HttpResponse:
    if not TaskData.objects.exists():
        messages.info(request, "Import a task first. Models are then evaluated on its cases.")
        return redirect("admin:evaluation_taskdata_add")

    def start(form: SuiteForm) -> HttpResponse:
        suite = form.suite()
        launched = launch_suite(suite)
        waiting = sum(not each.is_finished for each in launched)
        if waiting:
            messages.success(request, f"Launched {count(waiting, 'evaluation')}.")
        else:
            messages.success(request, "All of that is done already.")
        return redirect("admin:evaluation_evaluation_profile")

    arguments = posted(request)
    if "initial" in arguments:
        arguments["initial"]["tasks"] = request.GET.getlist("tasks")
    lead = "Each model takes each task, in the background. A test that a model cannot take is marked n/a."
    return form_page(request, SuiteForm(**arguments), start, title="Evaluate models", lead=lead, verb="Launch")


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(_EVALUATIONS, pk=pk)
    if request.headers.get("HX-Request"):
        return job_status(request, evaluation.job)
    show = request.GET.get("show", "")
    _, filters = _SHOWN.get(show, _SHOWN[""])
    chosen = evaluation.predictions.filter(**filters).order_by("position")
    shown = Paginator(chosen, 20).get_page(request.GET.get("page"))
    scores = None
    if evaluation.scores:
        scores = score_table([evaluation], parts=True).without_heading()
    labels = {key: label for key, (label, _) in _SHOWN.items()}
    context = {
        "evaluation": evaluation,
        "job": evaluation.job,
        "poll": request.path,
        "scores": scores,
        "boxes": [{"name": "show", "labels": labels, "value": show}],
        "page": shown,
        "predictions": records(evaluation, list(shown)),
    }
    return page(request, "evaluation/evaluation.html", f"{evaluation.system} on {evaluation.data.title}", context)


@require_POST
def act(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(_EVALUATIONS, pk=pk)
    if request.POST.get("action") == "resume":
        resume(evaluation)
    elif evaluation.job:
        cancel_job(evaluation.job)
    return redirect("admin:evaluation_evaluation_change", pk)


@require_POST
def cancel_all(request: HttpRequest) -> HttpResponse:
    for each in _EVALUATIONS.filter(job__status__in=["queued", "running"]):
        if each.job:
            cancel_job(each.job)
    return redirect("admin:evaluation_evaluation_profile")


def export(request: HttpRequest, pk: int) -> HttpResponseBase:
    evaluation = get_object_or_404(_EVALUATIONS, pk=pk)
    lines = export_predictions(evaluation)
    return stream(lines, str(evaluation), "jsonl", "application/jsonl")


def remove(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(_EVALUATIONS, pk=pk)

    def delete(form: forms.Form) -> HttpResponse:
        delete_evaluation(evaluation)
        return redirect("admin:evaluation_evaluation_changelist")

    lead = "Its scores and predictions are deleted for good."
    form = forms.Form(**posted(request))
    return form_page(request, form, delete, title=f"Delete {evaluation}", lead=lead, verb="Delete")


@admin.register(Evaluation)
class EvaluationAdmin(PagesAdmin):
    list_display = ["system", "data", "how", "headline", "progress"]
    list_select_related = ["data", "job"]
    list_filter = ["system", "data"]
    pages = {
        "add": ("add/", launch, "add"),
        "profile": ("profile/", profile.show, "view"),
        "table": ("profile/table/<slug:name>.<slug:kind>", profile.table, "view"),
        "plot": ("profile/plot/<slug:name>.<slug:kind>", profile.plot, "view"),
        "cancel": ("cancel/", cancel_all, "change"),
        "playground": ("playground/", playground.play, "add"),
        "played": ("playground/<int:pk>/", playground.result, "add"),
        "change": ("<int:pk>/", detail, "view"),
        "act": ("<int:pk>/act/", act, "change"),
        "export": ("<int:pk>/export/", export, "view"),
        "remove": ("<int:pk>/delete/", remove, "delete"),
    }

    @admin.display(description="Status")
    def progress(self, evaluation: Evaluation) -> str:
        return render_to_string("workbench/_job_status.html", {"job": evaluation.job})
