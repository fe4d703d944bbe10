"""The steps that every upload shares: send the file, check how it was read, and follow the import."""

from typing import Any
from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from eliteplm.readers.rows import NO_COLUMN
from jobs.models import Job
from jobs.queue import cancel_job
from workbench.importers import IMPORTERS
from workbench.models import Upload
from workbench.pages import form_page, job_status, page, posted
from workbench.uploads import Preview, keep_upload, preview_upload, start_import

_OFFERED = ("id", "source", "reference", "answer", "item", "system", "rater", "text", "status", "opponent")
_LONG = ("criterion", "metric", "value")


def upload_page(
    request: HttpRequest, kind: str, form: type[forms.Form], *, title: str, lead: str, **fixed: Any
) -> HttpResponse:
    def keep(valid: forms.Form) -> HttpResponse:
        options = valid.cleaned_data | fixed
        files = {"file": options.pop("file", None), "references": options.pop("references", None)}
        upload = keep_upload(kind, files, options)
        if options.get("hub"):
            start_import(upload)
        return redirect("upload", upload.key)

    return form_page(request, form(**posted(request)), keep, title=title, lead=lead, verb="Continue")


def review(request: HttpRequest, key: UUID) -> HttpResponse:
    upload = get_object_or_404(Upload.objects.select_related("job"), key=key, kind__in=IMPORTERS)
    if not request.user.has_perm(IMPORTERS[upload.kind].permission):
        raise PermissionDenied
    job = upload.job
    if request.headers.get("HX-Request"):
        return job_status(request, job)
    if job and job.status == Job.Status.DONE:
        return _show_result(request, upload, job)
    if request.method == "POST":
        _act(request, upload)
        return redirect(request.path)

    context: dict[str, Any] = {"upload": upload, "job": job, "poll": request.path, "none": NO_COLUMN}
    is_importing = job is not None and job.is_active
    if not is_importing and not upload.options.get("hub"):
        preview = preview_upload(upload)
        context["preview"] = preview
        context["fields"] = _offered_fields(preview)
    return page(request, "workbench/upload.html", f"Import {upload}", context)


def _show_result(request: HttpRequest, upload: Upload, job: Job) -> HttpResponse:
    messages.success(request, job.result["message"])
    for note in job.result["notes"]:
        messages.warning(request, note)
    return redirect(IMPORTERS[upload.kind].result_page, job.result["study"] or job.result["dataset"])


def _act(request: HttpRequest, upload: Upload) -> None:
    action = request.POST.get("action")
    if upload.job and upload.job.is_active:
        if action == "cancel":
            cancel_job(upload.job)
        return
    _take_choices(request, upload)
    if action == "import":
        start_import(upload)


def _offered_fields(preview: Preview) -> list[tuple[str, str]]:
    """Each field whose column the user may choose, with the column that was found for it."""
    offered = list(_OFFERED)
    if preview.file.measures is None or preview.error:
        offered.extend(_LONG)
    return [(name, header or NO_COLUMN) for name, header in preview.file.columns.items() if name in offered]


def _take_choices(request: HttpRequest, upload: Upload) -> None:
    """Only what the user changed is fixed, so that the rest is still found by its name."""
    data = request.POST
    options = upload.options
    columns = options.setdefault("columns", {})
    for name in (*_OFFERED, *_LONG):
        if data.get(f"column-{name}") != data.get(f"was-{name}"):
            columns[name] = _without_nulls(data[f"column-{name}"])
    if data.getlist("measure") != data.getlist("was-measure"):
        options["measures"] = [_without_nulls(header) for header in data.getlist("measure")]
    for name in ("encoding", "sheet"):
        if name in data:
            options[name] = _without_nulls(data.get(name, "")).strip()
    for name in ("scales", "lower_is_better", "no_better_side"):
        if name in data:
            options[name] = _without_nulls(data.get(name, "")).strip().split(",")
    if upload.job:
        Job.objects.filter(pk=upload.job.pk).update(error="")
    upload.save()


def _without_nulls(text: str) -> str:
    return text.replace("\0", "")
