"""The pages that bring in a study from elsewhere."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.studies.bundle import import_bundle
from annotation.studies.importing import describe_ratings, import_ratings, known_scales
from eliteplm.names import MAX_LENGTH
from eliteplm.pairs import parse_list
from eliteplm.readers import read_ratings
from eliteplm.readers.ratings import parse_scales
from generation.admin.pages import PairsField, as_input, form_page, posted, show_notes
from generation.models import Dataset


class RatingsForm(forms.Form):
    advanced = ("criteria", "gold")

    name = forms.CharField(
        label="Study",
        max_length=MAX_LENGTH,
        help_text="A new name, or that of an imported study to add these ratings to.",
    )
    file = forms.FileField(
        help_text="CSV or JSON Lines with the columns item, system and rater, and either a column for each criterion, "
        "or criterion and value. A turing column holds human or machine."
    )
    scales = forms.CharField(
        required=False,
        widget=forms.TextInput({"placeholder": "1-5, overall=1-10"}),
        help_text="If you leave this empty, the scales are guessed from the values.",
    )
    dataset = forms.ModelChoiceField(
        Dataset.objects.all(),
        label="Data set",
        required=False,
        empty_label="None",
        help_text="Joins the ratings to its stored outputs by item and system, which adds texts and metrics.",
    )
    columns = PairsField(
        form="FIELD=HEADER",
        example="rater=ASSIGNMENT:worker_id\nnaturalness=OUTPUT:category",
        help_text="Only if your columns have other names. Any name but item, system and rater names a criterion.",
    )
    criteria = forms.CharField(required=False, help_text="Take only these, separated by commas.")
    gold = forms.CharField(required=False, help_text="The file's name for people's texts, if it is not gold.")


class BundleForm(forms.Form):
    file = forms.FileField(help_text="From “Export → Study bundle” on a report, or from eliteplm study export.")
    name = forms.CharField(required=False, max_length=MAX_LENGTH, help_text="Leave it empty to keep the study's own.")


def upload_ratings(request: HttpRequest) -> HttpResponse:
    def store(form: RatingsForm) -> HttpResponse:
        data = form.cleaned_data
        ratings = read_ratings(
            as_input(data["file"]),
            columns=data["columns"],
            criteria=parse_list(data["criteria"]),
            scales=parse_scales(parse_list(data["scales"])),
            known_scales=known_scales(data["name"]),
            gold=data["gold"],
        )
        study, added = import_ratings(name=data["name"], ratings=ratings, dataset=data["dataset"])
        messages.success(request, describe_ratings(study, ratings, added))
        show_notes(request, [ratings.file])
        return redirect("reporting:report", study.pk)

    lead = "Get the full report for ratings that you collected with another tool."
    return form_page(request, RatingsForm(**posted(request)), store, title="Import ratings", lead=lead, verb="Import")


def upload_bundle(request: HttpRequest) -> HttpResponse:
    def store(form: BundleForm) -> HttpResponse:
        study = import_bundle(as_input(form.cleaned_data["file"]), name=form.cleaned_data["name"])
        return redirect("reporting:report", study.pk)

    lead = "A bundle holds a study's design, texts, ratings and scores, and gives the same report here."
    return form_page(
        request, BundleForm(**posted(request)), store, title="Import a study bundle", lead=lead, verb="Import"
    )
