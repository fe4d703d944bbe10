"""The form that creates a study."""

from typing import Any

from django import forms

from annotation.studies.publishing import DEFAULT_SAMPLE, MAX_RATINGS_PER_ITEM
from eliteplm.names import GOLD, MAX_LENGTH
from generation.models import Dataset
from generation.outputs import tally


class StudyForm(forms.Form):
    advanced = ("seed", "draft")

    name = forms.CharField(max_length=MAX_LENGTH, help_text="For you only. Annotators never see it.")
    systems = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple,
        help_text="Gold is the data set's own references, rated as one more system. "
        "A Turing rate means little without it.",
    )
    sample = forms.IntegerField(
        label="Sources",
        initial=DEFAULT_SAMPLE,
        min_value=1,
        help_text="Drawn at random, the same for every system. If there are fewer, all are taken.",
    )
    ratings_per_item = forms.IntegerField(
        label="Ratings for each text",
        initial=3,
        min_value=1,
        max_value=MAX_RATINGS_PER_ITEM,
        help_text="You need at least this many annotators. Agreement needs two or more.",
    )
    seed = forms.IntegerField(initial=0, min_value=0, max_value=2**32, help_text="Decides which sources are drawn.")
    draft = forms.BooleanField(label="Keep it as a draft, to open later", required=False)

    def __init__(self, dataset: Dataset, **options: Any) -> None:
        runs = sorted(dataset.runs.order_by("pk"), key=lambda run: run.system == GOLD)
        tallies = tally(runs)
        options["initial"] = {"systems": [run.system for run in runs if tallies[run.pk].outputs]}
        super().__init__(**options)
        systems = self.fields["systems"]
        assert isinstance(systems, forms.MultipleChoiceField)
        systems.choices = [(run.system, f"{run.label} ({tallies[run.pk]})") for run in runs]
