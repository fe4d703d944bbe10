"""What a model's name stands for, and what a fine-tuned one has seen."""

import os
from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from eliteplm.errors import InputError
from eliteplm.tuning import fingerprint
from generation.models import Dataset, Tuning


def locate_model(model: str, *, remote: bool = False) -> str:
    """A name as it is, or a folder's full path: a worker has another working folder than the user."""
    if not (model := model.strip()) or not model.isprintable() or len(model) > 250:
        raise InputError(f"{model[:60]!r} is neither a model's name nor a folder.")
    if remote or folder_or_name(model) != model:
        return model
    folder = Path(model).expanduser() if model.startswith("~/") else Path(model)
    return str(folder.resolve()) if folder.is_dir() else model


def check_open_to_the_web(model: str) -> None:
    """The command line may name any folder. A page or the API may name only those that the operator has opened."""
    located = locate_model(model)
    if located.startswith(("/", ".", "~")) or located.count("/") > 1:
        folder = Path(os.path.normpath(located))
        if not any(folder.is_relative_to(allowed) for allowed in settings.MODEL_FOLDERS):
            raise InputError(
                f"{model} is not a hub name, or in a folder that the operator lists in ELITEPLM_MODEL_FOLDERS."
            )


def folder_or_name(model: str) -> str:
    """What an engine can load: the folder of a model that was fine-tuned here, or else the name itself."""
    if (tuning := Tuning.objects.filter(name=model).select_related("job").first()) is None:
        return model
    if not tuning.is_ready:
        raise InputError(f"The fine-tuning of {model!r} has not finished.")
    return str(tuning.folder)


def sources_of(dataset: Dataset, limit: int | None = None) -> set[bytes]:
    examples = dataset.examples.filter(position__lt=limit or dataset.size)
    return set(map(fingerprint, examples.values_list("source", flat=True).iterator()))


def overlap_warnings(tuning: Tuning, tests: Iterable[Dataset], *, launching: bool = False) -> list[str]:
    """A model has also seen what the fine-tuned models beneath it saw.

    When `launching`, nobody needs telling that the validation set is used for validation.
    """
    lineage = [tuning]
    while (base := Tuning.objects.filter(name=lineage[-1].base).first()) and base not in lineage:
        lineage.append(base)
    seen = {
        "training": {source for each in lineage for source in sources_of(each.dataset, each.recipe["limit"])},
        "validation": {source for each in lineage if each.validation for source in sources_of(each.validation)},
    }
    found = []
    for dataset in tests:
        sources = list(map(fingerprint, dataset.examples.values_list("source", flat=True).iterator()))
        for part, known in seen.items():
            obvious = launching and part == "validation" and dataset == tuning.validation
            if not obvious and (shared := sum(each in known for each in sources)):
                found.append(
                    f"{shared:,} of the {dataset.size:,} sources of {dataset.name!r} are in the {part} data of "
                    f"{tuning.name!r}, so its scores there are too good."
                )
    return found
