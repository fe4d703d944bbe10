"""Hand out items, without ever passing an item's cap.

Every transaction first locks the participant's row, which queues their own tabs behind one another. On SQLite the
transaction holds the one write lock.
"""

import random
from datetime import datetime, timedelta

from django.utils import timezone

from annotation.blind import sql
from annotation.blind.models import Assignment, Campaign, Item, Participant, Slot

# A person may see this many more items of one lane than of another. With 1, the last of each round could be inferred.
_MOST_IMBALANCE = 2
# For each lane, the slots to look through for a lagging one. A lane may have none left, and must not cost a full scan.
_LOOK_AHEAD = 100
_chance = random.SystemRandom()


def lock(participant: Participant) -> Participant:
    """The participant as they are now, for this transaction alone."""
    [me] = sql.select(Participant, "own.id = %s" + sql.locking(), participant.pk, related="campaign")
    me.seen_at = timezone.now()
    return me


def save(me: Participant) -> None:
    """Store what rating changes of a locked participant."""
    sql.update(me, "seen_at", "current", "last", "done", "practised", "reached_rank", "lanes_seen", "checks_due")


def may_rate(me: Participant) -> bool:
    is_open = me.campaign.status == Campaign.Status.OPEN
    return is_open and not (me.outcome or me.excluded or me.erased or me.needs_quiz or me.at_quota)


def _unbarred(me: Participant, item: str) -> str:
    """The condition that they may be shown the item in this column. Its one parameter is their id.

    An assignment whose hold ran out can be revived. Barring its holder would leave slots that nobody can fill.
    These are subqueries for one row at a time, so that no planner starts from all of a person's assignments.
    """
    found = "(SELECT {} FROM blind_assignment WHERE participant_id = %s AND item_id = {})"
    if not me.campaign.each_source_once:
        return f"{found.format('closed', item)} IS NOT TRUE"
    return f"""NOT EXISTS (
        SELECT 1 FROM blind_item sibling WHERE source_id = (SELECT source_id FROM blind_item WHERE id = {item})
        AND {found.format(f"closed OR item_id <> {item}", "sibling.id")}
    )"""


def _remaining(me: Participant) -> str:
    return f"campaign_id = %s AND NOT filled AND {_unbarred(me, 'own.item_id')}"


def has_remaining_slots(me: Participant) -> bool:
    """Whether there is an unfilled slot that this participant could fill, held or not."""
    return bool(sql.first(Slot, f"{_remaining(me)} ORDER BY rank LIMIT 1", me.campaign_id, me.pk))


@sql.writing()
def claim(participant: Participant) -> Assignment | None:
    """The item that the participant has before them, or else their next. None if there is none for them just now."""
    me = lock(participant)
    if not may_rate(me):
        return None
    assignment = lease(me)
    save(me)
    return assignment


def lease(me: Participant) -> Assignment | None:
    """`claim` for a participant who is locked and may rate, and whom the caller saves."""
    now = timezone.now()
    until = now + timedelta(minutes=me.campaign.hold_minutes)
    if me.current_id is not None:
        held = sql.get(Assignment, me.current_id, related="item")
        renew = "UPDATE blind_slot SET held_until = %s WHERE holder_id = %s AND NOT filled"
        if sql.execute(renew, until, held.pk) or held.item.kind != Item.Kind.REAL:
            return held
    me.current = _next(me, now, until)
    return me.current


def _next(me: Participant, now: datetime, until: datetime) -> Assignment | None:
    if (slot := _open_slot(me, now)) is None:
        return None
    if item := _practice(me) or _due_check(me):
        order = list(item.candidates.order_by("pk").values_list("pk", flat=True))
        return _assign(
            me, item.pk, order if item.kind == Item.Kind.PRACTICE else _chance.sample(order, len(order)), now
        )
    assignment = _assign(me, slot.item_id, slot.order, now)
    sql.execute("UPDATE blind_slot SET holder_id = %s, held_until = %s WHERE id = %s", assignment.pk, until, slot.pk)
    me.lanes_seen[str(slot.lane)] = me.lanes_seen.get(str(slot.lane), 0) + 1
    return assignment


def _assign(me: Participant, item: int, order: list[int], now: datetime) -> Assignment:
    if (revived := sql.first(Assignment, "participant_id = %s AND item_id = %s", me.pk, item)) is None:
        return sql.insert(Assignment(participant_id=me.pk, item_id=item, order=order, shown_at=now))
    revived.shown_at = now
    sql.update(revived, "shown_at")
    return revived


def _open_slot(me: Participant, now: datetime) -> Slot | None:
    is_open, values = f"(held_until IS NULL OR held_until <= %s) AND {_remaining(me)}", (now, me.campaign_id, me.pk)
    take_one = "ORDER BY rank LIMIT 1" + sql.locking(skip_locked=True)
    closed = me.campaign.closed_lanes
    counts = {lane: seen for lane, seen in me.lanes_seen.items() if int(lane) not in closed}
    fewest = min(counts.values()) if len(counts) >= me.campaign.lanes - len(closed) else 0
    ahead = [int(lane) for lane, seen in counts.items() if seen >= fewest + _MOST_IMBALANCE]
    slot = sql.first(Slot, f"{is_open} {take_one}", *values)
    if slot is None or slot.lane not in ahead:
        return slot
    horizon = """(SELECT MAX(rank) FROM (
        SELECT rank FROM blind_slot WHERE campaign_id = %s AND NOT filled AND rank >= %s ORDER BY rank LIMIT %s
    ) near)"""
    lagging = f"lane NOT IN ({', '.join(map(str, ahead))}) AND rank BETWEEN %s AND {horizon}"
    window = (slot.rank, me.campaign_id, slot.rank, _LOOK_AHEAD * me.campaign.lanes)
    return sql.first(Slot, f"{lagging} AND {is_open} {take_one}", *window, *values) or slot


def _practice(me: Participant) -> Item | None:
    if me.practised >= me.campaign.practice_items:
        return None
    return me.campaign.items.filter(kind=Item.Kind.PRACTICE).order_by("pk")[me.practised]


def _due_check(me: Participant) -> Item | None:
    """Each run of so many items has one check of a kind, at a place that differs from person to person."""
    campaign = me.campaign
    for kind, every in ((Item.Kind.ATTENTION, campaign.attention_every), (Item.Kind.DAMAGED, campaign.damaged_every)):
        if every and me.done >= (due := me.checks_due.setdefault(kind, _chance.randrange(every))):
            me.checks_due[kind] = (due // every + 1) * every + _chance.randrange(every)
            condition = f"campaign_id = %s AND kind = %s AND {_unbarred(me, 'own.id')}"
            if unseen := sql.select(Item, condition, campaign.pk, kind.value, me.pk):
                return _chance.choice(unseen)
    return None
