"""The job that does one evaluation.

Without training it resumes where it stopped. One that trains starts its training again, from the same seed.
"""

import hashlib
import json
import shutil
import time
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from django.conf import settings

from eliteplm import __version__
from eliteplm.abilities import Case, Prediction, score
from eliteplm.abilities.scoring import is_right, majority, score_parts
from eliteplm.abilities.trial import FINE_TUNE, MEMORIZE, TUNED, CannotTake
from eliteplm.engines import hardware
from eliteplm.engines.catalogue import check_unchanged
from eliteplm.engines.solvers import learning
from eliteplm.engines.solvers.cloze import Cloze, shared_words
from eliteplm.engines.solvers.language import LanguageModel
from eliteplm.engines.solvers.subject import Subject
from eliteplm.engines.solvers.taking import Solver, open_solver
from eliteplm.errors import InputError
from eliteplm.stats import Estimate
from eliteplm.stats.estimate import NOT_APPLICABLE
from eliteplm.wording import count
from evaluation.importing import get_data
from evaluation.launching import check_revision
from evaluation.models import Evaluation, StoredPrediction, WordList
from generation.model_names import folder_or_name
from jobs.attempt import Attempt
from jobs.models import Job

_BATCH = 128
_REPORT_SECONDS = 1


def _as_json(estimates: Mapping[str, Estimate]) -> dict[str, object]:
    return {metric: each.as_json() for metric, each in estimates.items()}


def _stages() -> Path:
    return Path(settings.DATA_FOLDER) / "transfer"


def execute(attempt: Attempt, *, evaluation_id: int) -> None:
    evaluation = Evaluation.objects.select_related("data").get(pk=evaluation_id)
    if evaluation.is_finished:  # it was killed just after it had finished
        return
    attempt.report(stage="Loading the model", done=0, total=0)
    try:
        _Taking(attempt, evaluation).run()
    except CannotTake as reason:
        with attempt.storing():
            Evaluation.objects.filter(pk=evaluation_id).update(unable=str(reason))
    except FloatingPointError as error:
        raise InputError(f"{evaluation.model} failed: {error}.") from error
    except hardware.OutOfMemory as error:
        raise InputError("The GPU ran out of memory. Use a smaller model, or fewer tokens.") from error
    waiting = Job.objects.filter(kind="evaluate", status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    if not waiting.exclude(pk=attempt.job_id).exists():
        shutil.rmtree(_stages(), ignore_errors=True)


class _Taking:
    def __init__(self, attempt: Attempt, evaluation: Evaluation) -> None:
        self.attempt, self.evaluation, self.spec, self.trial = (
            attempt,
            evaluation,
            evaluation.data.spec,
            evaluation.trial,
        )
        self.subject = Subject.named(folder_or_name(evaluation.model), evaluation.revision)
        self.cases = evaluation.data.read(limit=self.trial.limit)
        self._began, self._reported = ("", 0.0, 0), 0.0

    def run(self) -> None:
        evaluation, subject = self.evaluation, self.subject
        check_unchanged(subject.model, subject.revision)
        check_revision(evaluation.system, subject.revision)
        evaluation.revision, evaluation.family = subject.revision, subject.family
        evaluation.mode, evaluation.warnings = subject.mode_for(self.spec, self.trial), []
        libraries = {name: version(name) for name in ("torch", "transformers")}
        evaluation.environment = {"device": hardware.device(), "eliteplm": __version__, **libraries}
        with self.attempt.storing():
            evaluation.save(update_fields=["revision", "family", "mode", "environment"])
            if self.trial.trains:
                evaluation.predictions.all().delete()
        self._finish(self._predict(self._solver()))

    def _report(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        self._began = self._began if self._began[0] == stage and done >= self._began[2] else (stage, now, done)
        if now - self._reported > _REPORT_SECONDS:
            _, began, before = self._began
            left = (now - began) / (done - before) * (total - done) if done > before else None
            self.attempt.report(stage=stage, done=done, total=total, seconds_left=left)
            self._reported = now

    def _words(self) -> Collection[str] | None:
        lists = [set(WordList.objects.get(key=self.trial.vocabulary).words)] if self.trial.vocabulary else []
        if self.trial.shared_with:
            lists.append(shared_words([Subject.named(folder_or_name(each)) for each in self.trial.shared_with]))
        return set.intersection(*lists) if lists else None

    def _solver(self) -> Solver:
        subject, spec, trial, mode = self.subject, self.spec, self.trial, self.evaluation.mode
        if mode == FINE_TUNE:
            return self._fine_tuned()
        if mode == MEMORIZE:
            solver = Cloze(model := LanguageModel(subject), spec, self._words())
            self.evaluation.curve = [self._scores_now(solver)]
            for epoch in learning.memorize(model, trial, self.cases, self._report):
                self.evaluation.curve += [self._scores_now(solver)] if epoch < trial.epochs_of(1) else []
            return solver
        if mode == TUNED and spec.labels and not (subject.names_its_labels or trial.labels):
            order = ", ".join(label.name for label in spec.labels)
            self.evaluation.warnings.append(f"The model does not name its labels, so they are taken to be {order}.")
        return open_solver(subject, spec, trial, self._words())

    def _scores_now(self, solver: Solver) -> dict[str, object]:
        predictions: list[Prediction] = []
        for start in range(0, len(self.cases), _BATCH):
            self._report("Testing", start, len(self.cases))
            predictions += solver.predict(self.cases[start : start + _BATCH])
        return _as_json(score(self.spec, self.cases, dict(enumerate(predictions))))

    def _fine_tuned(self) -> Solver:
        trial, earlier = self.trial, [get_data(name) for name in self.trial.after]
        training, sources = (
            self.evaluation.data.read(training=True),
            [(each.spec, each.read(training=True)) for each in earlier],
        )
        seen = {_wording(case) for cases in (training, *(own for _, own in sources)) for case in cases}
        if shared := sum(_wording(case) in seen for case in self.cases):
            self.evaluation.warnings.append(
                f"The training data holds {count(shared, 'test case')}, which flatters the score."
            )
        recipe = trial.model_dump(exclude={"limit", "train_size"})
        identity = json.dumps([self.subject.revision, recipe, [each.train_digest for each in earlier]])
        kept_at = _stages() / f"{hashlib.sha256(identity.encode()).hexdigest()}.safetensors"
        return learning.fine_tune(
            self.subject, self.spec, trial, training, self._report, sources=sources, kept_at=kept_at
        )

    def _predict(self, solver: Solver) -> dict[int, Prediction]:
        predictions = self.evaluation.read()
        for start in range(len(predictions), len(self.cases), _BATCH):
            self._report("Testing", start, len(self.cases))
            batch = dict(enumerate(solver.predict(self.cases[start : start + _BATCH]), start))
            rows = [
                StoredPrediction(
                    evaluation=self.evaluation,
                    position=place,
                    content=vars(each),
                    is_right=is_right(self.spec, self.cases[place], each),
                )
                for place, each in batch.items()
            ]
            # What is trained again after a crash makes no lasting progress.
            with self.attempt.storing(**{} if self.trial.trains else {"crashes": 0}):
                StoredPrediction.objects.bulk_create(rows)
            predictions |= batch
        return predictions

    def _finish(self, predictions: Mapping[int, Prediction]) -> None:
        evaluation, spec, cases = self.evaluation, self.spec, self.cases
        # A head's scores are no likelihoods of a text, so dividing them by its length would mean nothing.
        has_head = evaluation.mode in (FINE_TUNE, TUNED) and "accuracy_norm" in spec.scored_by
        void = {"accuracy_norm": Estimate.undefined(f"{NOT_APPLICABLE}: it is for zero-shot")} if has_head else {}
        evaluation.scores = _as_json(score(spec, cases, predictions) | void)
        evaluation.majority = _as_json(majority(spec, cases))
        evaluation.parts = {name: _as_json(own | void) for name, own in score_parts(spec, cases, predictions).items()}
        evaluation.curve += [evaluation.scores] if evaluation.mode == MEMORIZE else []
        evaluation.dropped = Counter(each.dropped for each in predictions.values() if each.dropped)
        if cut := sum(each.cut for each in predictions.values()):
            evaluation.warnings.append(f"{count(cut, 'case')} had to be cut to fit.")
        with self.attempt.storing(done=len(cases), total=len(cases)):
            evaluation.save(update_fields=["scores", "majority", "parts", "curve", "dropped", "warnings"])


def _wording(case: Case) -> Sequence[str]:
    return (case.text, case.pair, *case.choices)
