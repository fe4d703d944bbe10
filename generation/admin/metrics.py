"""The pages that add metrics to a data set."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from eliteplm.readers import read_scores
from eliteplm.wording import count
from generation.admin.pages import PairsField, as_input, form_page, job_status, posted, show_notes
from generation.bertscoring import DEFAULT_MODEL, queue_bertscore
from generation.jobs.queue import cancel_job
from generation.models import Dataset
from generation.scoring import import_scores, output_keys


class ScoresForm(forms.Form):
    advanced = ("columns", "replace")

    file = forms.FileField(
        help_text="CSV or JSON Lines with the columns id and system, and either a column for each metric, "
        "or metric and value."
    )
    system = forms.CharField(
        label="System name", required=False, help_text="Needed unless the file has a system column."
    )
    columns = PairsField(
        form="FIELD=HEADER",
        example="id=doc_id\ncomet=score",
        help_text="Only if your columns have other names. Any name other than id and system names a metric.",
    )
    replace = forms.BooleanField(label="Replace stored values that differ", required=False)


class BertScoreForm(forms.Form):
    model = forms.CharField(
        initial=DEFAULT_MODEL,
        help_text="Papers usually use this one (1.4 GB). FacebookAI/roberta-base is quicker, and "
        "google-bert/bert-base-multilingual-cased suits other languages.",
    )
    layer = forms.IntegerField(
        required=False, min_value=0, max_value=1000, help_text="Leave it empty for the model's usual one."
    )


def upload_scores(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)

    def store(form: ScoresForm) -> HttpResponse:
        data = form.cleaned_data
        file = as_input(data["file"])
        values = read_scores(file, outputs=output_keys(dataset), system=data["system"], columns=data["columns"])
        changed = import_scores(dataset=dataset, values=values, replace=data["replace"])
        messages.success(
            request, f"Imported {count(changed, 'score')}." if changed else "These scores are already imported."
        )
        show_notes(request, [file])
        return redirect("admin:generation_dataset_change", pk)

    lead = "Your own metric gets intervals, paired tests and correlations with the ratings, like the built-in ones."
    return form_page(
        request, ScoresForm(**posted(request)), store, title=f"Import scores for {dataset}", lead=lead, verb="Import"
    )


def bertscore(request: HttpRequest, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset, pk=pk)

    def start(form: BertScoreForm) -> HttpResponse:
        queue_bertscore(dataset, **form.cleaned_data)
        return redirect("admin:generation_dataset_change", pk)

    lead = "BERTScore compares each output with its reference by meaning. It runs a model, in the background."
    return form_page(
        request, BertScoreForm(**posted(request)), start, title=f"BERTScore for {dataset}", lead=lead, verb="Compute"
    )


def bertscore_status(request: HttpRequest, pk: int) -> HttpResponse:
    return job_status(request, get_object_or_404(Dataset, pk=pk).bertscore_job)


@require_POST
def cancel_bertscore(request: HttpRequest, pk: int) -> HttpResponse:
    if job := get_object_or_404(Dataset, pk=pk).bertscore_job:
        cancel_job(job)
    return redirect("admin:generation_dataset_change", pk)
