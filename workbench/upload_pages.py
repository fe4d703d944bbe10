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
from workbench.uploads import keep_upload, preview_upload, start_import

_OFFERED = ("id", "source", "reference", "answer", "item", "system", "rater", "text", "status", "opponent")
_LONG = ("criterion", "metric", "value")


def upload_page(
    request: HttpRequest, kind: str, form: type[forms.Form], *, title: str, lead: str, **fixed: Any
) -> HttpResponse:
    def keep(valid: forms.Form) -> HttpResponse:
        options = valid.cleaned_data | fixed
        upload = keep_upload(kind, {role: options.pop(role, None) for role in ("file", "references")}, options)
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
        messages.success(request, job.result["message"])
        for note in job.result["notes"]:
            messages.warning(request, note)
        return redirect(IMPORTERS[upload.kind].result_page, job.result["study"] or job.result["dataset"])
    if request.method == "POST":
        if not (job and job.is_active):
            _take_choices(request, upload)
            if request.POST.get("action") == "import":
                start_import(upload)
        elif request.POST.get("action") == "cancel":
            cancel_job(job)
        return redirect(request.path)

    context: dict[str, Any] = {"upload": upload, "job": job, "poll": request.path, "none": NO_COLUMN}
    if not (job and job.is_active) and not upload.options.get("hub"):
        preview = preview_upload(upload)
        found = preview.file.columns
        offered = [*_OFFERED, *(_LONG if preview.file.measures is None or preview.error else ())]
        context |= {
            "preview": preview,
            "fields": [(name, found[name] or NO_COLUMN) for name in found if name in offered],
        }
    return page(request, "workbench/upload.html", f"Import {upload}", context)


def _take_choices(request: HttpRequest, upload: Upload) -> None:
    """Only what the user changed is fixed, so that the rest is still found by its name."""
    data, options = request.POST, upload.options
    changed = {
        name: data[f"column-{name}"]
        for name in (*_OFFERED, *_LONG)
        if data.get(f"column-{name}") != data.get(f"was-{name}")
    }
    options["columns"] = options.get("columns", {}) | {
        name: header.replace("\0", "") for name, header in changed.items()
    }
    if data.getlist("measure") != data.getlist("was-measure"):
        options["measures"] = [header.replace("\0", "") for header in data.getlist("measure")]
    options |= {
        name: data.get(name, "").replace("\0", "").strip() for name in ("encoding", "sheet", "scales") if name in data
    }
    if isinstance(options.get("scales"), str):
        options["scales"] = options["scales"].split(",")
    if upload.job:
        Job.objects.filter(pk=upload.job.pk).update(error="")
    upload.save()
