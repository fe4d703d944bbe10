"""A toy kind of question: which words are wrong? It is stored as their count, with their places as the detail."""

import re
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from eliteplm.documents import Document
from eliteplm.questions import AnswerError, Better, Level, Measure, Question, QuestionKind, Reply, whole_answer

CELL = re.compile(r"words:((?: \d+)*)")


class Keys(Document):
    most: Annotated[int, Field(ge=1, le=9, title="Most words")] = 9


class WrongWords(QuestionKind):
    name = "wrong-words"
    label = "Wrong words"
    own_keys = Keys

    def complete(self, question):
        return replace(question, high=question.settings["most"])

    def outline(self, question):
        return f"The places of up to {question.high} words, or “none”."

    def widget(self, question):
        return "wrong_words"

    def read_form(self, question, given, *, paired):
        if given == ["none"]:
            return Reply(0.0, [])
        if not given or not re.fullmatch(r"\d{1,3}( \d{1,3})*", given[-1]):
            raise AnswerError("Give the words' places, or “none”.")
        places = sorted(set(map(int, given[-1].split())))
        if len(places) > question.high:
            raise AnswerError(f"Mark at most {question.high} words.")
        return Reply(float(len(places)), places)

    def fill_form(self, question, reply, *, paired):
        return [" ".join(map(str, reply.detail)) or "none"]

    def to_cell(self, question, reply):
        return " ".join(["words:", *map(str, reply.detail)])

    def from_cell(self, question, text):
        found = CELL.fullmatch(text)
        if not found:
            raise AnswerError(f"{text!r} is no list of words.")
        places = list(map(int, found[1].split()))
        return Reply(float(len(places)), places)

    def recognise(self, column):
        if not CELL.fullmatch(column.cells[0]):
            return None
        return self.complete(Question(column.key, column.label, "", 0, 1, kind=self.name, settings={"most": 9}))

    def is_valid(self, question, reply):
        return isinstance(reply.detail, list) and len(reply.detail) == reply.value

    def measures(self, question):
        first_is_right = Measure(
            question,
            key=f"{question.key}=opening",
            label="Right opening",
            heading="Right opening %",
            in_prose="the opening",
            level=Level.RATE,
            better=Better.HIGHER,
            part=lambda reply: float(1 not in reply.detail),
        )
        return [whole_answer(question, Level.POINTS, Better.NEITHER), first_is_right]

    def reply_by_rule(self, question):
        return Reply(1.0, [1])
