"""The slots of a search for the best.

Whatever is left of the budget always lies ready as slots, shared evenly among the systems still in. So nobody waits
for a round to end, and the slots never outnumber the budget, even if no round is ever decided.
"""

from bisect import bisect_right

from django.db.models import Q

from annotation.studies.models import Study
from annotation.studies.slots import BLOCK, RANKS, NewSlot, chance, insert_slots
from eliteplm.budget.allocation import Allocation
from workbench.staging import chunks

Text = tuple[int, int]
"""An item and its candidate."""


def allocation_of(study: Study) -> Allocation:
    return study.plan.allocation_on(study.campaign.source_count)


def _texts(study: Study) -> list[dict[str, Text]]:
    """For each source in the order of the draw, the systems that have something to show."""
    found: dict[str, dict[str, Text]] = {}
    rows = study.origins.order_by("pk").values_list("example_key", "system", "candidate__item", "candidate")
    for key, system, item, candidate in rows:
        own = found.setdefault(key, {})
        if candidate:
            own[system] = (item, candidate)
    return list(found.values())


def _ranks(allocation: Allocation, turn: int) -> range:
    """A rank is a place in the budget, so that progress looks steady. Turns are shuffled in blocks within a round."""
    ends = [0, *(each.depth for each in allocation.rounds[:-1]), 2**62]
    following = bisect_right(ends, turn)
    first = turn - (turn - ends[following - 1]) % BLOCK
    last = min(first + BLOCK, ends[following])
    return range(RANKS * allocation.spent_by(first), RANKS * allocation.spent_by(last))


def begin(study: Study) -> None:
    campaign = study.campaign
    budget = allocation_of(study).ratings
    study.lanes = chance.sample(study.systems, len(study.systems))
    campaign.size = min(campaign.size, budget)
    campaign.rank_limit = budget * RANKS
    campaign.save(update_fields=["size", "rank_limit"])
    study.save(update_fields=["lanes"])
    _spread(study, _texts(study))


def end_round(study: Study, leaving: list[str], *, after_ratings: int) -> None:
    """Move the free slots of these systems to the rest. What someone holds stays, and counts."""
    campaign = study.campaign
    texts = _texts(study)
    staying = [system for system in study.still_in if system not in leaving]
    kept = {own[system][0] for own in texts for system in staying if system in own}
    dropped = {own[system][0] for own in texts for system in leaving if system in own} - kept
    for items in chunks(dropped):
        campaign.slots.filter(item__in=items, holder=None, filled=False).delete()
    touched = set(campaign.slots.filter(Q(filled=True) | ~Q(holder=None)).values_list("item", flat=True))

    def reach(systems: list[str], items: set[int]) -> int:
        places = (at for at, own in enumerate(texts, 1) for each in systems if each in own and own[each][0] in items)
        return max(places, default=0)

    sources = reach(study.systems, touched)
    left = {system: reach([system], touched - kept) or sources for system in leaving}
    study.rounds.append({"after_ratings": after_ratings, "sources": sources, "left": left})
    campaign.closed_lanes += map(study.lanes.index, leaving)
    campaign.save(update_fields=["closed_lanes"])
    study.save(update_fields=["rounds"])
    _spread(study, texts)


def _spread(study: Study, texts: list[dict[str, Text]]) -> None:
    """Add whole turns for the systems still in, as far as the budget goes."""
    allocation = allocation_of(study)
    present = set(study.campaign.slots.values_list("item", "seat"))
    lanes = {system: study.lanes.index(system) for system in study.still_in}
    slots: list[NewSlot] = []
    for turn, (place, seat) in enumerate(allocation.turns()):
        shown = {text: lanes[system] for system, text in texts[place].items() if system in lanes}
        missing = [(item, candidate) for item, candidate in shown if (item, seat) not in present]
        if len(present) + len(slots) + len(missing) > allocation.ratings:
            break
        ranks = _ranks(allocation, turn)
        for item, candidate in missing:
            lane = shown[item, candidate]
            slots.append(NewSlot(study.campaign_id, item, seat, chance.choice(ranks), lane, [candidate]))
    insert_slots(slots)


def ratings_due(study: Study) -> int | None:
    """How many ratings end the present round. None in the last."""
    allocation = allocation_of(study)
    if len(study.rounds) + 1 >= len(allocation.rounds):
        return None
    spent = allocation.spent_by(allocation.rounds[len(study.rounds)].depth)
    return study.campaign.slots.filter(rank__lt=spent * RANKS).count()
