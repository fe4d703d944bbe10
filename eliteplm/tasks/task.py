"""The composition tasks, and what people are asked about each."""

from dataclasses import dataclass

from eliteplm.errors import unknown

MOST_CHOICES = 11
TURING = "turing"
TURING_VALUES = {"human": 1.0, "machine": 0.0}


@dataclass(frozen=True)
class Question:
    """One criterion as an annotator reads it.

    A "scale" is stored as its point, and a "choice" as the place of its option. "turing" is 1 for human and 0 for
    machine. A "preference" is 1 for the chosen text, 0 for the other, and 0.5 for both in a tie. A "comment" is text.
    """

    key: str
    label: str
    definition: str
    low: int
    high: int
    low_label: str = ""
    high_label: str = ""
    kind: str = "scale"
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    key: str
    label: str
    source_label: str
    text_label: str
    instructions: str
    rubric: tuple[Question, ...]


TURING_QUESTION = Question(
    TURING, "Author", "Who do you think wrote it, a person or a machine?", 0, 1, "Machine", "Human", TURING
)
_FLUENCY = Question(
    "fluency", "Fluency", "Is it well-formed language that makes sense to read?", 1, 5, "Garbled", "Flawless"
)
_INFORMATIVENESS = Question(
    "informativeness", "Informativeness", "How much useful information does it give?", 1, 5, "Nothing", "A great deal"
)
_OVERALL = Question("overall", "Overall", "All things considered, how good is it?", 1, 10, "Very poor", "Excellent")


COHERENCE = Question("coherence", "Coherence", "Do its sentences hang together?", 1, 5, "Disjointed", "Well connected")
PREFERENCES = {
    "fluency": "Which is better formed, and makes more sense to read?",
    "informativeness": "Which gives more useful information?",
    "accuracy": "Which does the article back up better?",
    "relevance": "Which keeps more to the topic?",
    "answerability": "Which does the passage answer more clearly?",
    "coherence": "Whose sentences hang together better?",
    "overall": "All things considered, which is better?",
    TURING: "Which of these two did a person write?",
}
"""The same criteria, asked of two texts."""


def _relevance(source: str) -> Question:
    return Question("relevance", "Relevance", f"Is it about the {source}?", 1, 5, "Unrelated", "Fully on topic")


TASKS = {
    task.key: task
    for task in (
        Task(
            key="summarization",
            label="Summarization",
            source_label="Article",
            text_label="Summary",
            instructions="You will read articles and summaries of them. Judge the summaries, not the articles.",
            rubric=(
                _FLUENCY,
                _INFORMATIVENESS,
                Question(
                    "accuracy",
                    "Accuracy",
                    "Does the article back up what it says?",
                    1,
                    5,
                    "Not at all",
                    "Entirely",
                ),
                _OVERALL,
            ),
        ),
        Task(
            key="question-generation",
            label="Question generation",
            source_label="Passage",
            text_label="Question",
            instructions=(
                "You will read passages and questions about them. Where an answer is shown, the "
                "question was written to lead to that answer. Judge the question."
            ),
            rubric=(
                _FLUENCY,
                _relevance("passage"),
                Question(
                    "answerability",
                    "Answerability",
                    "Does the passage answer it, with the answer shown (if any)?",
                    1,
                    5,
                    "Not at all",
                    "Clearly",
                ),
                _OVERALL,
            ),
        ),
        Task(
            key="story-generation",
            label="Story generation",
            source_label="Prompt",
            text_label="Story",
            instructions="You will read writing prompts and stories that were written for them. Judge the stories.",
            rubric=(_FLUENCY, _INFORMATIVENESS, _relevance("prompt"), _OVERALL),
        ),
    )
}


def get_task(key: str) -> Task:
    if key not in TASKS:
        raise unknown("task", key, TASKS)
    return TASKS[key]
