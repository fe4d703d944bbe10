"""Hand out items, without ever passing an item's cap.

Every transaction first locks the participant's row, which queues their own tabs behind one another. On SQLite, where
`select_for_update` does nothing, the transaction holds the one write lock.
"""

import random
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotation.blind.models import Assignment, Campaign, Item, Participant, Slot

# A person may see this many more items of one lane than of another. With 1, the last of each round could be inferred.
_MOST_IMBALANCE = 2
_chance = random.SystemRandom()


def lock(participant: Participant) -> Participant:
    """The participant as they are now, for this transaction alone."""
    found = Participant.objects.select_for_update(of=["self"]).select_related("campaign").get(pk=participant.pk)
    found.seen_at = timezone.now()
    return found


def may_rate(me: Participant) -> bool:
    is_open = me.campaign.status == Campaign.Status.OPEN
    return is_open and not (me.outcome or me.excluded or me.erased or me.needs_quiz or me.at_quota)


def _barred(me: Participant, item: str, source: str) -> Exists:
    """An assignment whose hold ran out can be revived. Barring its holder would leave slots that nobody can fill."""
    own = Assignment.objects.filter(participant=me)
    if me.campaign.each_source_once:
        return Exists(own.filter(Q(closed=True) | ~Q(item=OuterRef(item)), item__source=OuterRef(source)))
    return Exists(own.filter(item=OuterRef(item), closed=True))


def remaining_slots(me: Participant) -> QuerySet[Slot]:
    """The unfilled slots that this participant could fill, held or not."""
    return Slot.objects.filter(~_barred(me, "item", "item__source"), campaign=me.campaign_id, filled=False)


@transaction.atomic
def claim(participant: Participant) -> Assignment | None:
    """The item that the participant has before them, or else their next. None if there is none for them just now."""
    me, now = lock(participant), timezone.now()
    if not may_rate(me):
        return None
    until = now + timedelta(minutes=me.campaign.hold_minutes)
    # The filter names the slot's own columns only. One that crosses a relation can let two win on PostgreSQL.
    keeps = me.current and (
        me.current.item.kind != Item.Kind.REAL
        or Slot.objects.filter(holder=me.current, filled=False).update(held_until=until)
    )
    if not keeps:
        me.current = _next(me, now, until)
    me.save(update_fields=["seen_at", "current", "lanes_seen", "checks_due"])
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
    Slot.objects.filter(pk=slot.pk).update(holder=assignment, held_until=until)
    me.lanes_seen[str(slot.lane)] = me.lanes_seen.get(str(slot.lane), 0) + 1
    return assignment


def _assign(me: Participant, item: int, order: list[int], now: datetime) -> Assignment:
    return Assignment.objects.update_or_create(
        participant=me, item_id=item, defaults={"shown_at": now}, create_defaults={"shown_at": now, "order": order}
    )[0]


def _open_slot(me: Participant, now: datetime) -> Slot | None:
    slots = remaining_slots(me).filter(Q(held_until=None) | Q(held_until__lte=now)).order_by("rank")
    slots = slots.select_for_update(skip_locked=True, of=["self"])
    counts = me.lanes_seen
    fewest = min(counts.values()) if len(counts) >= me.campaign.lanes else 0
    ahead = [int(lane) for lane, seen in counts.items() if seen >= fewest + _MOST_IMBALANCE]
    if ahead and (slot := slots.exclude(lane__in=ahead).first()):
        return slot
    return slots.first()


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
            if unseen := list(campaign.items.filter(~_barred(me, "pk", "source"), kind=kind)):
                return _chance.choice(unseen)
    return None
