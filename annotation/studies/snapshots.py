"""Analyse a large study in a worker, so that its pages stay quick and its annotators do not wait behind them."""

import hashlib
from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from annotation.blind.models import Response
from annotation.studies.models import Snapshot, Study
from jobs.attempt import Attempt
from jobs.models import Job
from jobs.queue import queue_job

LARGE = 20_000
"""Items or ratings. An analysis of this many takes a second or two."""
_KEPT = timedelta(days=1)


def is_large(study: Study) -> bool:
    responses = Response.objects.filter(assignment__participant__campaign=study.campaign_id)
    return study.campaign.size > LARGE or responses[LARGE:].exists()


def snapshot(study: Study, function: str, argument: str = "", *, since: datetime) -> Snapshot:
    """What the named function of a study and `argument` last gave, if anything.

    It is computed again unless it is newer than `since`. After a researcher's decision, such as an exclusion, an
    older result is not given at all.
    """
    key = hashlib.sha256(f"{function} {argument}".encode()).hexdigest()
    decided = study.events.order_by("pk").values_list("at", flat=True).last() or study.created_at
    with transaction.atomic():
        found, _ = Snapshot.objects.select_for_update().get_or_create(study=study, key=key)
        if found.as_of and found.as_of < decided:
            found.content = found.as_of = None
        job = found.job
        has_failed = job and job.status == Job.Status.FAILED and job.seen_at >= since
        if not (has_failed or (job and job.is_active) or (found.as_of and found.as_of >= since)):
            arguments = {"snapshot_id": found.pk, "function": function, "argument": argument}
            found.job = queue_job(job, kind="analyse", arguments=arguments)
            found.save(update_fields=["job"])
    return found


def forget(study: Study, *, before: datetime | None = None) -> None:
    found = study.snapshots.filter(as_of__lt=before) if before else study.snapshots.all()
    # The jobs are locked first, as their workers lock them.
    jobs = list(Job.objects.select_for_update().filter(pk__in=found.values("job")).values_list("pk", flat=True))
    found.only("pk").delete()
    Job.objects.filter(pk__in=jobs).delete()


def execute(attempt: Attempt, *, snapshot_id: int, function: str, argument: str) -> None:
    attempt.report(stage="Analysing")
    # A backup holds jobs but no snapshots, so after a restore the id alone could name another study's.
    study, began = Study.objects.filter(snapshots=snapshot_id, snapshots__job=attempt.job_id).first(), timezone.now()
    if study is None:
        return
    content = import_string(function)(study, argument)
    with attempt.storing():
        Snapshot.objects.filter(pk=snapshot_id).update(content=content, as_of=began)
        forget(study, before=began - _KEPT)
