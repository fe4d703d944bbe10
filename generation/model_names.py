"""What a model's name stands for."""

import os
from pathlib import Path

from django.conf import settings

from eliteplm.errors import InputError
from generation.models import Tuning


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
