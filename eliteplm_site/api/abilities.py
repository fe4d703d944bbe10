"""Tasks, evaluations and the profile."""

from typing import Any

from django.http import HttpResponseBase
from django_filters import CharFilter, FilterSet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from eliteplm.abilities.trial import MODES
from eliteplm.readers import InputFile
from eliteplm_site.api import inputs
from eliteplm_site.api.base import Deletable, Resource, accepted, gives_a_file, starts_a_job, table_file, takes_a_file
from eliteplm_site.api.conventions import Input
from eliteplm_site.api.shapes import JobSerializer
from evaluation import profile as profiles
from evaluation.importing import queue_import, store_words, stored_data
from evaluation.launching import Suite, delete_evaluation, launch_suite, resume
from evaluation.models import Evaluation, TaskData
from evaluation.results import export_predictions
from workbench.pages import stream


class TaskUpload(Input):
    task = serializers.CharField(default="all", help_text="A task's name, or an ability or `all` for a zip of several.")
    file = serializers.FileField(required=False)
    train = serializers.FileField(required=False)
    spec = serializers.FileField(required=False, help_text="A task of your own, in YAML.")
    hub = serializers.BooleanField(default=False)


class Entrant(Input):
    system = serializers.CharField()
    model = serializers.CharField()


def _names(**options: Any) -> Any:
    return serializers.ListField(child=serializers.CharField(), **options)


class SuiteLaunch(Input):
    tasks = _names(help_text="Stored tasks, abilities, or `all`.")
    systems = Entrant(many=True)
    mode = serializers.ChoiceField(MODES, default="auto")
    limit = serializers.IntegerField(required=False)
    labels = _names(required=False)
    vocabulary = _names(required=False, help_text="The words to rank.")
    common_vocabulary = serializers.BooleanField(default=False)
    train_sizes = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=100)
    seeds = serializers.IntegerField(default=1, min_value=1, max_value=100)
    after = serializers.ListField(child=_names(min_length=1), default=list, max_length=100)
    floor = serializers.BooleanField(default=False)
    epochs = serializers.IntegerField(required=False)
    learning_rate = serializers.FloatField(required=False)
    batch_size = serializers.IntegerField(required=False)
    max_tokens = serializers.IntegerField(required=False)
    seed = serializers.IntegerField(required=False)


class ProfileQuery(inputs.TableQuery):
    system = _names(default=list)
    table = serializers.ChoiceField(list(profiles.TABLES), required=False, help_text="Without it, all of them as JSON.")


class TaskSerializer(serializers.ModelSerializer[TaskData]):
    class Meta:
        model = TaskData
        fields = ["id", "name", "definition", "size", "train_size", "created_at"]


class EvaluationSerializer(serializers.ModelSerializer[Evaluation]):
    task = serializers.CharField(source="data.spec.name")
    data_name = serializers.CharField(source="data.name")
    cannot_take = serializers.SerializerMethodField()
    job = JobSerializer(allow_null=True)

    def get_cannot_take(self, evaluation: Evaluation) -> str | None:
        return evaluation.unable or None

    class Meta:
        model = Evaluation
        fields = [
            "id",
            "task",
            "data_name",
            "system",
            "model",
            "revision",
            "family",
            "mode",
            "options",
            "cannot_take",
            "scores",
            "majority",
            "parts",
            "curve",
            "dropped",
            "warnings",
            "job",
            "created_at",
        ]


class SuiteSerializer(serializers.Serializer[Any]):
    evaluations = EvaluationSerializer(many=True)


class Tasks(Deletable, Resource):
    """The stored data of tests of memory, comprehension and reasoning."""

    subject = "evaluation.taskdata"
    queryset = TaskData.objects.all()
    serializer_class = TaskSerializer
    filterset_fields = ["name"]

    @takes_a_file(TaskUpload)
    def create(self, request: Request) -> Response:
        """Import a task's data. The job's result holds the names."""
        given = TaskUpload.of(request.data)
        job = queue_import(given["task"], given, hub=given["hub"])
        return accepted(job)


class _EvaluationFilter(FilterSet):  # type: ignore[misc]
    task = CharFilter("data__definition__name")
    data_name = CharFilter("data__name")
    status = CharFilter("job__status")

    class Meta:
        model = Evaluation
        fields = ["system"]


def _suite(given: dict[str, Any]) -> Suite:
    """What is not taken out of `given` here are the options of each trial."""
    systems = [(each["system"], each["model"]) for each in given.pop("systems")]
    data = stored_data(given.pop("tasks"))
    train_sizes = given.pop("train_sizes")
    seeds = given.pop("seeds")
    sources = given.pop("after")
    floor = given.pop("floor")
    common_vocabulary = given.pop("common_vocabulary")
    words = given.pop("vocabulary", None)
    if words:
        file = InputFile("a list", "\n".join(words).encode())
        given["vocabulary"] = store_words(file)
    return Suite(data, systems, given, train_sizes, seeds, sources, floor, common_vocabulary)


class Evaluations(Deletable, Resource):
    """One model on one task."""

    subject = "evaluation.evaluation"
    queryset = Evaluation.objects.select_related("data", "job")
    serializer_class = EvaluationSerializer
    filterset_class = _EvaluationFilter

    @extend_schema(request=SuiteLaunch, responses={202: SuiteSerializer})
    def create(self, request: Request) -> Response:
        """Launch a suite, as `eliteplm evaluate --queue` does. Each evaluation has a job."""
        suite = _suite(SuiteLaunch.of(request.data))
        evaluations = launch_suite(suite)
        return Response(SuiteSerializer({"evaluations": evaluations}).data, 202)

    def perform_destroy(self, instance: Any) -> None:
        delete_evaluation(instance)

    @starts_a_job(None)
    @action(detail=True, methods=["post"])
    def resume(self, request: Request, pk: str) -> Response:
        evaluation = self.get_object()
        resume(evaluation)
        return accepted(evaluation.job)

    @gives_a_file()
    @action(detail=True)
    def predictions(self, request: Request, pk: str) -> HttpResponseBase:
        """Its predictions as JSON Lines."""
        evaluation = self.get_object()
        return stream(export_predictions(evaluation), str(evaluation), "jsonl", "application/jsonl")

    @gives_a_file(ProfileQuery)
    @action(detail=False)
    def profile(self, request: Request) -> HttpResponseBase:
        """The models side by side, as `eliteplm profile` gives them."""
        given = ProfileQuery.of(request.query_params)
        found = profiles.Profile(given["system"])
        if "table" not in given:
            return Response(profiles.as_json(found))
        name = given["table"]
        _, make_table = profiles.TABLES[name]
        return table_file(make_table(found), f"profile-{name}", given["format"], about=f"the profile's table “{name}”")
