"""Run the web server and the workers together, and stop them together."""

import os
import resource
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from http.client import HTTPConnection, HTTPException

from django.conf import settings
from django.db import connection
from filelock import BaseFileLock, FileLock, Timeout

from eliteplm.arguments import parse_list
from eliteplm.errors import InputError
from eliteplm_site.celery import app
from jobs.kinds import MODEL_QUEUE, QUICK_QUEUE
from jobs.tether import start_tethered

_EVERY_ADDRESS = ("0.0.0.0", "::")
_GRACE_SECONDS = 10
_ADDRESS_FILE = "address"
# Each annotator's browser keeps a connection open, and granian accepts no more of them than its backpressure.
_CONNECTIONS = 16_384
_WEB = ("granian", "--interface=wsgi", "--blocking-threads=4", "--log-level=error", "--workers-kill-timeout=5")
# The solo pool, because each job gets a process of its own anyway.
_WORKER = ("celery", "--quiet", "--app=eliteplm_site.celery", "worker", "--pool=solo", "--without-heartbeat")


def site_address() -> str:
    """Where links should point: the configured address, or else the one that was last served."""
    last = settings.DATA_FOLDER / _ADDRESS_FILE
    return str(settings.BASE_URL or (last.exists() and last.read_text()) or "http://127.0.0.1:8000")


def visible_gpus() -> list[str]:
    """NVIDIA GPUs, found without loading torch into this process."""
    if (chosen := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [gpu for gpu in parse_list(chosen) if gpu != "-1"]
    try:
        command = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
        return subprocess.run(command, capture_output=True, text=True, timeout=20, check=True).stdout.split()
    except (OSError, subprocess.SubprocessError):
        return []


def check_port(host: str, port: int) -> str:
    """The address that the host stands for, if the port is free there. granian would share a busy port."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Try another --port.") from error
    return str(address[0])


def serve(
    *,
    host: str,
    port: int,
    on_ready: Callable[[str], None],
    model_workers: int | None = None,
    web_workers: int = 1,
    only: Collection[str] = (),
) -> None:
    """Serve until SIGTERM or Ctrl-C. `on_ready` gets the site's address once it answers.

    `only` names the parts to run here, of "web", "quick" and "model".
    """
    has_web = not only or "web" in only
    address = check_port(host, port) if has_web else host
    local = "127.0.0.1" if host in _EVERY_ADDRESS else host
    name = f"[{local}]" if ":" in local else local
    hosts = [*settings.ALLOWED_HOSTS, name, *([socket.gethostname()] if host in _EVERY_ADDRESS else [])]
    environment = os.environ | {"ELITEPLM_ALLOWED_HOSTS": ",".join(hosts), "ELITEPLM_HOME": str(settings.DATA_FOLDER)}
    own, held = _free_name("-".join(sorted(only)))
    commands = {
        "web server": [
            *_WEB,
            f"--workers={web_workers}",
            f"--backpressure={_CONNECTIONS}",
            "--host",
            address,
            "--port",
            str(port),
            "eliteplm_site.wsgi:application",
        ],
        "quick worker": [*_WORKER, "--queues", QUICK_QUEUE, "--hostname", f"quick-{own}@%h"],
    }
    gpus, devices = visible_gpus(), {}
    for number in range(model_workers or len(gpus) or 1):
        part = f"model worker {number + 1}"
        commands[part] = [*_WORKER, "--queues", MODEL_QUEUE, "--hostname", f"models-{own}-{number + 1}@%h"]
        devices[part] = {"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} if gpus else {}
    commands = {part: command for part, command in commands.items() if not only or part.split()[0] in only}
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: stopping.set())
    _prepare_broker()
    _allow_connections()

    def start(part: str) -> subprocess.Popen[bytes]:
        # granian and Celery import from their working folder, where a user's file could shadow a package.
        return start_tethered(
            *commands[part], cwd=settings.DATA_FOLDER, env=environment | devices.get(part, {}), stdout=sys.stderr
        )

    processes = {part: start(part) for part in commands}
    started = dict.fromkeys(commands, time.monotonic())
    ready = False
    try:
        while not stopping.wait(0.2):
            for part, process in processes.items():
                if process.poll() is None or stopping.is_set():
                    continue
                if process.returncode > 0 and time.monotonic() - started[part] < 10:
                    raise InputError(f"The {part} could not start. Its own message is above.")
                print(f"The {part} stopped, and is being started again.", file=sys.stderr)
                processes[part], started[part] = start(part), time.monotonic()
            if has_web and not ready and (ready := _answers(local, port)):
                url = settings.BASE_URL or f"http://{name}:{port}"
                (settings.DATA_FOLDER / _ADDRESS_FILE).write_text(url)
                on_ready(url)
                connection.close()
    finally:
        _stop(list(processes.values()))
        held.release()


def _free_name(parts: str) -> tuple[str, BaseFileLock]:
    """A worker takes back the jobs of its name. So a restart must get the same name, and a second server another."""
    (folder := settings.DATA_FOLDER / "locks").mkdir(exist_ok=True)
    number = 0
    while True:
        name = f"{parts or 'all'}{(number := number + 1)}"
        with suppress(Timeout):
            (lock := FileLock(folder / f"{socket.gethostname()}-{name}")).acquire(blocking=False)
            return name, lock


def _allow_connections() -> None:
    """The usual limit is 1,024 open files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < _CONNECTIONS:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(_CONNECTIONS, hard if hard > 0 else _CONNECTIONS), hard))


def _prepare_broker() -> None:
    """The SQLite transport makes its tables and queues on first use, and two first users would collide."""
    if settings.CELERY_BROKER_URL.startswith("sqla+"):
        with app.connection_for_write() as broker:
            for queue in (MODEL_QUEUE, QUICK_QUEUE):
                broker.default_channel.queue_declare(queue)


def _answers(host: str, port: int) -> bool:
    probe = HTTPConnection(host, port, timeout=2)
    try:
        probe.request("GET", "/health/")
        probe.getresponse()
    except (OSError, HTTPException):
        return False
    finally:
        probe.close()
    return True


def _stop(processes: list[subprocess.Popen[bytes]]) -> None:
    for process in processes:
        process.terminate()
    deadline = time.monotonic() + _GRACE_SECONDS
    for process in processes:
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
