"""Make the database ready before a command uses it."""

import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from filelock import FileLock

from eliteplm.errors import InputError
from eliteplm_site.accounts.roles import update_groups

_ADVISORY_LOCK = 0x456C697465


@contextmanager
def alone() -> Iterator[None]:
    """Two commands may start on an empty database together, and with PostgreSQL on two machines."""
    if connection.vendor != "postgresql":
        with FileLock(settings.DATA_FOLDER / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_ADVISORY_LOCK])


def refuse_newer(loader: MigrationLoader, applied: Iterable[tuple[str, str]], what: str) -> None:
    unknown = set(applied) - set(loader.disk_migrations)
    if unknown:
        first = ".".join(min(unknown))
        raise InputError(f"{what} is from a newer version of ElitePLM (it has {first}). Upgrade to use it.")


def prepare_database() -> None:
    with alone():
        executor = MigrationExecutor(connection)
        refuse_newer(executor.loader, executor.loader.applied_migrations, "The database")
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            if executor.loader.applied_migrations and connection.vendor == "sqlite":
                _copy_before_upgrading()
            call_command("migrate", interactive=False, verbosity=0)
            update_groups()


def _copy_before_upgrading() -> None:
    path = settings.DATA_FOLDER / "backups" / f"before-upgrade-{timezone.now():%Y%m%d-%H%M%S}.sqlite3"
    path.parent.mkdir(exist_ok=True)
    own_path = settings.DATABASES["default"]["NAME"]
    try:
        with closing(sqlite3.connect(own_path)) as database, closing(sqlite3.connect(path)) as copy:
            database.backup(copy)
    except sqlite3.Error as error:
        path.unlink(missing_ok=True)
        raise InputError(
            f"The database needs upgrading, but could not be copied first ({error}). Nothing was changed."
        ) from error
    print(f"Upgrading the database. A copy of it is at {path}.", file=sys.stderr)
