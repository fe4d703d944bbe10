"""Which of the server's folders a request may name. The command line may name any."""

import os
from pathlib import Path

from django.conf import settings

from eliteplm.errors import InputError
from eliteplm.readers.columnar import PRESETS
from workbench.asker import is_on_the_web


def check_model_folder(located: str, *, typed: str) -> None:
    """A page or the API may load a model only from the hub, or from a folder that the operator has opened."""
    is_path = located.startswith(("/", ".", "~")) or located.count("/") > 1
    if not (is_path and is_on_the_web()):
        return
    folder = Path(os.path.normpath(located))
    if not any(folder.is_relative_to(allowed) for allowed in settings.MODEL_FOLDERS):
        raise InputError(
            f"{typed} is not a hub name, or in a folder that the operator lists in ELITEPLM_MODEL_FOLDERS."
        )


def _is_name_part(part: str) -> bool:
    letters = part.translate(str.maketrans("", "", "._-"))
    return part[:1].isalnum() and letters.isalnum()


def check_hub_name(name: str) -> None:
    """For an uploaded request: `datasets` would also take the name as a folder on the server."""
    if name in PRESETS:
        return
    parts = name.split("/")
    is_name = len(parts) == 2 and all(map(_is_name_part, parts))
    if not is_name or Path(name).exists():
        raise InputError(f"{name!r} is not a hub name such as owner/name, or one of {', '.join(PRESETS)}.")
