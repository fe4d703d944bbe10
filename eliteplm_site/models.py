"""Tokens for the API, the log of what left or was deleted, and counts for rate limits."""

from django.conf import settings
from django.db import models

from eliteplm.names import MAX_LENGTH
from workbench.models import LoggedAction


class Token(models.Model):
    """Only a hash is kept. A token is long and random, so a slow hash would add nothing."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=MAX_LENGTH)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField("created", auto_now_add=True)
    used_at = models.DateTimeField("last used", null=True)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return self.name


class Action(LoggedAction):
    """The log, under the name that its page and its permissions have."""

    class Meta:
        proxy = True
        verbose_name = "logged action"
        verbose_name_plural = "log"


class Tries(models.Model):
    """How often something was tried since a time. In the database, so that all web processes share it."""

    key = models.CharField(max_length=64, unique=True)
    since = models.DateTimeField(db_index=True)
    count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.count} tries"
