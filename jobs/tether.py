"""Processes that end with their parent, however it dies: `python -P -m jobs.tether MODULE ...`.

The parent holds the other end of the process's standard input, and the system closes that even after SIGKILL.
"""

import os
import runpy
import signal
import subprocess
import sys
import threading
from typing import Any


def start_tethered(module: str, *arguments: str, **options: Any) -> "subprocess.Popen[bytes]":
    # Without -P, a generation.py in the user's folder would shadow our package.
    command = [sys.executable, "-P", "-m", "jobs.tether", module, *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, **options)


def _wait_for_the_parent(pipe: int) -> None:
    os.read(pipe, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    parents_pipe = os.dup(0)
    threading.Thread(target=_wait_for_the_parent, args=[parents_pipe], daemon=True).start()
    no_input = os.open(os.devnull, os.O_RDONLY)
    os.dup2(no_input, 0)
    del sys.argv[0]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
