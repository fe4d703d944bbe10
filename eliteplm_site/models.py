"""Tokens for the API."""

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
