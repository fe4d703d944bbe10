"""The log of exports, deletions and decisions. The function that did the thing writes it, once it has."""

import logging

from django.db import OperationalError, models, transaction

from workbench.asker import account_name, is_on_the_web
from workbench.models import LoggedAction

logger = logging.getLogger("eliteplm.site")

EXPORT = "export"


def record(kind: str, words: str, *, by: str = "") -> None:
    """Inside a transaction, the entry stands or falls with the deed. `by` is for what no person asked for."""
    by = by or account_name() or "the command line"
    if is_on_the_web():
        transaction.on_commit(lambda: logger.info("%s, by %s", words, by))
    LoggedAction.objects.create(by=by, kind=kind, subject=words)


def record_export(what: str) -> None:
    """People must still get their data out when the disk is full. The server's own log is then the record."""
    try:
        record(EXPORT, f"Exported {what}")
    except OperationalError as error:
        logger.warning("The export of %s could not be put in the log: %s", what, error)


@transaction.atomic
def delete_and_record(row: models.Model) -> None:
    words = f"Deleted the {row._meta.verbose_name} “{row}”"
    row.delete()
    record("delete", words)
