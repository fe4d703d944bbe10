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

    subject = "generation.tuning"
    serializer_class = shapes.TuningSerializer
    queryset = Tuning.objects.select_related("dataset", "job")
    filterset_fields = ["name", "base"]

    @extend_schema(request=inputs.Training, responses={202: shapes.TuningSerializer})
    def create(self, request: Request) -> Response:
        """Start fine-tuning. Once its job is done, runs take the model by its name."""
        given = inputs.Training.of(request.data)
        given["dataset"] = get_dataset(given["dataset"])
        if "validation" in given:
            given["validation"] = get_dataset(given["validation"])
        recipe = dict(given.pop("recipe", {}))
        tuning = launch_tuning(**given, **recipe)
        return Response(shapes.TuningSerializer(tuning).data, 202)

    def perform_destroy(self, instance: Any) -> None:
        delete_tuning(instance)

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        tuning = self.get_object()
        resume_tuning(tuning)
        return accepted(tuning.job)

    @gives_a_file()
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """The model's folder, as a zip file."""
        tuning = self.get_object()
        folder_or_name(tuning.name)  # it refuses a model that has not finished
        return as_download(tuning)
