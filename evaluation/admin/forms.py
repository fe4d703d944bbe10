"""Forms for importing a task, launching a suite, and the playground."""

from collections.abc import Sequence
from typing import Any

from django import forms

from eliteplm.abilities import Trial, built_in_tasks
from eliteplm.abilities.spec import ABILITIES
from eliteplm.arguments import parse_list
from evaluation.importing import store_words
from evaluation.launching import Suite, parse_sizes, parse_sources
from evaluation.models import TaskData
from generation.model_names import name_and_model
from workbench.pages import as_input

_USUAL = Trial()
_OPTIONS = ("mode", "limit", "epochs", "learning_rate", "batch_size", "max_tokens", "seed")
_MODES = {
    "auto": "As it is: with its own head if it was tuned, and else zero-shot",
    "fine-tune": "Fine-tune on each task's training cases first",
    "memorize": "Memory efficiency: train further on the tested texts",
}


def _by_ability(tasks: Sequence[tuple[str, str, str]]) -> list[tuple[str, list[tuple[str, str]]]]:
    """Choices under a heading for each ability. A task is its ability, its name and its title."""
    groups = []
    for key, heading in ABILITIES.items():
        choices = [(name, title) for ability, name, title in tasks if ability == key]
        if choices:
            groups.append((heading, choices))
    return groups


def _built_in_choices() -> list[tuple[str, Any]]:
    tasks = [(each.ability, each.name, each.title) for each in built_in_tasks().values()]
    return [("all", "Every task whose files are in the zip"), *_by_ability(tasks)]


def _stored_choices() -> list[tuple[str, Any]]:
    tasks = [(each.spec.ability, each.name, each.title) for each in TaskData.objects.all()]
    return _by_ability(tasks)


class ImportForm(forms.Form):
    advanced = ("train", "spec")

    task = forms.ChoiceField(choices=_built_in_choices)
    file = forms.FileField(
        required=False,
        help_text="The task's test or validation file as its authors publish it, or a zip of its folder.",
    )
    hub = forms.BooleanField(label="Take it from the Hugging Face hub instead", required=False)
    train = forms.FileField(
        label="Training file", required=False, help_text="For fine-tuning, if it is not in the zip."
    )
    spec = forms.FileField(
        label="A task of your own", required=False, help_text="Its spec in YAML. It replaces the choice above."
    )


def _number(label: str, key: str, kind: Any = forms.IntegerField, **options: Any) -> Any:
    shown = forms.NumberInput({"placeholder": getattr(_USUAL, key, None) or ""})
    return kind(label=label, required=False, widget=shown, **options)


class SuiteForm(forms.Form):
    advanced = (*_OPTIONS[1:], "train_sizes", "seeds", "after", "floor", "common", "vocabulary", "labels")

    models = forms.CharField(
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "google-bert/bert-base-cased\nopenai-community/gpt2\nt5 = google-t5/t5-small"}
        ),
        help_text="Masked, left-to-right or encoder-decoder, one on each line. Write NAME = MODEL to choose a name.",
    )
    tasks = forms.MultipleChoiceField(
        widget=forms.CheckboxSelectMultiple({"class": "ep-groups"}),
        choices=_stored_choices,
    )
    mode = forms.ChoiceField(label="How", choices=_MODES, initial="auto", widget=forms.RadioSelect)
    limit = _number("Only the first so many test cases", "limit")
    train_sizes = forms.CharField(
        label="Few-shot curve", required=False, help_text="Numbers of training cases, such as 16, 64, 256."
    )
    seeds = forms.IntegerField(label="Seeds for each training", required=False, min_value=1, max_value=100)
    after = forms.CharField(
        label="Transfer: train first on",
        required=False,
        help_text="Tasks by their short names, such as rocstories, arct. Join them with + to train on several at once.",
    )
    floor = forms.BooleanField(label="Add a frozen, untrained encoder as the floor", required=False)
    common = forms.BooleanField(label="Rank only the words that all these models know", required=False)
    vocabulary = forms.FileField(label="Or only the words of this file", required=False)
    labels = forms.CharField(label="A tuned model's labels, in its own order", required=False)
    epochs = _number("Epochs", "epochs", help_text="Empty for 3, or as many as make 100 steps of fine-tuning.")
    learning_rate = _number("Learning rate", "learning_rate", forms.FloatField)
    batch_size = _number("Batch size", "batch_size")
    max_tokens = _number("Most tokens for a model with a head", "max_tokens")
    seed = _number("First seed", "seed")

    def suite(self) -> Suite:
        given = self.cleaned_data
        options = {key: given[key] for key in _OPTIONS}
        options["vocabulary"] = None
        if given["vocabulary"]:
            file = as_input(given["vocabulary"])
            options["vocabulary"] = store_words(file)
        options["labels"] = parse_list(given["labels"])
        return Suite(
            data=list(TaskData.objects.filter(name__in=given["tasks"])),
            systems=self._systems(),
            options=options,
            train_sizes=parse_sizes(given["train_sizes"]),
            seeds=given["seeds"] or 1,
            sources=parse_sources(given["after"]),
            floor=given["floor"],
            common_vocabulary=given["common"],
        )

    def _systems(self) -> list[tuple[str, str]]:
        """Each system's name and its model."""
        return [name_and_model(line) for line in self.cleaned_data["models"].splitlines() if line.strip()]


class PlayForm(forms.Form):
    model = forms.CharField(max_length=250, help_text="A hub name, or a model that was fine-tuned here.")
    text = forms.CharField(max_length=20_000, widget=forms.Textarea({"rows": 4, "dir": "auto"}))
    question = forms.CharField(max_length=1000, widget=forms.TextInput({"dir": "auto"}))

    def __init__(self, game: str, **options: Any) -> None:
        super().__init__(**options)
        if game != "answer":
            del self.fields["question"]
        help_text = "In any language that the model knows."
        if game == "fill":
            help_text += " Write [MASK] for the blank."
        self.fields["text"].help_text = help_text
