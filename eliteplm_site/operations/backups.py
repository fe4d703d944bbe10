"""A whole installation in one tar file, which restores onto either kind of database.

It holds `manifest.json`, a gzipped JSON Lines file for each table, the secret key, and the fine-tuned models.
"""

import base64
import gzip
import io
import json
import os
import re
import shutil
import tarfile
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from django.apps import apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import IntegrityError, connection, models, transaction
from django.db.migrations.executor import MigrationExecutor

from eliteplm import __version__
from eliteplm.errors import InputError
from eliteplm.readers.unpacking import reading
from eliteplm_site.operations.database import alone, prepare_database, refuse_newer
from generation.models import Tuning
from workbench.log import record, record_export
from workbench.staging import chunks, insert

FORMAT = "eliteplm-backup"
VERSION = 1
# Sign-ins, counters and snapshots are not worth keeping, and an upload's files are gone.
_LEFT_OUT = ("django_session", "eliteplm_site_tries", "generation_upload", "generation_worker", "studies_snapshot")
# A new database has rows in these already.
_SEEDED = ("django_content_type", "auth_permission", "eliteplm_site_action")


def _tables(registry: Any) -> dict[str, Any]:
    return {
        model._meta.db_table: model
        for model in registry.get_models(include_auto_created=True)
        if model._meta.db_table not in _LEFT_OUT
    }


def _columns(model: Any) -> list[str]:
    return [field.attname for field in model._meta.get_fields() if field.concrete and not field.many_to_many]


@contextmanager
def _snapshot() -> Iterator[None]:
    """One view of all tables, which holds up no writer. `atomic` would take SQLite's write lock."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _plain(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, datetime):
        return value.isoformat()
    return str(value)


def _add(archive: tarfile.TarFile, name: str, content: IO[bytes]) -> None:
    entry = tarfile.TarInfo(name)
    entry.size = content.seek(0, os.SEEK_END)
    content.seek(0)
    archive.addfile(entry, content)


def back_up(target: Path) -> int:
    """Returns the number of rows. The file appears only once it is whole."""
    with reading(str(target)), tempfile.TemporaryDirectory(dir=target.absolute().parent) as scratch:
        partial = Path(scratch, "backup")
        partial.touch(mode=0o600)
        with tarfile.open(partial, "w") as archive:
            rows = _add_everything(archive, scratch)
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(target)
    record_export("a backup of everything")
    return rows


def _add_everything(archive: tarfile.TarFile, scratch: str) -> int:
    tables = {}
    with _snapshot():
        applied = list(MigrationExecutor(connection).loader.applied_migrations)
        for table, model in _tables(apps).items():
            tables[table] = _add_table(archive, table, model, scratch)
        finished = [each.folder for each in Tuning.objects.all() if each.folder.is_dir()]
    for folder in finished:
        archive.add(folder, f"models/{folder.name}")
    manifest = {"format": FORMAT, "version": VERSION, "eliteplm": __version__, "migrations": applied, "tables": tables}
    _add(archive, "secret_key", io.BytesIO(settings.SECRET_KEY.encode()))
    _add(archive, "manifest.json", io.BytesIO(json.dumps(manifest).encode()))
    return sum(table["rows"] for table in tables.values())


def _add_table(archive: tarfile.TarFile, table: str, model: Any, scratch: str) -> dict[str, Any]:
    """Returns the table's entry in the manifest."""
    columns = _columns(model)
    # Not the model's manager, which may hide rows.
    every_row: models.QuerySet[Any] = models.QuerySet(model)
    rows = every_row.order_by("pk").values_list(*columns)
    written = 0
    with tempfile.TemporaryFile(dir=scratch) as packed:
        with gzip.open(packed, "wt", compresslevel=1) as lines:
            for row in rows.iterator(500):
                lines.write(json.dumps(row, default=_plain) + "\n")
                written += 1
        _add(archive, f"tables/{table}.jsonl.gz", packed)
    return {"columns": columns, "rows": written}


def _member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    content = archive.extractfile(name)
    if content is None:
        raise KeyError(name)
    return content


def restore(source: Path) -> int:
    """Fill an empty installation, as of the backup's version, and then upgrade it. Returns the number of rows."""
    try:
        with reading(str(source)), tarfile.open(source) as archive, alone():
            manifest = json.load(_member(archive, "manifest.json"))
            if manifest["format"] != FORMAT or manifest["version"] > VERSION:
                raise InputError(f"{source}: it is not a backup that this version can read. Upgrade ElitePLM.")
            executor = MigrationExecutor(connection)
            applied = [tuple(each) for each in manifest["migrations"]]
            refuse_newer(executor.loader, applied, str(source))
            _check_empty()
            registry = _migrate_to(executor, applied)
            with transaction.atomic():
                _load(archive, manifest, _tables(registry))
                _copy_files(archive)
    except InputError:
        raise
    except (KeyError, ValueError, TypeError, IntegrityError) as error:
        raise InputError(
            f"{source}: it is not a whole backup ({type(error).__name__}: {error}). Nothing was restored."
        ) from error
    prepare_database()
    record("restore", "Restored a backup")
    return sum(table["rows"] for table in manifest["tables"].values())


def _migrate_to(executor: MigrationExecutor, applied: list[tuple[str, str]]) -> Any:
    """Give the database the tables that the backup had. Returns the models as they were then."""
    last_of_each_app = dict(sorted(applied))
    latest = list(last_of_each_app.items())
    newer_apps = executor.loader.migrated_apps - set(last_of_each_app)
    undone = [(app, None) for app in newer_apps]
    executor.migrate([*latest, *undone])
    return executor.loader.project_state(latest).apps


def _check_empty() -> None:
    existing = set(connection.introspection.table_names())
    must_be_empty = set(_tables(apps)) - set(_SEEDED)
    with connection.cursor() as cursor:
        for table in sorted(existing & must_be_empty):
            cursor.execute(f'SELECT 1 FROM "{table}" LIMIT 1')
            if cursor.fetchone():
                raise InputError("This installation is in use. Restore into an empty data folder or database.")


def _load(archive: tarfile.TarFile, manifest: dict[str, Any], tables: dict[str, Any]) -> None:
    with connection.cursor() as cursor:
        for table in _SEEDED:
            cursor.execute(f'DELETE FROM "{table}"')
        for table, model in tables.items():
            _load_table(archive, table, model, manifest["tables"][table])
        for statement in connection.ops.sequence_reset_sql(no_style(), list(tables.values())):
            cursor.execute(statement)
    connection.check_constraints()


def _load_table(archive: tarfile.TarFile, table: str, model: Any, entry: dict[str, Any]) -> None:
    fields = [model._meta.get_field(name) for name in entry["columns"]]
    columns = " ".join(field.column for field in fields)
    with gzip.open(_member(archive, f"tables/{table}.jsonl.gz"), "rt") as lines:
        for chunk in chunks(lines):
            rows = (_stored_row(fields, line) for line in chunk)
            insert(model, columns, rows)
    if models.QuerySet(model).count() != entry["rows"]:
        raise ValueError(f"{table} lacks rows")


def _stored_row(fields: list["models.Field[Any, Any]"], line: str) -> list[object]:
    row = []
    for field, written in zip(fields, json.loads(line), strict=True):
        value = field.to_python(written)
        row.append(field.get_db_prep_save(value, connection))
    return row


def _copy_files(archive: tarfile.TarFile) -> None:
    for member in archive:
        # Only names of our own making are used, so that an archive cannot write elsewhere.
        if member.isfile() and re.fullmatch(r"secret_key|models/[0-9a-f]{32}/\w[\w.-]*", member.name):
            path = settings.DATA_FOLDER / member.name
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as copy:
                shutil.copyfileobj(_member(archive, member.name), copy)
