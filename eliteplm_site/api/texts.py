"""Data sets, outputs, runs, fine-tuned models and jobs."""

from typing import Any

from django.db import transaction
from django.http import HttpResponseBase
from django_filters import CharFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, viewsets
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from eliteplm_site.api import inputs, shapes
from eliteplm_site.api.base import (
    Deletable,
    Resource,
    accepted,
    gives_a_file,
    importing,
    starts_a_job,
    table_file,
    takes_a_file,
)
from generation.admin.tunings import as_download
from generation.datasets.examples import export_dataset, get_dataset
from generation.datasets.outputs import export_outputs
from generation.model_names import folder_or_name
from generation.models import Dataset, Output, Run, Tuning
from generation.runs.launch import Requests, RunRequest, expand_grid, launch_batch, resume_run
from generation.runs.preview import queue_preview
from generation.scores.bertscore import queue_bertscore
from generation.scores.table import dataset_scores
from generation.tuning.launch import delete_tuning, launch_tuning, resume_tuning
from jobs.kinds import KINDS
from jobs.models import Job
from jobs.queue import cancel_job
from workbench.importers import IMPORTERS
from workbench.pages import stream


class Datasets(Deletable, Resource):
    """Sources with their references."""

    subject, queryset, serializer_class = "generation.dataset", Dataset.objects.all(), shapes.DatasetSerializer
    filterset_fields = ["name", "task"]

    @takes_a_file(inputs.DatasetUpload)
    def create(self, request: Request) -> Response:
        """Import a data set. The job's result holds its id."""
        return importing(request, "dataset", inputs.DatasetUpload)

    @extend_schema(responses=shapes.ExampleSerializer(many=True), filters=False)
    @action(detail=True)
    def examples(self, request: Request, pk: str) -> Response:
        return self.page_of(self.get_object().examples.order_by("position"), shapes.ExampleSerializer)

    @gives_a_file()
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """The data set as JSON Lines."""
        dataset = self.get_object()
        return stream(export_dataset(dataset), dataset.name, "jsonl", "application/jsonl")

    @takes_a_file(inputs.OutputsUpload)
    @action(detail=True, methods=["post"])
    def outputs(self, request: Request, pk: str) -> Response:
        """Import texts that were written elsewhere. Each system's run then has a job that scores it."""
        return importing(request, "outputs", inputs.OutputsUpload, dataset=self.get_object().name)

    @gives_a_file(inputs.TableQuery)
    @action(detail=True)
    def scores(self, request: Request, pk: str) -> HttpResponseBase:
        """Every scored system's metrics, as `eliteplm score` gives them, once the runs' jobs are done."""
        scores, kind = dataset_scores(self.get_object()), inputs.TableQuery.of(request.query_params)["format"]
        if kind == "json":
            return Response(scores.as_json())
        return table_file(scores.as_table(), "scores", kind, about=f"the scores on “{scores.dataset}”")

    @takes_a_file(inputs.ScoresUpload)
    @scores.mapping.post
    def import_scores(self, request: Request, pk: str) -> Response:
        """Import your own metric's scores."""
        return importing(request, "scores", inputs.ScoresUpload, dataset=self.get_object().name)

    @starts_a_job(inputs.BertScore)
    @action(detail=True, methods=["post"])
    def bertscore(self, request: Request, pk: str) -> Response:
        """Compute BERTScore for every system."""
        given = inputs.BertScore.of(request.data)
        return accepted(queue_bertscore(self.get_object(), **given))


class _OutputFilter(FilterSet):  # type: ignore[misc]
    dataset, system, id = CharFilter("run__dataset__name"), CharFilter("run__system"), CharFilter("example__key")

    class Meta:
        model = Output
        fields = ["status", "looping", "source_cut"]


class Outputs(mixins.ListModelMixin, viewsets.GenericViewSet[Output]):
    """Systems' texts. `id` is the example's."""

    subject, serializer_class, filterset_class = "generation.run", shapes.OutputSerializer, _OutputFilter
    queryset = (
        Output.objects.filter(run__staged_at=None, run__dataset__staged_at=None)
        .select_related("run", "example")
        .order_by("pk")
    )


class _RunFilter(FilterSet):  # type: ignore[misc]
    dataset, status = CharFilter("dataset__name"), CharFilter("job__status")

    class Meta:
        model = Run
        fields = ["system", "kind"]


def _requests(given: dict[str, Any]) -> Requests:
    return expand_grid([(each.pop("system"), RunRequest(**each)) for each in given["systems"]], given["grid"])


class Runs(Deletable, Resource):
    """One system's texts for one data set."""

    subject, verbs = "generation.run", {"preview": "add"}
    queryset = Run.objects.exclude(kind=Run.Kind.REFERENCE).select_related("dataset", "job").order_by("-pk")
    serializer_class, filterset_class = shapes.RunSerializer, _RunFilter

    @extend_schema(request=inputs.Launch, responses={202: shapes.LaunchedSerializer})
    def create(self, request: Request) -> Response:
        """Launch a run for each system and combination of the grid, or resume or extend them. Each has a job."""
        given = inputs.Launch.of(request.data)
        runs = launch_batch(dataset=get_dataset(given["dataset"]), requests=_requests(given), limit=given.get("limit"))
        return Response(shapes.LaunchedSerializer({"runs": runs}).data, 202)

    @extend_schema(request=inputs.Launch, responses={202: shapes.JobSerializer(many=True)}, filters=False)
    @action(detail=False, methods=["post"], pagination_class=None)
    def preview(self, request: Request) -> Response:
        """Try three examples with each system. A job's result holds the prompts and texts."""
        given = inputs.Launch.of(request.data)
        with transaction.atomic():
            jobs = [queue_preview(get_dataset(given["dataset"]), *each) for each in _requests(given)]
        return Response(shapes.JobSerializer(jobs, many=True).data, 202)

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        resume_run(self.get_object())
        return accepted(self.get_object().job)

    @gives_a_file()
    @action(detail=True)
    def export(self, request: Request, pk: str) -> HttpResponseBase:
        """Its outputs as JSON Lines."""
        run = self.get_object()
        return stream(export_outputs(run.dataset, run.system), str(run), "jsonl", "application/jsonl")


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
