"""Try a model by hand."""

from eliteplm.abilities.cases import MASK, Case
from eliteplm.abilities.spec import built_in_tasks
from eliteplm.abilities.trial import Trial
from eliteplm.engines.choice import load_engine
from eliteplm.engines.interface import Request
from eliteplm.engines.planning import plan_run
from eliteplm.engines.solvers.cloze import top_words
from eliteplm.engines.solvers.language import LanguageModel
from eliteplm.engines.solvers.subject import Subject
from eliteplm.engines.solvers.taking import open_solver
from eliteplm.errors import InputError

_CONTINUATION_TOKENS = 40


def fill_blank(model: str, text: str) -> list[tuple[str, float]]:
    """The five likeliest words for the one [MASK], with their probabilities."""
    language = LanguageModel(Subject.named(model))
    before, _, after = text.partition(MASK)
    reading = language.blank(before, after, [language.subject.pad])
    [(_, result)] = language.read([reading])
    return top_words(language, result[0])


def find_answer(model: str, passage: str, question: str) -> str:
    subject = Subject.named(model)
    solver = open_solver(subject, built_in_tasks()["squad"], Trial())
    predictions = solver.predict([Case("", passage, question)])
    return predictions[0].answer


def continue_text(model: str, text: str, seed: int) -> str:
    settings = {"max_new_tokens": _CONTINUATION_TOKENS, "min_new_tokens": 1}
    plan = plan_run(task="story-generation", model=model, prompt="{source}", settings=settings, seed=seed)
    engine = load_engine(plan)
    [[result]] = engine.generate([Request("", text)])
    if result.error:
        raise InputError(f"{model} failed: {result.error}.")
    return result.text
