"""Simulated raters, so that the demo has a report to show."""

import random

from annotation.blind.answering import submit
from annotation.blind.leases import claim
from annotation.blind.models import Criterion, Participant
from annotation.studies.models import Study
from annotation.studies.status import close_study
from eliteplm.metrics.rouge import rouge

_RATERS = 6


def simulate_ratings(study: Study) -> None:
    """Fill and close a study. A rating is the text's word overlap with its reference, plus leniency and noise."""
    chance = random.Random(0)
    criteria = list(study.campaign.criteria.all())
    texts = study.origins.values_list("candidate", "output__text", "output__example__references")
    quality = {
        candidate: 0.15 + 0.7 * (rouge(text, references, "ascii")[0] / 100) ** 0.7
        for candidate, text, references in texts
    }
    leniency = {}
    for number in range(1, _RATERS + 1):
        rater = Participant.objects.create(campaign=study.campaign, name=study.pseudonym(number), number=number)
        leniency[rater] = chance.gauss(0, 0.05)
    while leniency:
        rater = chance.choice(list(leniency))
        assignment = claim(rater)
        if assignment is None:
            del leniency[rater]
            continue
        candidate = assignment.item.candidates.get().pk
        level = quality[candidate] + leniency[rater]
        submit(assignment, {(candidate, each.pk): _answer(each, level, chance) for each in criteria})
    close_study(study)


def _answer(criterion: Criterion, level: float, chance: random.Random) -> float:
    if criterion.is_turing:
        return float(chance.random() < level)
    share = min(1.0, max(0.0, chance.gauss(level, 0.14)))
    return float(round(criterion.low + share * (criterion.high - criterion.low)))
