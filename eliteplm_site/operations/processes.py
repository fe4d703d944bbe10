"""The processes of `eliteplm serve`: starting one, starting it again, and stopping them all."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass

from django.conf import settings

from eliteplm.errors import InputError
from jobs.tether import start_tethered

_START_SECONDS = 10
_GRACE_SECONDS = 10


@dataclass(frozen=True)
class Part:
    """The web server or a worker. `kind` is its word for `--only`, and `name` is for messages."""

    kind: str
    name: str
    command: list[str]
    gpu: str | None = None


class Process:
    """A part that has been started."""

    def __init__(self, part: Part, allowed_hosts: list[str]) -> None:
        self._part = part
        self._environment = os.environ.copy()
        self._environment["ELITEPLM_ALLOWED_HOSTS"] = ",".join(allowed_hosts)
        self._environment["ELITEPLM_HOME"] = str(settings.DATA_FOLDER)
        if part.gpu is not None:
            self._environment["CUDA_VISIBLE_DEVICES"] = part.gpu
        self._start()

    def _start(self) -> None:
        # granian and Celery import from their working folder, where a user's file could shadow a package.
        self.child = start_tethered(
            *self._part.command, cwd=settings.DATA_FOLDER, env=self._environment, stdout=sys.stderr
        )
        self._started_at = time.monotonic()

    def has_ended(self) -> bool:
        return self.child.poll() is not None

    def restart(self) -> None:
        """A part that fails as it starts would only fail again, so that ends the server."""
        has_just_started = time.monotonic() - self._started_at < _START_SECONDS
        if self.child.returncode > 0 and has_just_started:
            raise InputError(f"The {self._part.name} could not start. Its own message is above.")
        print(f"The {self._part.name} stopped, and is being started again.", file=sys.stderr)
        self._start()


def stop_all(processes: list[Process]) -> None:
    children = [process.child for process in processes]
    for child in children:
        child.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for child in children:
        try:
            child.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
