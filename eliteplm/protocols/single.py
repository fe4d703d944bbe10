"""One text at a time."""

from collections.abc import Sequence

from eliteplm.protocols.judgments import Entry
from eliteplm.protocols.protocol import Screen, StudyProtocol, sources_settled
from eliteplm.questions import Measure, Subject, kind_of
from eliteplm.questions.scale import SCALE
from eliteplm.questions.turing import HUMAN_OR_MACHINE
from eliteplm.stats import Rating, Ratings


class Single(StudyProtocol):
    name = "single"
    label = "One text at a time"
    screen = Screen()
    subject = Subject.ONE_TEXT
    usual_kind = SCALE
    unit = "text"
    in_methods = "one at a time beside their source"

    def usual_rubric(self, criteria: Sequence[str]) -> list[str]:
        return [*criteria, HUMAN_OR_MACHINE.reserved_key]

    def groups(self, systems: Sequence[str]) -> list[tuple[str, ...]]:
        return [(system,) for system in systems]

    def reported(self, entries: Sequence[Entry]) -> list[Entry]:
        """An absent text counts once its system's nearest earlier text is rated, or with none, once its source is."""
        settled = sources_settled(entries)
        nearest = {entry.system: entry for entry in reversed(entries) if entry.shown}
        found = []
        for entry in entries:
            if entry.shown:
                nearest[entry.system] = entry
            twin = nearest.get(entry.system)
            is_due = bool(twin.counted) if twin else entry.source in settled
            if entry.counted or (is_due and entry.is_ruled):
                found.append(entry)
        return found

    def observations(self, entries: Sequence[Entry], measure: Measure) -> Ratings:
        key = measure.key
        factor = measure.factor
        rows = [
            Rating(entry.source, entry.system, judgment.rater, factor * judgment.answers[key], entry.same_text_as)
            for entry in entries
            for judgment in entry.counted
            if key in judgment.answers
        ]
        by_rule = kind_of(measure.question).reply_by_rule(measure.question)
        if by_rule:
            value = factor * measure.number(by_rule)
            rows += [Rating(entry.source, entry.system, None, value) for entry in entries if entry.absence]
        return Ratings.of(rows, measure.scale({row.value for row in rows}))


SINGLE = Single()
