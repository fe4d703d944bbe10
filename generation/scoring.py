"""Compute, store and read a run's automatic scores."""

from collections.abc import Iterable

import numpy as np
from django.db import transaction

from eliteplm.metrics import Scores, score
from eliteplm.metrics.scores import BUILT_IN
from eliteplm.metrics.wordnet import load_wordnet
from generation.jobs.attempt import Attempt
from generation.jobs.queue import queue_job
from generation.models import Run, Score


def score_run(run: Run) -> None:
    """Bring a run's scores up to date. Gold is never scored against itself."""
    if run.kind == Run.Kind.REFERENCE or not _needs_scoring(run):
        return
    outputs = run.outputs.order_by("example__position")
    keys, texts, references = zip(*outputs.values_list("example__key", "text", "example__references"), strict=True)
    results = score(texts, references, keys=keys, tokenizer=run.dataset.tokenizer)
    with transaction.atomic():
        # The update comes first, to lock out a second scorer; one with fewer outputs must not win.
        if Run.objects.filter(pk=run.pk, scored_outputs__lte=len(keys)).update(scored_outputs=len(keys)):
            run.scores.filter(metric__in=BUILT_IN).delete()
            for result in results.values():
                store_scores(run, result)
    run.scored_outputs = len(keys)


def _needs_scoring(run: Run) -> bool:
    if run.outputs.count() != run.scored_outputs:
        return True
    return run.scores.filter(metric="meteor_no_synonyms").exists() and load_wordnet() is not None


def store_scores(run: Run, scores: Scores) -> None:
    Score.objects.update_or_create(
        run=run,
        metric=scores.metric,
        defaults={
            "signature": scores.signature,
            "note": scores.note,
            "keys": scores.keys,
            "rows": scores.rows.tolist(),
            "summary": scores.estimate().as_json(),
        },
    )


def as_scores(stored: Score) -> Scores:
    return Scores(stored.metric, stored.signature, stored.keys, np.array(stored.rows, dtype=float), stored.note)


def in_metric_order(metrics: Iterable[str]) -> list[str]:
    present = set(metrics)
    return [metric for metric in BUILT_IN if metric in present] + sorted(present.difference(BUILT_IN))


@transaction.atomic
def queue_scoring(run: Run) -> None:
    run.job = queue_job(run.job, kind="score", arguments={"run_id": run.pk})
    run.save(update_fields=["job"])


def execute(attempt: Attempt, *, run_id: int) -> None:
    attempt.report(stage="Scoring")
    score_run(Run.objects.get(pk=run_id))
