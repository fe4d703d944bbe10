"""What annotators see, and what they answer. No id in these tables leaves the server; only tokens do."""

import secrets

from django.db import models

from eliteplm.names import MAX_LENGTH
from eliteplm.tasks import TURING, Question


def new_token() -> str:
    return secrets.token_hex(16)


class Campaign(models.Model):
    """A study as its annotators know it."""

    class Status(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        CLOSED = "closed"

    status = models.CharField(max_length=10, choices=Status, default=Status.DRAFT)
    instructions = models.TextField(blank=True)
    source_label = models.CharField(max_length=40)
    text_label = models.CharField(max_length=40)
    hold_minutes = models.PositiveIntegerField(default=15)
    size = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"campaign {self.pk}"


class Criterion(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="criteria")
    position = models.PositiveSmallIntegerField()
    key = models.CharField(max_length=MAX_LENGTH)
    label = models.CharField(max_length=MAX_LENGTH)
    definition = models.TextField(blank=True)
    low = models.IntegerField()
    high = models.IntegerField()
    low_label = models.CharField(max_length=MAX_LENGTH, blank=True)
    high_label = models.CharField(max_length=MAX_LENGTH, blank=True)

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(fields=["campaign", "key"], name="criterion_once")]

    def __str__(self) -> str:
        return self.key

    @property
    def is_turing(self) -> bool:
        return self.key == TURING

    @property
    def question(self) -> Question:
        return Question(self.key, self.label, self.definition, self.low, self.high, self.low_label, self.high_label)


class Source(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="sources")
    text = models.TextField(blank=True)
    answer = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text[:60]


class Item(models.Model):
    """One screen: a source, and what is to be judged beside it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    source = models.ForeignKey(Source, models.CASCADE, related_name="items")

    def __str__(self) -> str:
        return f"item {self.pk}"


class Candidate(models.Model):
    """A text under judgment."""

    item = models.ForeignKey(Item, models.CASCADE, related_name="candidates")
    text = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text[:60]


class Participant(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    # The name may be a crowd platform's id. Reports and bundles go by the number.
    name = models.CharField(max_length=MAX_LENGTH)
    number = models.PositiveIntegerField()
    token = models.CharField(max_length=64, unique=True, default=new_token)
    started_at = models.DateTimeField(null=True)
    seen_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "name"], name="participant_once"),
            models.UniqueConstraint(fields=["campaign", "number"], name="number_once"),
        ]

    def __str__(self) -> str:
        return self.name


class Assignment(models.Model):
    """An item shown to a participant. Its token is the idempotency key of their answers."""

    participant = models.ForeignKey(Participant, models.CASCADE, related_name="assignments")
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    token = models.CharField(max_length=64, unique=True, default=new_token)
    shown_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["participant", "item"], name="item_once_each")]

    def __str__(self) -> str:
        return f"assignment {self.pk}"


class Slot(models.Model):
    """One rating wanted. A rating counts only by filling a slot, so an item cannot pass its cap."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="slots")
    item = models.ForeignKey(Item, models.CASCADE, related_name="slots")
    seat = models.PositiveSmallIntegerField()
    rank = models.PositiveIntegerField()
    holder = models.OneToOneField(Assignment, models.SET_NULL, null=True, related_name="slot")
    held_until = models.DateTimeField(null=True)
    filled = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["item", "seat"], name="seat_once")]
        indexes = [models.Index(fields=["campaign", "rank"], condition=models.Q(filled=False), name="unfilled_slots")]

    def __str__(self) -> str:
        return f"seat {self.seat} of item {self.item_id}"


class Response(models.Model):
    class Status(models.TextChoices):
        COUNTED = "counted"
        # Kept, but in no mean: the item was full, or the study closed, by the time it arrived.
        LATE = "late"
        EXCLUDED = "excluded"
        DISPLACED = "displaced"

    assignment = models.OneToOneField(Assignment, models.PROTECT, related_name="response")
    status = models.CharField(max_length=10, choices=Status)
    submitted_at = models.DateTimeField(null=True)
    seconds = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.status} response {self.pk}"


class Answer(models.Model):
    response = models.ForeignKey(Response, models.CASCADE, related_name="answers")
    candidate = models.ForeignKey(Candidate, models.PROTECT, related_name="answers")
    criterion = models.ForeignKey(Criterion, models.PROTECT, related_name="answers")
    value = models.FloatField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["response", "candidate", "criterion"], name="answer_once")]

    def __str__(self) -> str:
        return f"{self.value:g}"
