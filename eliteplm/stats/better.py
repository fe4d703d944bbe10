"""Which end of a scale is the good one."""

from enum import StrEnum


class Better(StrEnum):
    HIGHER = "higher"
    LOWER = "lower"
    NEITHER = "neither"

    @property
    def sign(self) -> int:
        """A value times this sorts the best last. Without a better side, the highest."""
        return -1 if self is Better.LOWER else 1
