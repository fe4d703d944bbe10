"""The data folder."""

import os
import secrets
from pathlib import Path

import platformdirs
from filelock import FileLock

from eliteplm.errors import InputError


def home_folder() -> Path:
    folder = os.environ.get("ELITEPLM_HOME") or platformdirs.user_data_dir("eliteplm")
    return Path(folder).expanduser().resolve()


def secret_key(home: Path) -> str:
    """The installation's key. The first call makes it, and the folder."""
    path = home / "secret_key"
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(home / "secret_key.lock"):
            if not path.exists() or not path.stat().st_size:
                path.touch(mode=0o600)
                path.write_text(secrets.token_urlsafe(50))
            return path.read_text().strip()
    except OSError as error:
        raise InputError(f"{home}: cannot be the data folder ({error.strerror}). Set ELITEPLM_HOME.") from error
