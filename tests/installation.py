"""The installed command, run as a user runs it, on a data folder of its own."""

import os
import re
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

COMMAND = Path(sys.executable).with_name("eliteplm")


class Installation:
    def __init__(self, folder, command=COMMAND):
        self.folder, self.command = folder, command
        kept = {
            name: value for name, value in os.environ.items() if name not in ("DJANGO_SETTINGS_MODULE", "DATABASE_URL")
        }
        self.environment = kept | {"ELITEPLM_HOME": str(folder / "home")}
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def run(self, *arguments, check=True):
        command = [self.command, *map(str, arguments)]
        result = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True, timeout=300
        )
        assert not (check and result.returncode), result.stderr
        return result

    @contextmanager
    def serving(self, command="serve", *, until="running at"):
        """Yields the links that the command printed, up to the line that holds `until`."""
        arguments = [self.command, command, "--port", str(self.port)]
        with subprocess.Popen(
            arguments, cwd=self.folder, env=self.environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                printed = ""
                while until not in printed:
                    line = server.stdout.readline()
                    assert line, f"it stopped after printing: {printed}"
                    printed += line
                self.server = server
                yield re.findall(r"http://\S+", printed)
            finally:
                server.terminate()
                server.wait(30)
