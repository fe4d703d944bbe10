"""Take answers, corrections, skips and flags. Each is safe to send twice."""

from collections.abc import Mapping
from datetime import datetime
from enum import Enum, auto
from typing import Any

from django.db.models import Q
from django.dispatch import Signal
from django.utils import timezone

from annotation.blind import statements
from annotation.blind.forms import Place, Submission
from annotation.blind.leases import lease, lock, may_rate
from annotation.blind.models import Assignment, Campaign, Item, Participant, Response, Slot
from annotation.blind.statements import FreeSlot
from annotation.blind.writing import write_despite_deadlocks, writing

milestone_reached = Signal()
"""The one way to the side that knows the authors, and nothing comes back along it."""


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()
    """The same answers again."""
    CONFLICTING = auto()
    """Other answers to an item that is already answered or skipped. What came first stands."""


def stored_submission(response: Response) -> Submission:
    values = {}
    details = {}
    for answer in response.answers.all():
        place = (answer.candidate_id, answer.criterion_id)
        values[place] = answer.value
        if answer.detail is not None:
            details[place] = answer.detail
    return Submission(values, response.comments, details)


def submit(
    assignment: Assignment,
    answers: Mapping[Place, float],
    comments: Mapping[str, str] | None = None,
    details: Mapping[Place, Any] | None = None,
) -> Outcome:
    """Store answers. They are kept even when they are late."""
    said = Submission(answers, dict(comments or {}), details or {})
    outcome, _, _ = submit_and_claim(assignment, said, claims=False)
    return outcome


def submit_and_claim(
    assignment: Assignment, said: Submission, *, claims: bool = True
) -> tuple[Outcome, Participant, Assignment | None]:
    """Both steps for the price of one durable commit. Also returns the participant as they now are.

    At a milestone nothing is claimed, because what comes next may be about to change.
    """

    def write() -> tuple[Outcome, Participant, Assignment | None]:
        me = lock(assignment.participant)
        outcome = _take(me, assignment, said)
        following = lease(me) if claims and may_rate(me) and not _is_at_milestone(me) else None
        statements.save_progress(me)
        return outcome, me, following

    outcome, me, following = write_despite_deadlocks(write)
    if _is_at_milestone(me):
        # The rating is safe by now. If this fails or is killed, the next rating tries again.
        milestone_reached.send_robust(Campaign, campaign_id=me.campaign_id)
    return outcome, me, following


def _is_at_milestone(me: Participant) -> bool:
    milestone = me.campaign.milestone
    return milestone is not None and me.reached_rank >= milestone


def _take(me: Participant, assignment: Assignment, said: Submission) -> Outcome:
    now = timezone.now()
    if not statements.close_assignment(assignment.pk):
        earlier = Response.objects.filter(assignment=assignment).first()
        is_same = earlier is not None and stored_submission(earlier) == said
        return Outcome.REPEATED if is_same else Outcome.CONFLICTING

    item = assignment.item
    if item.kind == Item.Kind.PRACTICE:
        status = Response.Status.PRACTICE
        me.practised += 1
    else:
        status = _place(me, assignment, now) if item.kind == Item.Kind.REAL else Response.Status.CHECK
        me.done += 1
        me.last_id = assignment.pk
    seconds = (now - assignment.shown_at).total_seconds() if assignment.shown_at else None
    passed = _passes(item, said)
    response = statements.add_response(
        assignment.pk, said, status=status.value, now=now, seconds=seconds, passed=passed
    )
    statements.add_answers(response, said)
    _move_on(me, assignment)
    return Outcome.STORED


def _move_on(me: Participant, assignment: Assignment) -> None:
    if me.current_id == assignment.pk:
        me.current_id = None


def _passes(item: Item, said: Submission) -> bool | None:
    if not item.expected:
        return None
    return all(low <= said.values[candidate, criterion] <= high for candidate, criterion, low, high in item.expected)


def _place(me: Participant, assignment: Assignment, now: datetime) -> Response.Status:
    """Fill the assignment's own slot or, if its hold was lost, any open slot of the same item."""
    slot: FreeSlot | Slot | None = None
    if not me.excluded and me.campaign.status != Campaign.Status.CLOSED:
        slot = statements.slot_held_by(assignment.pk) or _open_slot_of(assignment.item_id, now)
    if slot is None:
        release(assignment.pk)
        return Response.Status.EXCLUDED if me.excluded else Response.Status.LATE
    statements.fill_slot(slot.pk, assignment.pk)
    me.reached_rank = max(me.reached_rank, slot.rank)
    return Response.Status.COUNTED


def _open_slot_of(item: int, now: datetime) -> Slot | None:
    is_free = Q(held_until=None) | Q(held_until__lte=now)
    slots = Slot.objects.select_for_update().filter(is_free, item=item, filled=False).order_by("seat")
    return next(iter(slots), None)


def release(assignment: int | None) -> None:
    if assignment is not None:
        Slot.objects.filter(holder=assignment, filled=False).update(holder=None, held_until=None)


def may_correct(me: Participant) -> bool:
    return me.last_id is not None and me.campaign.status != Campaign.Status.CLOSED


@writing()
def correct(assignment: Assignment, said: Submission) -> Outcome:
    """Replace the participant's last answers, and keep the old ones on record."""
    me = lock(assignment.participant)
    if not may_correct(me) or me.last_id != assignment.pk:
        return Outcome.CONFLICTING
    response = Response.objects.get(assignment=assignment)
    before = stored_submission(response)
    if before == said:
        return Outcome.REPEATED
    response.earlier.append(_as_record(before))
    response.comments = said.comments
    response.passed = _passes(assignment.item, said)
    response.save(update_fields=["earlier", "comments", "passed"])
    response.answers.all().delete()
    statements.add_answers(response.pk, said)
    return Outcome.STORED


def _as_record(replaced: Submission) -> dict[str, Any]:
    return {
        "until": timezone.now().isoformat(),
        "answers": [[*place, value] for place, value in replaced.values.items()],
        "details": [[*place, detail] for place, detail in replaced.details.items()],
        "comments": replaced.comments,
    }


@writing()
def skip(assignment: Assignment, reason: str) -> None:
    """Give the item up, for someone else to rate."""
    me = lock(assignment.participant)
    if Assignment.objects.filter(pk=assignment.pk, closed=False).update(closed=True, skipped=True, reason=reason):
        release(assignment.pk)
        _move_on(me, assignment)
        statements.save_progress(me)


def flag(assignment: Assignment, reason: str) -> None:
    """Tell the researcher of a problem with an item that is still to be rated."""
    Assignment.objects.filter(pk=assignment.pk, skipped=False).update(flagged=True, reason=reason)
