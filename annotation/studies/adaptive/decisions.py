"""End a round, or take a planned look, when enough ratings are in.

Everything follows from what is stored, and a decision is one transaction. So it is safe to try at any time, from any
process, and again after a crash.
"""

import math
from typing import Any

import numpy as np

from annotation.blind.models import Campaign
from annotation.blind.writing import writing
from annotation.studies.adaptive import rounds
from annotation.studies.events import record_event
from annotation.studies.models import Study
from annotation.studies.results.allowance import look_risk
from annotation.studies.results.unblinding import Results, unblind
from annotation.studies.status import Completion, close_study, completion_of, locked
from eliteplm.budget.allocation import in_order_of_merit
from eliteplm.stats import Preferences, Scale, compare_systems, directed
from eliteplm.stats.like_for_like import LikeForLike
from eliteplm.stats.sequential import Allowance, clear_winner, contenders, planned_shares
from eliteplm.stats.uncertainty import MIN_RATERS
from eliteplm.wording import listing
from jobs.attempt import Attempt
from jobs.models import Job
from jobs.queue import queue_job

QUICK = 3000
"""So many ratings take a fifth of a second, and are analysed within an annotator's request. More go to a worker."""
_BY = "the plan"
# Slots are not filled quite in order, so the watch begins this many before a decision is due.
_EARLY = 50


def _ratings_due(study: Study) -> int | None:
    if study.finds_best:
        return rounds.ratings_due(study)
    last = study.looks[-1]["share"] if study.looks else 0
    share = next((each for each in planned_shares(study.plan.looks)[:-1] if each > last + 1e-9), None)
    return None if share is None else math.ceil(share * study.campaign.slots.count())


def set_milestone(study: Study) -> None:
    """Until a slot of this rank is filled, the next decision cannot be due, and ratings cost nothing extra."""
    due = _ratings_due(study)
    ranks = study.campaign.slots.order_by("rank").values_list("rank", flat=True)
    study.campaign.milestone = None if due is None else ranks[max(0, due - _EARLY) :].first()
    study.campaign.save(update_fields=["milestone"])


def _is_due(study: Study, done: Completion) -> bool:
    due = _ratings_due(study)
    return study.campaign.status != Campaign.Status.CLOSED and due is not None and due <= done.filled < done.wanted


def at_milestone(*, campaign_id: int, **_: object) -> None:
    study = Study.objects.select_related("campaign").get(campaign=campaign_id)
    done = completion_of(study)
    if not _is_due(study, done):
        return
    waiting = Job.objects.filter(kind="steer", status__in=[Job.Status.QUEUED, Job.Status.RUNNING])
    if done.filled + len(study.systems) * study.campaign.source_count // 10 <= QUICK:
        steer(study)
    elif not waiting.filter(arguments__study_id=study.pk).exists():
        queue_job(None, kind="steer", arguments={"study_id": study.pk})


def execute(attempt: Attempt, *, study_id: int) -> None:
    attempt.report(stage="Analysing")
    steer(Study.objects.select_related("campaign").get(pk=study_id))


def steer(study: Study) -> None:
    """The analysis holds no lock in the database."""
    done = completion_of(study)
    if not _is_due(study, done):
        return
    results = unblind(study)
    leaving = _leaving(results) if study.finds_best else None
    look = None if study.finds_best else _look(results, done)
    with writing():
        now = locked(study)
        if (now.rounds, now.looks, now.design) != (study.rounds, study.looks, study.design):
            return
        if now.campaign.status == Campaign.Status.CLOSED:
            return
        if leaving:
            rounds.end_round(now, leaving, after_ratings=done.filled)
            record_event(now, f"ended round {len(now.rounds)}", detail=f"{listing(leaving)} left", by=_BY)
        elif look:
            now.looks.append(look)
            now.save(update_fields=["looks"])
            verdict = "the question is settled" if look["stopped"] else "not settled"
            record_event(now, f"took look {len(now.looks)}", detail=verdict, by=_BY)
            if look["stopped"]:
                close_study(now, by=_BY)
        set_milestone(now)


def _leaving(results: Results) -> list[str]:
    """Nobody leaves while a contender has no rating."""
    study = results.study
    rivals = contenders(study.still_in)
    levels = LikeForLike(results.ratings(results.deciding)).levels
    if not levels.keys() >= set(rivals):
        return []
    staying = rounds.allocation_of(study).rounds[len(study.rounds) + 1].contenders
    return in_order_of_merit(levels, rivals, results.deciding.better, np.random.default_rng())[staying:]


def _look(results: Results, done: Completion) -> dict[str, Any]:
    study = results.study
    campaign = study.campaign
    share = done.filled / done.wanted
    risk = look_risk(study, share)
    observed = results.observations(results.deciding)
    tested = observed.compare(study.systems) if isinstance(observed, Preferences) else compare_systems(observed)
    # The first few of a crowd must not settle it for the rest.
    raters = len({each.rater for entry in results.entries for each in entry.counted})
    invited = MIN_RATERS if campaign.open_link else campaign.participants.filter(excluded=False, erased=False).count()
    allowed = Allowance(risk).comparisons(tested, Scale())
    winner = clear_winner(directed(allowed, results.deciding.better), study.systems)
    stopped = bool(winner) and raters >= min(MIN_RATERS, invited)
    return {"after_ratings": done.filled, "share": share, "risk": risk, "stopped": stopped}
