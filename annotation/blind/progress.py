"""How far an annotator has come."""

from dataclasses import dataclass

from annotation.blind.leases import remaining_slots
from annotation.blind.models import Participant, Response


@dataclass(frozen=True)
class Progress:
    done: int
    left: int
    """The items that still want a rating from them. It falls as others rate, too."""

    @property
    def total(self) -> int:
        return self.done + self.left


def progress_of(participant: Participant) -> Progress:
    return Progress(
        done=Response.objects.filter(assignment__participant=participant).count(),
        left=remaining_slots(participant).values("item").distinct().count(),
    )
