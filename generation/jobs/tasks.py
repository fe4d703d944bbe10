"""The worker's side: claim a job, run it in a fresh process, and sweep for lost ones."""

import logging
import signal
import subprocess
import threading
import time
from typing import Any

from celery import shared_task, signals
from django.db import connection
from django.utils import timezone

from generation.jobs.attempt import claim_job
from generation.jobs.queue import TASK_NAME, recover_job, sweep
from generation.jobs.tether import start_tethered
from generation.models import Worker

logger = logging.getLogger(__name__)

_SWEEP_SECONDS = 10
_children: set[subprocess.Popen[bytes]] = set()
_stopping = threading.Event()


def run_job(job_id: int) -> None:
    """A child process gives the GPU's memory back when it ends, and cannot take the worker down with it."""
    if _stopping.is_set() or (attempt := claim_job(job_id)) is None:
        return
    connection.close()
    with start_tethered("generation.jobs.child", str(job_id), str(attempt.number)) as child:
        _children.add(child)
        if _stopping.is_set():
            child.terminate()
        code = child.wait()
        _children.discard(child)
    if code in (-signal.SIGTERM, -signal.SIGINT):
        crash = ""  # a shutdown is not the job's fault
    elif code == -signal.SIGKILL:
        crash = "the system killed its process, which usually means that memory ran out"
    else:
        crash = f"its process ended with status {code}; the log has the details"
    recover_job(job_id, attempt.number, crash=crash)


def _sweep_for_ever(name: str, queues: list[str]) -> None:
    at_start = True
    while True:
        try:
            Worker.objects.update_or_create(name=name, defaults={"queues": queues, "seen_at": timezone.now()})
            sweep(at_start=at_start)
            at_start = False
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
        connection.close()
        time.sleep(_SWEEP_SECONDS)


def _start_sweeping(sender: Any, **_: object) -> None:
    queues = list(sender.app.amqp.queues.consume_from)
    threading.Thread(target=_sweep_for_ever, args=[sender.hostname, queues], daemon=True).start()


def _stop_children(**_: object) -> None:
    _stopping.set()
    for child in list(_children):
        child.terminate()


shared_task(name=TASK_NAME)(run_job)
signals.worker_ready.connect(_start_sweeping)
signals.worker_shutting_down.connect(_stop_children)
