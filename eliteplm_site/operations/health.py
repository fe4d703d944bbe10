"""Is this installation well? The routes answer machines, and `eliteplm doctor` people."""

import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache

from eliteplm.readers.limits import size
from eliteplm.wording import count
from eliteplm_site.celery import app
from eliteplm_site.operations.database import refuse_newer
from jobs.kinds import MODEL_QUEUE, QUICK_QUEUE
from jobs.models import Worker
from jobs.queue import SILENCE

OK = "ok"
WARNING = "warning"
FAILED = "failed"
_LOW_DISK = 5 * 2**30
_NO_DISK = 50 * 2**20
_PRODUCTS = {"sqlite": "SQLite", "postgresql": "PostgreSQL"}
_WORKERS_TABLE = "generation_worker"


@dataclass(frozen=True)
class Finding:
    name: str
    state: str
    detail: str


def _database() -> tuple[str, str]:
    executor = MigrationExecutor(connection)
    refuse_newer(executor.loader, executor.loader.applied_migrations, "It")
    product = _PRODUCTS.get(connection.vendor, connection.vendor)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return WARNING, f"{product} answers. The next command will create or upgrade its tables."
    return OK, f"{product} answers, and is up to date."


def _broker() -> tuple[str, str]:
    with app.connection_for_write(connect_timeout=3) as broker:
        broker.ensure_connection(max_retries=0)
        return OK, f"{broker.as_uri()} answers."


def _living_workers() -> list[Worker]:
    if _WORKERS_TABLE not in connection.introspection.table_names():
        return []
    return list(Worker.objects.filter(seen_at__gte=timezone.now() - SILENCE))


def _workers() -> tuple[str, str]:
    workers = _living_workers()
    idle = []
    for queue in (MODEL_QUEUE, QUICK_QUEUE):
        if not any(queue in worker.queues for worker in workers):
            idle.append(queue)
    if idle:
        return WARNING, f"None takes the {' or '.join(idle)} queue, so queued work waits. `eliteplm serve` starts them."
    names = ", ".join(worker.name for worker in workers)
    return OK, f"{count(len(workers), 'worker')}: {names}."


def _gpu() -> tuple[str, str]:
    script = "from eliteplm.engines import hardware; print(hardware.describe())"
    process = subprocess.run([sys.executable, "-P", "-c", script], capture_output=True, text=True, check=True)
    return OK, process.stdout.strip()


def _disk() -> tuple[str, str]:
    free = shutil.disk_usage(settings.DATA_FOLDER).free
    detail = f"{size(free)} free in {settings.DATA_FOLDER}."
    if free < _NO_DISK:
        return FAILED, detail
    if free < _LOW_DISK:
        return WARNING, detail
    return OK, detail


def _wordnet() -> tuple[str, str]:
    from eliteplm.metrics.wordnet import load_wordnet

    wordnet = load_wordnet()
    if wordnet:
        return OK, f"Version {wordnet.get_version()}."
    return (
        WARNING,
        "Not found, so METEOR matches no synonyms. Install wordnet-base, or run `python -m nltk.downloader wordnet`.",
    )


_CHECKS: dict[str, Callable[[], tuple[str, str]]] = {
    "database": _database,
    "broker": _broker,
    "workers": _workers,
    "gpu": _gpu,
    "disk": _disk,
    "wordnet": _wordnet,
}


def examine(*names: str) -> Iterator[Finding]:
    for name in names or _CHECKS:
        try:
            state, detail = _CHECKS[name]()
        except Exception as error:  # whatever goes wrong is the finding
            first_line = str(error).strip().partition("\n")[0]
            state = FAILED
            detail = first_line or type(error).__name__
        yield Finding(name, state, detail)


@never_cache
def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": OK})


@never_cache
def ready(request: HttpRequest) -> HttpResponse:
    """Whether ratings can be taken. That needs no broker, so a broker that is down must not turn annotators away."""
    try:
        Worker.objects.exists()
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    disk_state, _ = _disk()
    if disk_state == FAILED:
        return JsonResponse({"status": "the disk is full"}, status=503)
    return JsonResponse({"status": OK})
