"""The transaction that ratings are written in."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import connection, transaction


@contextmanager
def writing() -> Iterator[None]:
    """SQLite's writers do not queue, but sleep and try again, so here they queue on a file."""
    is_outermost = transaction.get_autocommit()
    if connection.vendor != "sqlite" or not is_outermost:
        with transaction.atomic():
            yield
        return
    turn = os.open(settings.DATA_FOLDER, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network drives have no such locks, and SQLite's own is enough
            fcntl.flock(turn, fcntl.LOCK_EX)
        with transaction.atomic():
            yield
    finally:
        os.close(turn)
