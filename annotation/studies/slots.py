"""How a study's slots are ranked and stored."""

import random
from collections.abc import Sequence

from annotation.blind.models import Slot
from workbench.staging import insert

# Sources are finished a block at a time, so a study that stops early has whole sources, rated for every system.
BLOCK = 10
RANKS = 2**20
# Not the study's seed: anyone who guessed it could work out the authors from the order.
chance = random.SystemRandom()


def insert_slots(slots: Sequence[tuple[int, int, int, int, int, str]]) -> None:
    """Each is its campaign, item, seat, rank, lane, and its candidates from left to right as JSON."""
    if slots:
        insert(Slot, "campaign_id item_id seat rank lane order filled", [(*each, False) for each in slots])
