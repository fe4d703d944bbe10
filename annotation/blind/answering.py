"""Take answers, corrections, skips and flags. Each is safe to send twice."""

from collections.abc import Mapping
from datetime import datetime
from enum import Enum, auto

from django.dispatch import Signal
from django.utils import timezone

from annotation.blind import sql
from annotation.blind.leases import lease, lock, may_rate, save
from annotation.blind.models import Assignment, Campaign, Item, Participant, Response, Slot

Answers = Mapping[tuple[int, int], float]
"""Each value, by the ids of its candidate and criterion."""
milestone_reached = Signal()
"""The one way to the side that knows the authors, and nothing comes back along it."""


class Outcome(Enum):
    STORED = auto()
    REPEATED = auto()
    """The same answers again."""
    CONFLICTING = auto()
    """Other answers to an item that is already answered or skipped. What came first stands."""


def stored_answers(response: Response) -> dict[tuple[int, int], float]:
    return {(each.candidate_id, each.criterion_id): each.value for each in response.answers.all()}


def submit(assignment: Assignment, answers: Answers, comments: Mapping[str, str] | None = None) -> Outcome:
    """Store answers. They are kept even when they are late."""
    return submit_and_claim(assignment, answers, comments or {}, claims=False)[0]


def submit_and_claim(
    assignment: Assignment, answers: Answers, comments: Mapping[str, str], *, claims: bool = True
) -> tuple[Outcome, Participant, Assignment | None]:
    """Both steps for the price of one durable commit. Also returns the participant as they now are.

    At a milestone nothing is claimed, because what comes next may be about to change.
    """
    with sql.writing():
        me = lock(assignment.participant)
        outcome = _take(me, assignment, answers, dict(comments))
        at_milestone = me.campaign.milestone is not None and me.reached_rank >= me.campaign.milestone
        following = lease(me) if claims and may_rate(me) and not at_milestone else None
        save(me)
    if at_milestone:
        # The rating is safe by now. If this fails or is killed, the next rating tries again.
        milestone_reached.send_robust(Campaign, campaign_id=me.campaign_id)
    return outcome, me, following


def _take(me: Participant, assignment: Assignment, answers: Answers, comments: dict[str, str]) -> Outcome:
    now = timezone.now()
    if not sql.execute("UPDATE blind_assignment SET closed = TRUE WHERE id = %s AND NOT closed", assignment.pk):
        earlier = Response.objects.filter(assignment=assignment).first()
        same = earlier and (stored_answers(earlier), earlier.comments) == (answers, comments)
        return Outcome.REPEATED if same else Outcome.CONFLICTING

    kind = assignment.item.kind
    if kind == Item.Kind.PRACTICE:
        status, me.practised = Response.Status.PRACTICE, me.practised + 1
    else:
        status = _place(me, assignment, now) if kind == Item.Kind.REAL else Response.Status.CHECK
        me.done, me.last = me.done + 1, assignment
    response = Response(
        assignment_id=assignment.pk,
        status=status.value,
        submitted_at=now,
        seconds=(now - assignment.shown_at).total_seconds() if assignment.shown_at else None,
        comments=comments,
        passed=_passes(assignment.item, answers),
    )
    _store(sql.insert(response), answers)
    _move_on(me, assignment)
    return Outcome.STORED


def _store(response: Response, answers: Answers) -> None:
    if answers:
        sql.execute(
            "INSERT INTO blind_answer (response_id, candidate_id, criterion_id, value) VALUES "
            + ", ".join(["(%s, %s, %s, %s)"] * len(answers)),
            *(part for key, value in answers.items() for part in (response.pk, *key, value)),
        )


def _move_on(me: Participant, assignment: Assignment) -> None:
    if me.current_id == assignment.pk:
        me.current = None


def _passes(item: Item, answers: Answers) -> bool | None:
    if not item.expected:
        return None
    return all(low <= answers[candidate, criterion] <= high for candidate, criterion, low, high in item.expected)


def _place(me: Participant, assignment: Assignment, now: datetime) -> Response.Status:
    """Fill the assignment's own slot or, if its hold was lost, any open slot of the same item."""
    if not me.excluded and me.campaign.status != Campaign.Status.CLOSED:
        is_open = "item_id = %s AND NOT filled AND (held_until IS NULL OR held_until <= %s) ORDER BY seat"
        slot = sql.first(Slot, "holder_id = %s AND NOT filled" + sql.locking(), assignment.pk)
        if slot := slot or sql.first(Slot, is_open + sql.locking(), assignment.item_id, now):
            fill = "UPDATE blind_slot SET holder_id = %s, held_until = NULL, filled = TRUE WHERE id = %s"
            sql.execute(fill, assignment.pk, slot.pk)
            me.reached_rank = max(me.reached_rank, slot.rank)
            return Response.Status.COUNTED
    release(assignment.pk)
    return Response.Status.EXCLUDED if me.excluded else Response.Status.LATE


def release(assignment: int | None) -> None:
    if assignment is not None:
        Slot.objects.filter(holder=assignment, filled=False).update(holder=None, held_until=None)


def may_correct(me: Participant) -> bool:
    return me.last_id is not None and me.campaign.status != Campaign.Status.CLOSED


@sql.writing()
def correct(assignment: Assignment, answers: Answers, comments: Mapping[str, str] | None = None) -> Outcome:
    """Replace the participant's last answers, and keep the old ones on record."""
    me = lock(assignment.participant)
    if not may_correct(me) or me.last_id != assignment.pk:
        return Outcome.CONFLICTING
    response = Response.objects.get(assignment=assignment)
    before, comments = stored_answers(response), dict(comments or {})
    if (before, response.comments) == (answers, comments):
        return Outcome.REPEATED
    values = [[*key, value] for key, value in before.items()]
    response.earlier.append({"until": timezone.now().isoformat(), "answers": values, "comments": response.comments})
    response.comments, response.passed = comments, _passes(assignment.item, answers)
    response.save(update_fields=["earlier", "comments", "passed"])
    response.answers.all().delete()
    _store(response, answers)
    return Outcome.STORED


@sql.writing()
def skip(assignment: Assignment, reason: str) -> None:
    """Give the item up, for someone else to rate."""
    me = lock(assignment.participant)
    if Assignment.objects.filter(pk=assignment.pk, closed=False).update(closed=True, skipped=True, reason=reason):
        release(assignment.pk)
        _move_on(me, assignment)
        save(me)


def flag(assignment: Assignment, reason: str) -> None:
    """Tell the researcher of a problem with an item that is still to be rated."""
    Assignment.objects.filter(pk=assignment.pk, skipped=False).update(flagged=True, reason=reason)
