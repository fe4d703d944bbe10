"""Make a release's files with that release's own code: `python -m tests.releases.make v1 eb32b80`.

It runs the folder's `populate.py` under that commit, and writes what it stored as text. Run it once, at the release.
"""

import gzip
import os
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.reference import check_out
from tests.releases.stand_ins import StandIns

HERE = Path(__file__).parent


def run_in_release(scratch, script):
    environment = os.environ | {
        "PYTHONPATH": str(scratch / "code"),
        "ELITEPLM_HOME": str(scratch / "home"),
        "ELITEPLM_SECRET_KEY": "the key of a test installation",
        "DJANGO_SETTINGS_MODULE": "eliteplm_site.settings",
        "DATABASE_URL": "",
        "CELERY_BROKER_URL": "",
    }
    command = [sys.executable, "-P", script]
    return subprocess.run(command, cwd=scratch, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def stored_files(scratch):
    """Each file to keep, by its place in the release's folder."""
    with closing(sqlite3.connect(scratch / "home/eliteplm.sqlite3")) as database:
        yield "home/eliteplm.sql", "".join(f"{line}\n" for line in database.iterdump())
    for path in (scratch / "home/uploads").glob("*/*"):
        yield path.relative_to(scratch), path.read_text()
    with tarfile.open(scratch / "backup.tar") as archive:
        for member in archive:
            content = archive.extractfile(member).read()
            if member.name.endswith(".gz"):
                content = gzip.decompress(content)
            yield f"backup/{member.name.removesuffix('.gz')}", content.decode()
    for path in (scratch / "out").rglob("*.*"):
        yield path.relative_to(scratch / "out"), path.read_text()


def make(name, commit):
    target = HERE / name
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        check_out(commit, scratch / "code")
        run_in_release(scratch, target / "populate.py")
        for old in target.iterdir():
            if old.is_dir():
                shutil.rmtree(old)
        stand_ins = StandIns(scratch / "models", scratch / "models/families")
        for place, text in stored_files(scratch):
            (target / place).parent.mkdir(parents=True, exist_ok=True)
            (target / place).write_text(stand_ins.put_in(text))
        (target / "surface.txt").write_text(run_in_release(scratch, HERE / "surface.py"))


if __name__ == "__main__":
    make(*sys.argv[1:])
