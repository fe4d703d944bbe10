"""What a model's name stands for."""

from pathlib import Path, PurePath

from eliteplm.errors import InputError
from generation.models import Tuning
from workbench.folders import check_model_folder


def locate_model(model: str, *, remote: bool = False) -> str:
    """A name as it is, or a folder's full path: a worker has another working folder than the user.

    Every model that a user names comes through here, which is where a request is kept to the folders open to it.
    """
    model = model.strip()
    if not model or not model.isprintable() or len(model) > 250:
        raise InputError(f"{model[:60]!r} is neither a model's name nor a folder.")
    if remote or folder_or_name(model) != model:
        return model
    folder = Path(model).expanduser() if model.startswith("~/") else Path(model)
    located = str(folder.resolve()) if folder.is_dir() else model
    check_model_folder(located, typed=model)
    return located


def folder_or_name(model: str) -> str:
    """What an engine can load: the folder of a model that was fine-tuned here, or else the name itself."""
    tuning = Tuning.objects.filter(name=model).select_related("job").first()
    if tuning is None:
        return model
    if not tuning.is_ready:
        raise InputError(f"The fine-tuning of {model!r} has not finished.")
    return str(tuning.folder)


def name_and_model(line: str) -> tuple[str, str]:
    """From MODEL, or NAME = MODEL, as a form takes them."""
    before_any_slash = line.partition("/")[0]  # a later = is part of a folder's name
    if "=" in before_any_slash:
        name, model = line.split("=", 1)
        return name.strip(), model.strip()
    return PurePath(line).name.strip(), line.strip()
