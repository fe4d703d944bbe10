"""Hand out items and take answers, without ever passing an item's cap.

Every transaction first updates the participant's row. That queues their own tabs behind one another, and on
SQLite, where `select_for_update` does nothing, it holds the one write lock.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta
from enum import Enum, auto

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.blind.models import Answer, Assignment, Campaign, Participant, Response, Slot


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()
    """The same answers again."""
    CONFLICTING = auto()
    """Other answers to an item that is already answered. The first ones stand."""


def _lock(participant: Participant) -> datetime:
    now = timezone.now()
    Participant.objects.filter(pk=participant.pk).update(seen_at=now)
    return now


def remaining_slots(participant: Participant) -> QuerySet[Slot]:
    """The unfilled slots of the items that this participant has not answered, held or not."""
    answered = Response.objects.filter(assignment__participant=participant, assignment__item=OuterRef("item"))
    return Slot.objects.filter(~Exists(answered), campaign=participant.campaign_id, filled=False)


@transaction.atomic
def claim(participant: Participant) -> Assignment | None:
    """The item that the participant holds, or else the first open one. None if no slot is open to them."""
    now = _lock(participant)
    until = now + timedelta(minutes=participant.campaign.hold_minutes)
    held = Assignment.objects.filter(participant=participant, slot__filled=False, response=None).first()
    # The filter names the slot's own columns only. One that crosses a relation can let two win on PostgreSQL.
    if held and Slot.objects.filter(holder=held, filled=False).update(held_until=until):
        return held

    is_open = Q(held_until=None) | Q(held_until__lte=now)
    slots = remaining_slots(participant).filter(is_open).order_by("rank")
    if (slot := slots.select_for_update(skip_locked=True).first()) is None:
        return None
    # An assignment whose hold ran out is revived. Barring its holder would leave slots that nobody can fill.
    assignment, _ = Assignment.objects.update_or_create(
        participant=participant, item_id=slot.item_id, defaults={"shown_at": now}
    )
    Slot.objects.filter(pk=slot.pk).update(holder=assignment, held_until=until)
    return assignment


@transaction.atomic
def submit(assignment: Assignment, answers: Mapping[tuple[int, int], float]) -> Outcome:
    """Store answers, given by the ids of their candidate and criterion. They are kept even when they are late."""
    now = _lock(assignment.participant)
    if earlier := Response.objects.filter(assignment=assignment).first():
        stored = {(answer.candidate_id, answer.criterion_id): answer.value for answer in earlier.answers.all()}
        return Outcome.REPEATED if stored == answers else Outcome.CONFLICTING

    is_open = assignment.participant.campaign.status == Campaign.Status.OPEN
    counted = is_open and _fill_a_slot(assignment, now)
    if not counted:
        Slot.objects.filter(holder=assignment).update(holder=None, held_until=None)
    response = Response.objects.create(
        assignment=assignment,
        status=Response.Status.COUNTED if counted else Response.Status.LATE,
        submitted_at=now,
        seconds=(now - assignment.shown_at).total_seconds() if assignment.shown_at else None,
    )
    Answer.objects.bulk_create(
        Answer(response=response, candidate_id=candidate, criterion_id=criterion, value=value)
        for (candidate, criterion), value in answers.items()
    )
    return Outcome.STORED


def _fill_a_slot(assignment: Assignment, now: datetime) -> bool:
    """Fill the assignment's own slot or, if its hold was lost, any open slot of the same item."""
    slots = list(Slot.objects.select_for_update().filter(item=assignment.item_id, filled=False).order_by("seat"))
    own = [slot for slot in slots if slot.holder_id == assignment.pk]
    usable = own or [slot for slot in slots if slot.held_until is None or slot.held_until <= now]
    if usable:
        Slot.objects.filter(pk=usable[0].pk).update(holder=assignment, held_until=None, filled=True)
    return bool(usable)
