"""Fine-tuned models."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from eliteplm_site.api import inputs, shapes
from eliteplm_site.api.base import (
    Deletable,
    Resource,
    accepted,
    gives_a_file,
    starts_a_job,
)
from generation.admin.tunings import as_download
from generation.datasets.examples import get_dataset
from generation.model_names import folder_or_name
from generation.models import Tuning
from generation.tuning.launch import delete_tuning, launch_tuning, resume_tuning


class Models(Deletable, Resource):
    """Models that are fine-tuned here."""

    subject, serializer_class = "generation.tuning", shapes.TuningSerializer
    queryset, filterset_fields = Tuning.objects.select_related("dataset", "job"), ["name", "base"]

    @extend_schema(request=inputs.Training, responses={202: shapes.TuningSerializer})
    def create(self, request: Request) -> Response:
        """Start fine-tuning. Once its job is done, runs take the model by its name."""
        given = inputs.Training.of(request.data)
        given |= {key: get_dataset(given[key]) for key in ("dataset", "validation") if key in given}
        recipe = dict(given.pop("recipe", {}))
        return Response(shapes.TuningSerializer(launch_tuning(**given, **recipe)).data, 202)

    def perform_destroy(self, instance: Any) -> None:
        delete_tuning(instance)

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        resume_tuning(tuning := self.get_object())
        return accepted(tuning.job)

    @gives_a_file()
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """The model's folder, as a zip file."""
        folder_or_name((tuning := self.get_object()).name)
        return as_download(tuning)
