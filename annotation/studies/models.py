"""A study, and the key that says who wrote each of its texts."""

from django.db import models

from annotation.blind.models import Campaign, Candidate
from eliteplm.names import MAX_LENGTH
from generation.models import Dataset, Output


class Study(models.Model):
    name = models.CharField(max_length=MAX_LENGTH, unique=True)
    dataset = models.ForeignKey(Dataset, models.PROTECT, null=True, related_name="studies", verbose_name="data set")
    campaign = models.OneToOneField(Campaign, models.PROTECT, related_name="study")
    systems = models.JSONField(default=list)
    ratings_per_item = models.PositiveSmallIntegerField(null=True)
    seed = models.BigIntegerField(null=True)
    # How many sources the sample was drawn from, and how many were out because some system never tried them.
    sources_eligible = models.PositiveIntegerField(null=True)
    sources_uncovered = models.PositiveIntegerField(default=0)
    simulated = models.BooleanField(default=False)
    # Its ratings came from a file or a bundle; `interim_copy` is for the bundle of an unfinished study.
    imported = models.BooleanField(default=False)
    interim_copy = models.BooleanField(default=False)
    created_at = models.DateTimeField("created", auto_now_add=True)

    class Meta:
        verbose_name_plural = "studies"
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def pseudonym(self, number: int) -> str:
        return f"{'simulated' if self.simulated else 'annotator'}-{number}"


class Origin(models.Model):
    """One system's text for one source.

    Systems that wrote the same text share a candidate. An empty or failed output has none: nobody sees it.
    """

    study = models.ForeignKey(Study, models.CASCADE, related_name="origins")
    example_key = models.CharField(max_length=MAX_LENGTH)
    system = models.CharField(max_length=MAX_LENGTH)
    output = models.ForeignKey(Output, models.PROTECT, null=True, related_name="origins")
    candidate = models.ForeignKey(Candidate, models.PROTECT, null=True, related_name="+")
    absence = models.CharField(max_length=10, blank=True)  # "empty" or "failed"

    class Meta:
        indexes = [models.Index(fields=["study", "example_key"], name="origins_of_source")]

    def __str__(self) -> str:
        return f"{self.system} on {self.example_key}"
