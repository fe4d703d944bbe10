"""The tables behind tasks' data, evaluations and their predictions."""

from functools import cached_property

from django.db import models

from eliteplm.abilities import Case, Prediction, TaskSpec, Trial
from eliteplm.abilities.scoring import LABELS
from eliteplm.names import MAX_LENGTH
from eliteplm.stats import Estimate
from eliteplm.stats.estimate import NOT_APPLICABLE
from generation.models import Tuning
from jobs.models import Job
from workbench.staging import Visible


class TaskData(models.Model):
    """One task's test cases, and perhaps its training cases. It keeps its own copy of the task's spec."""

    name = models.CharField(max_length=MAX_LENGTH, unique=True)
    definition = models.JSONField()
    digest = models.CharField(max_length=64)
    size = models.PositiveIntegerField("test cases")
    train_digest = models.CharField(max_length=64, blank=True)
    train_size = models.PositiveIntegerField("training cases", default=0)
    created_at = models.DateTimeField("imported", auto_now_add=True)
    staged_at = models.DateTimeField(null=True)  # set only while it is being imported

    objects = Visible()

    class Meta:
        verbose_name = "task"
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name

    @cached_property
    def spec(self) -> TaskSpec:
        return TaskSpec.model_validate(self.definition)

    @property
    def title(self) -> str:
        return self.spec.title + self.name.removeprefix(self.spec.name)

    def read(self, *, training: bool = False, limit: int | None = None) -> list[Case]:
        rows = self.cases.filter(is_training=training).order_by("position").values_list("content", flat=True)
        return [Case(**content) for content in rows[:limit].iterator()]


class StoredCase(models.Model):
    data = models.ForeignKey(TaskData, models.CASCADE, related_name="cases", db_index=False)
    is_training = models.BooleanField()
    position = models.PositiveIntegerField()
    content = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["data", "is_training", "position"], name="case_once")]

    def __str__(self) -> str:
        return f"case {self.position}"


class WordList(models.Model):
    """A common vocabulary. Its key is the file's name and a digest."""

    key = models.CharField(max_length=MAX_LENGTH, unique=True)
    words = models.JSONField()

    def __str__(self) -> str:
        return self.key


class Evaluation(models.Model):
    """One model on one task's data, under one `eliteplm.abilities.Trial`."""

    data = models.ForeignKey(TaskData, models.PROTECT, related_name="evaluations", verbose_name="task")
    system = models.CharField(max_length=MAX_LENGTH)
    model = models.CharField(max_length=300)
    tuning = models.ForeignKey(Tuning, models.PROTECT, null=True, related_name="+")  # if the model was tuned here
    options = models.JSONField()
    # Of the options, and of the data that they name.
    digest = models.CharField(max_length=64)

    revision = models.CharField(max_length=100, blank=True)
    family = models.CharField(max_length=20, blank=True)
    mode = models.CharField(max_length=20, blank=True)
    environment = models.JSONField(default=dict)
    # Why the model cannot take the test. Then there are no scores.
    unable = models.TextField(blank=True)
    # Estimates by metric: in all, for the majority baseline, for each part, and after each epoch from 0.
    scores = models.JSONField(default=dict)
    majority = models.JSONField(default=dict)
    parts = models.JSONField(default=dict)
    curve = models.JSONField(default=list)
    dropped = models.JSONField(default=dict)
    warnings = models.JSONField(default=list)
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField("started", auto_now_add=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["data", "system", "digest"], name="evaluation_once")]

    def __str__(self) -> str:
        return f"{self.system} on {self.data}"

    @cached_property
    def trial(self) -> Trial:
        return Trial.model_validate(self.options)

    @property
    def how(self) -> str:
        parts = [self.mode or self.trial.mode, self.trial.describe()]
        return ", ".join(part for part in parts if part)

    @property
    def is_finished(self) -> bool:
        return bool(self.scores or self.unable)

    @property
    def estimates(self) -> dict[str, Estimate]:
        metrics = self.data.spec.scored_by
        if self.unable:
            return dict.fromkeys(metrics, Estimate.undefined(f"{NOT_APPLICABLE}: {self.unable}"))
        if not self.scores:
            return {}
        return {metric: Estimate(**self.scores[metric]) for metric in metrics}

    @property
    def headline(self) -> str:
        metric = self.data.spec.scored_by[0]
        value = self.scores.get(metric, {}).get("value")
        if self.unable:
            return NOT_APPLICABLE
        if value is None:
            return ""
        return f"{LABELS[metric]} {value:.1f}"

    def read(self) -> dict[int, Prediction]:
        rows = self.predictions.order_by("position").values_list("position", "content")
        return {position: Prediction(**content) for position, content in rows.iterator()}


class StoredPrediction(models.Model):
    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="predictions", db_index=False)
    position = models.PositiveIntegerField()
    content = models.JSONField()
    # Whether it earned the full score. Null for a dropped fact, or a number.
    is_right = models.BooleanField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["evaluation", "position"], name="prediction_once")]

    def __str__(self) -> str:
        return f"prediction {self.position}"
