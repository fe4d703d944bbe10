"""Tokens for the API, the log of what left or was deleted, and counts for rate limits."""

from django.conf import settings
from django.db import models

from eliteplm.names import MAX_LENGTH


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


class Action(models.Model):
    """An export, a deletion, or a decision about an annotator."""

    at = models.DateTimeField(auto_now_add=True)
    by = models.CharField(max_length=MAX_LENGTH)
    kind = models.CharField(max_length=40)
    subject = models.TextField()

    class Meta:
        verbose_name, verbose_name_plural = "logged action", "log"

    def __str__(self) -> str:
        return f"{self.kind}: {self.subject}"


class Tries(models.Model):
    """How often something was tried since a time. In the database, so that all web processes share it."""

    key = models.CharField(max_length=64, unique=True)
    since = models.DateTimeField(db_index=True)
    count = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"{self.count} tries"
