"""How a study's slots are ranked and stored."""

import json
import random
from collections.abc import Sequence
from typing import NamedTuple

from annotation.blind.models import Slot
from workbench.staging import insert

# Sources are finished a block at a time, so a study that stops early has whole sources, rated for every system.
BLOCK = 10
RANKS = 2**20
# Not the study's seed: anyone who guessed it could work out the authors from the order.
chance = random.SystemRandom()


class NewSlot(NamedTuple):
    campaign: int
    item: int
    seat: int
    rank: int
    lane: int
    order: list[int]
    """Its candidates, from left to right."""


def insert_slots(slots: Sequence[NewSlot]) -> None:
    rows = [
        (each.campaign, each.item, each.seat, each.rank, each.lane, json.dumps(each.order), False) for each in slots
    ]
    if rows:
        insert(Slot, "campaign_id item_id seat rank lane order filled", rows)
