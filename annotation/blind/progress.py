"""How far an annotator has come, without counting anything."""

from dataclasses import dataclass

from annotation.blind.models import Participant


@dataclass(frozen=True)
class Progress:
    done: int
    most: int
    """The most that they can be given. Others may take some of it."""
    percent: int


def progress_of(me: Participant) -> Progress:
    campaign = me.campaign
    real = campaign.source_count if campaign.each_source_once else campaign.size
    checks = sum(1 / every for every in (campaign.attention_every, campaign.damaged_every) if every)
    most = max(min(round(real / (1 - checks)), campaign.max_items or 10**9), me.done + 1)
    # Slots go out in order of rank, so a rank says how much of the work is behind everyone.
    shared = 0 if campaign.max_items else min(0.99, me.reached_rank / campaign.rank_limit)
    return Progress(me.done, most, int(100 * max(me.done / most, shared)))
