"""The record of each job, and of each worker."""

from django.db import models


class Job(models.Model):
    """The record of a piece of long work. A Celery message only says that the row is worth a look."""

    FOREGROUND = "a command"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=40)
    arguments = models.JSONField(default=dict)
    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED, db_index=True)
    # Raised by every claim. A process may write only while the number is still its own.
    attempt = models.PositiveIntegerField(default=0)
    # The name of the worker that last took it, or `FOREGROUND`.
    worker = models.CharField(max_length=300, blank=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    cancel_requested = models.BooleanField(default=False)
    stage = models.CharField(max_length=100, blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    seconds_left = models.FloatField(null=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    # The job that this one helps, on another worker.
    leader = models.ForeignKey("self", models.CASCADE, null=True, related_name="helpers")
    # The last heartbeat of a running job, or the last dispatch of a queued one.
    seen_at = models.DateTimeField()

    class Meta:
        db_table = "generation_job"
        default_permissions = ()

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def is_active(self) -> bool:
        return self.status in (Job.Status.QUEUED, Job.Status.RUNNING)


class Worker(models.Model):
    """When a worker was last alive. Only health checks read it."""

    name = models.CharField(max_length=300, unique=True)
    queues = models.JSONField(default=list)
    seen_at = models.DateTimeField()

    class Meta:
        db_table = "generation_worker"
        default_permissions = ()

    def __str__(self) -> str:
        return self.name
