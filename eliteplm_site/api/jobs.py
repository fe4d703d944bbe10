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


class Jobs(Resource):
    """Long work. Poll a job until its status is done, failed or cancelled."""

    subject, verbs = "generation.run", {"cancel": "view"}
    queryset, serializer_class = Job.objects.filter(leader=None).order_by("-pk"), shapes.JobSerializer
    filterset_fields = ["kind", "status"]

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """A queued job stops at once, and a running one after its current step."""
        job, user = self.get_object(), request.user
        needed = KINDS[job.kind].permission or "generation.change_run"
        if not user.has_perm(IMPORTERS[job.upload.kind].permission if hasattr(job, "upload") else needed):
            raise PermissionDenied
        cancel_job(job)
        return accepted(self.get_object())
