"""A number with its 95% interval, and the scale that it lives on."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]
Level = Literal["nominal", "ordinal", "interval"]


@dataclass(frozen=True)
class Scale:
    """The ends of a scale, and the size of a small but real difference on it."""

    low: float = -math.inf
    high: float = math.inf
    step: float = 0.0
    level: Level = "interval"

    @classmethod
    def of_points(cls, low: float, high: float, *, continuous: bool = False) -> Self:
        """A rating scale: ordinal with up to 11 points, interval with more or where it is `continuous`."""
        if high - low <= 10 and not continuous:
            return cls(low, high, 1.0, "ordinal")
        return cls(low, high, (high - low) / 10, "interval")

    @property
    def width(self) -> float:
        return self.high - self.low


YES_OR_NO = Scale(0.0, 100.0, 100.0, "nominal")
"""Answers stored as 0 or 100, so that their mean is a percentage."""

NOT_APPLICABLE = "n/a"
"""What the reason starts with where a value could never exist."""


@dataclass(frozen=True)
class Estimate:
    """`n` counts items. Where the value or its interval is undefined, `reason` says why.

    `scope` says what the interval is about: "raters in general", or only "these raters".
    """

    value: float | None
    low: float | None
    high: float | None
    n: int
    reason: str | None = None
    standard_error: float | None = None
    degrees_of_freedom: float | None = None
    scope: str | None = None

    @classmethod
    def undefined(cls, reason: str, n: int = 0) -> Self:
        return cls(None, None, None, n, reason)

    @property
    def blank(self) -> str | None:
        """The mark of a value that could never exist."""
        return NOT_APPLICABLE if (self.reason or "").startswith(NOT_APPLICABLE) else None

    def as_json(self) -> dict[str, Any]:
        always = ("value", "low", "high", "n")
        return {key: value for key, value in vars(self).items() if key in always or value is not None}
