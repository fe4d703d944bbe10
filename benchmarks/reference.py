"""Where the benchmarks find their data, and a data folder of their own."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def reference_data():
    if not (folder := os.environ.get("ELITEPLM_REFERENCE_DATA")):
        sys.exit("Set ELITEPLM_REFERENCE_DATA to the folder of reference data.")
    return Path(folder)


def check_out(commit, folder):
    """This repository's files at a commit, in a new folder."""
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=Path(__file__).parents[1], capture_output=True, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def timed(action, *arguments):
    began = time.perf_counter()
    result = action(*arguments)
    return time.perf_counter() - began, result


class Scratch(tempfile.TemporaryDirectory):
    def __enter__(self):
        self.folder = Path(super().__enter__())
        self.environment = os.environ | {
            "ELITEPLM_HOME": self.name,
            "DATABASE_URL": "",
            "CELERY_BROKER_URL": "",
            "USE_HUB_KERNELS": "NO",
            "PYTHONPATH": str(Path(__file__).parents[1]),
            "DJANGO_SETTINGS_MODULE": "eliteplm_site.settings",
            "OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(len(os.sched_getaffinity(0)))),
        }
        return self

    def run(self, *command):
        """Its standard output. `peak_megabytes` is then its memory."""
        with tempfile.TemporaryFile("w+") as errors:
            options = {
                "cwd": self.folder,
                "env": self.environment,
                "stdout": subprocess.PIPE,
                "stderr": errors,
                "text": True,
            }
            process = subprocess.Popen(list(map(str, command)), **options)
            printed = process.stdout.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
            errors.seek(0)
            if process.returncode:
                sys.exit(errors.read())
        self.peak_megabytes = usage.ru_maxrss / 1024
        return printed

    def eliteplm(self, *arguments):
        return self.run(Path(sys.executable).with_name("eliteplm"), *arguments)

    def write_lines(self, name, records):
        with (self.folder / name).open("w") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
