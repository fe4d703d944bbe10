"""Keep uploaded files until their import has been previewed and done."""

import shutil
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.utils import timezone

from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from jobs.attempt import Attempt, claim_job
from jobs.models import Job
from jobs.queue import queue_job
from workbench.folders import check_hub_name
from workbench.importers import IMPORTERS, Files
from workbench.models import Upload

_KEPT = timedelta(days=1)
_SMALL_BYTES = 500_000
_SHOWN, _SAMPLED = 5, 200


def keep_upload(kind: str, files: Mapping[str, UploadedFile | None], options: Mapping[str, Any]) -> Upload:
    if hub := options.get("hub"):
        check_hub_name(hub)
    if bool(hub) == bool(files.get("file")):
        raise InputError(
            "Give a file, or a data set of the hub, and not both." if kind == "dataset" else "Give a file."
        )
    return keep_files(kind, files, options)


def keep_files(kind: str, files: Mapping[str, UploadedFile | None], options: Mapping[str, Any]) -> Upload:
    for old in Upload.objects.filter(created_at__lt=timezone.now() - _KEPT).exclude(
        job__status__in=["queued", "running"]
    ):
        shutil.rmtree(old.folder, ignore_errors=True)
        old.delete()
    given = {role: file for role, file in files.items() if file}
    upload = Upload(kind=kind, names={role: file.name for role, file in given.items()}, options=dict(options))
    upload.folder.mkdir(parents=True)
    for role, file in given.items():
        with (upload.folder / role).open("wb") as copy:
            copy.writelines(file.chunks())
    upload.save()
    return upload


def _files(upload: Upload, sample: int | None = None) -> Files:
    options = upload.options
    if options.get("hub"):
        return Files(InputFile(options["hub"], b""))
    settings = (options.get("encoding", ""), options.get("sheet", ""), sample)
    return Files(**{role: InputFile(name, upload.folder / role, *settings) for role, name in upload.names.items()})


def _is_small(upload: Upload) -> bool:
    if upload.options.get("hub"):
        return False
    try:
        return _files(upload).file.content.size <= _SMALL_BYTES
    except InputError:
        return True


@dataclass(frozen=True)
class Preview:
    """`total` is None where only the start of the file was read."""

    file: InputFile
    rows: list[Mapping[str, object]]
    total: int | None
    notes: list[str]
    error: str


def preview_upload(upload: Upload) -> Preview:
    rows: list[Mapping[str, object]] = []
    files, total, error = _files(upload, None if (whole := _is_small(upload)) else _SAMPLED), None, ""
    try:
        stream = iter(IMPORTERS[upload.kind].preview(files, upload.options))
        rows += islice(stream, _SHOWN)
        total = len(rows) + sum(1 for _ in stream) if whole else None
    except InputError as refusal:
        error = str(refusal)
    return Preview(files.file, rows, total, files.notes, error)


def start_import(upload: Upload) -> Job:
    """Queue the import. A small one is done at once, so that it needs no worker."""
    if upload.job and upload.job.status not in (Job.Status.FAILED, Job.Status.CANCELLED):
        return upload.job
    small = _is_small(upload)
    upload.job = queue_job(upload.job, kind="import", arguments={"upload_id": upload.pk}, dispatch=not small)
    upload.save()
    if small and (attempt := claim_job(upload.job.pk)):
        attempt.execute()
        upload.job.refresh_from_db()
    return upload.job


def execute(attempt: Attempt, *, upload_id: int) -> None:
    upload, last = Upload.objects.get(pk=upload_id), time.monotonic()

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal last
        if not done or time.monotonic() - last > 0.5:  # the start of a stage is the last chance to cancel some
            attempt.report(stage=stage, done=done, total=total)
            last = time.monotonic()

    attempt.report(stage="Reading", done=0, total=0)
    files = _files(upload)
    imported = IMPORTERS[upload.kind].store(files, upload.options, progress)
    result = {"message": imported.message, "notes": files.notes, "dataset": imported.dataset, "study": imported.study}
    with attempt.storing(result=result, done=0, total=0):
        for follow_up in imported.follow_ups:
            follow_up.queue()
        attempt.end(Job.Status.DONE)
    shutil.rmtree(upload.folder, ignore_errors=True)
