"""Jobs, which a client polls and may cancel."""

from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from eliteplm_site.api import shapes
from eliteplm_site.api.base import (
    Resource,
    accepted,
    starts_a_job,
)
from jobs.kinds import KINDS
from jobs.models import Job
from jobs.queue import cancel_job
from workbench.importers import IMPORTERS


def _permission_to_cancel(job: Job) -> str:
    if hasattr(job, "upload"):
        return IMPORTERS[job.upload.kind].permission
    return KINDS[job.kind].permission or "generation.change_run"


class Jobs(Resource):
    """Long work. Poll a job until its status is done, failed or cancelled."""

    subject = "generation.run"
    verbs = {"cancel": "view"}
    queryset = Job.objects.filter(leader=None).order_by("-pk")
    serializer_class = shapes.JobSerializer
    filterset_fields = ["kind", "status"]

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """A queued job stops at once, and a running one after its current step."""
        job = self.get_object()
        if not request.user.has_perm(_permission_to_cancel(job)):
            raise PermissionDenied
        cancel_job(job)
        return accepted(self.get_object())
