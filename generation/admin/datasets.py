"""The data set pages."""

from django.contrib import admin, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from eliteplm.readers import read_examples, read_outputs
from eliteplm.tasks import get_task
from eliteplm.wording import count
from generation.admin import metrics
from generation.admin.forms import DatasetForm, OutputsForm
from generation.admin.pages import PagesAdmin, as_input, download, form_page, page, posted, show_notes
from generation.datasets import export_dataset, import_dataset
from generation.models import Dataset, Run
from generation.outputs import describe_import, example_keys, import_outputs, tally
from generation.score_table import dataset_scores
from generation.scoring import queue_scoring


def upload(request: HttpRequest) -> HttpResponse:
    def store(form: DatasetForm) -> HttpResponse:
        data = form.cleaned_data
        file, references = as_input(data["file"]), data["references"] and as_input(data["references"])
        examples = read_examples(file, task=data["task"], references=references, columns=data["columns"])
        dataset, created = import_dataset(name=data["name"], task=data["task"], examples=examples, note=data["note"])
        done = f"Imported {count(dataset.size, 'example')}."
        messages.success(request, done if created else "This data set was already imported. Nothing was added.")
        show_notes(request, [file, references])
        return redirect("admin:generation_dataset_change", dataset.pk)

    lead = "A data set is a list of articles, passages or prompts, and the texts that people wrote for them."
    return form_page(
        request, DatasetForm(**posted(request)), store, title="Import a data set", lead=lead, verb="Import"
    )


def detail(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    runs = list(dataset.runs.exclude(kind=Run.Kind.REFERENCE).select_related("job").order_by("pk"))
    tallies = tally(runs)
    context = {
        "dataset": dataset,
        "task": get_task(dataset.task),
        "examples": dataset.examples.order_by("position")[:5],
        "runs": [(run, tallies[run.pk]) for run in runs],
        "scores": dataset_scores(dataset).as_table(),
    }
    return page(request, "generation/dataset.html", dataset.name, context)


def upload_outputs(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)

    def store(form: OutputsForm) -> HttpResponse:
        data = form.cleaned_data
        file = as_input(data["file"])
        records = read_outputs(file, ids=example_keys(dataset), system=data["system"], columns=data["columns"])
        for run, added in import_outputs(dataset=dataset, records=records):
            messages.success(request, describe_import(run, added))
            if added:
                queue_scoring(run)
        show_notes(request, [file])
        return redirect("admin:generation_dataset_change", dataset.pk)

    lead = "Bring texts that another system wrote for this data set. They are scored and rated like any other."
    form = OutputsForm(**posted(request))
    return form_page(request, form, store, title=f"Import outputs for {dataset}", lead=lead, verb="Import")


def export(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)
    return download("".join(export_dataset(dataset)), dataset.name, "jsonl", "application/jsonl")


@admin.register(Dataset)
class DatasetAdmin(PagesAdmin):
    list_display = ["name", "task", "size", "created_at"]
    search_fields = ["name"]
    pages = {
        "add": ("add/", upload, "add"),
        "change": ("<int:pk>/", detail, "view"),
        "outputs": ("<int:pk>/outputs/", upload_outputs, "change"),
        "scores": ("<int:pk>/scores/", metrics.upload_scores, "change"),
        "bertscore": ("<int:pk>/bertscore/", metrics.bertscore, "change"),
        "bertscore_status": ("<int:pk>/bertscore/status/", metrics.bertscore_status, "view"),
        "bertscore_cancel": ("<int:pk>/bertscore/cancel/", metrics.cancel_bertscore, "change"),
        "export": ("<int:pk>/export/", export, "view"),
    }
