"""A remark in the annotator's own words."""

from collections.abc import Sequence

from eliteplm.questions.kind import ExportedColumn, QuestionKind, Subject
from eliteplm.questions.measure import Measure
from eliteplm.questions.question import AnswerError, Question, Reply
from eliteplm.spreadsheet import Value

LONGEST_COMMENT = 5000


class CommentKind(QuestionKind):
    name = "comment"
    label = "Comment"
    subjects = frozenset(Subject)
    is_comment = True
    takes_any_column = True

    def guide(self, question: Question) -> str:
        return "In your own words, if you wish."

    def widget(self, question: Question) -> str:
        return "comment"

    def read_form(self, question: Question, given: Sequence[str], *, paired: bool) -> Reply | None:
        if not given:
            return None
        if len(given[-1]) > LONGEST_COMMENT:
            raise AnswerError(f"Please keep this to {LONGEST_COMMENT:,} characters.")
        return Reply(0.0, given[-1])

    def fill_form(self, question: Question, reply: Reply, *, paired: bool) -> list[str]:
        return [reply.detail]

    def to_cell(self, question: Question, reply: Reply) -> Value:
        return str(reply.detail)

    def from_cell(self, question: Question, text: str) -> Reply | None:
        return Reply(0.0, text) if text else None

    def recognise(self, column: ExportedColumn) -> Question | None:
        is_empty = list(column.cells) == [""]
        if column.is_numeric and not is_empty:
            return None
        return Question(column.key, column.label, "", 0, 1, kind=self.name)

    def measures(self, question: Question) -> list[Measure]:
        return []

    def reply_by_rule(self, question: Question) -> Reply | None:
        return None


COMMENT = CommentKind()
