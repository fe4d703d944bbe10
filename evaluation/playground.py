"""Try a model by hand. A worker does it, so the web server loads no model."""

import secrets
from datetime import timedelta

from django.utils import timezone

from eliteplm.abilities import MASK
from eliteplm.abilities.trial import CannotTake
from eliteplm.errors import InputError
from generation.model_names import folder_or_name, locate_model
from jobs.attempt import Attempt
from jobs.models import Job
from jobs.queue import queue_job

GAMES = {"fill": "Fill a blank", "answer": "Answer a question", "continue": "Continue a text"}
_KEPT = timedelta(days=1)


def queue_play(*, game: str, model: str, text: str, question: str = "") -> Job:
    if game == "fill" and text.count(MASK) != 1:
        raise InputError(f"Write {MASK} once, where the word is missing.")
    if game == "answer" and not question.strip():
        raise InputError("Ask a question about the text.")
    Job.objects.filter(kind="playground", seen_at__lt=timezone.now() - _KEPT).delete()
    arguments = {"game": game, "model": locate_model(model), "text": text, "question": question}
    return queue_job(None, kind="playground", arguments=arguments)


def execute(attempt: Attempt, *, game: str, model: str, text: str, question: str) -> None:
    from eliteplm.engines.solvers import playing

    attempt.report(stage="Asking the model")
    located = folder_or_name(model)
    try:
        if game == "fill":
            fills = playing.fill_blank(located, text)
            attempt.report(result={"fills": [{"word": word, "probability": chance} for word, chance in fills]})
        elif game == "answer":
            answer = playing.find_answer(located, text, question)
            attempt.report(result={"text": answer})
        else:
            continuation = playing.continue_text(located, text, seed=secrets.randbits(32))
            attempt.report(result={"text": continuation})
    except (CannotTake, FloatingPointError) as reason:
        raise InputError(f"{model} cannot do that: {reason}.") from reason
