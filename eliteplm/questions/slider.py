"""A scale beyond 10. Only a design tells it from a scale, and it is stored as one."""

from dataclasses import replace
from types import MappingProxyType

from eliteplm.questions.question import Question
from eliteplm.questions.scale import SCALE, ScaleKind


class SliderKind(ScaleKind):
    name = "slider"
    label = "Slider, up to 100"
    defaults = MappingProxyType({"low": 0, "high": 100})

    def reaches(self, high: int) -> bool:
        return high > 10

    def complete(self, question: Question) -> Question:
        return replace(question, kind=SCALE.name)


SLIDER = SliderKind()
