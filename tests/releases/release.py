"""A release's dump, turned back into the data folder, database or backup that it was made from."""

import gzip
import io
import json
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import psycopg

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/surface.txt"))

MIGRATE = """
import json, sys, django
django.setup()
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
MigrationExecutor(connection).migrate([tuple(each) for each in json.loads(sys.argv[1])])
"""


def python(site, *arguments):
    environment = site.environment | {"DJANGO_SETTINGS_MODULE": "eliteplm_site.settings"}
    command = [sys.executable, *map(str, arguments)]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], env=environment, capture_output=True, text=True)
    assert not result.returncode, result.stderr
    return result.stdout


def rows_of_backup(path):
    """For each table, its rows as dictionaries."""
    tables = {}
    with tarfile.open(path) as archive:
        for name, table in json.load(archive.extractfile("manifest.json"))["tables"].items():
            with gzip.open(archive.extractfile(f"tables/{name}.jsonl.gz")) as lines:
                tables[name] = [dict(zip(table["columns"], json.loads(line), strict=True)) for line in lines]
    return tables


class Release:
    def __init__(self, folder, stand_ins):
        self.folder = folder
        self.stand_ins = stand_ins

    def read(self, path):
        return self.stand_ins.take_out((self.folder / path).read_text())

    def files(self, pattern):
        return [path.relative_to(self.folder) for path in sorted(self.folder.glob(pattern))]

    def write_backup(self, target):
        with tarfile.open(target, "w") as archive:
            for path in self.files("backup/secret_key") + self.files("backup/**/*.json*"):
                entry = tarfile.TarInfo(str(path.relative_to("backup")))
                content = self.read(path).encode()
                if path.suffix == ".jsonl":
                    entry.name += ".gz"
                    content = gzip.compress(content)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        return target

    def write_data_folder(self, site):
        for path in self.files("home/uploads/*/*"):
            (site.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (site.folder / path).write_text(self.read(path))
        url = site.environment.get("DATABASE_URL")
        with closing(sqlite3.connect(":memory:" if url else site.folder / "home/eliteplm.sqlite3")) as database:
            database.executescript(self.read("home/eliteplm.sql"))
            if url:
                migrations = database.execute("SELECT app, name FROM django_migrations ORDER BY id").fetchall()
                python(site, "-c", MIGRATE, json.dumps(list(dict(migrations).items())))
                _copy_to_postgres(database, url)


def _copy_to_postgres(database, url):
    own_tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT IN (?, ?)"
    with psycopg.connect(url) as target:
        target.execute("SET TIME ZONE 'UTC'")
        for (table,) in database.execute(own_tables, ["sqlite_sequence", "django_migrations"]).fetchall():
            rows = database.execute(f"SELECT * FROM {table}")
            columns = [f'"{column[0]}"' for column in rows.description]
            with target.cursor().copy(f"COPY {table} ({', '.join(columns)}) FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            if '"id"' in columns:
                target.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), MAX(id)) FROM {table}")
