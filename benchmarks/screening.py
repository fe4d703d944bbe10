"""How many random clickers the flags catch, and how many careful raters they accuse. All raters are simulated.

The clickers take as long as everyone else, so speed gives nothing away.
"""

import numpy as np

from benchmarks.coverage import ITEM, LENIENCY, NOISE, SOURCE
from eliteplm.stats import Rating, Ratings, Scale
from eliteplm.stats.screening import Work, screen

RATERS, CLICKERS, SYSTEMS, CRITERIA, PER_ITEM = 30, 5, 4, 4, 3
# For each kind of check: the odds of guessing it, and the range of careful raters' pass rates.
CHECKS = {"attention": (1 / 25, (0.9, 1.0)), "damaged": (2 / 5, (0.7, 1.0))}


def one_study(screens, every, chance):
    """Which raters are flagged after `screens` items each, with one check of each kind in `every`."""
    each_kind = screens // every if every else 0
    real = screens - 2 * each_kind
    items = real * RATERS // PER_ITEM
    source, system = np.divmod(np.arange(items), SYSTEMS)
    quality = (
        np.linspace(-0.3, 0.3, SYSTEMS)[system]
        + chance.normal(0, SOURCE, items)[source]
        + chance.normal(0, ITEM, items)
    )
    who = np.concatenate([chance.permutation(RATERS) for _ in range(real)]).reshape(items, PER_ITEM)
    # Half of a rater's error is an impression of the text, shared by all criteria. Some raters err more than others.
    error = (chance.normal(size=(items, PER_ITEM, 1)) + chance.normal(size=(items, PER_ITEM, CRITERIA))) / np.sqrt(2)
    noise = NOISE * chance.lognormal(0, 0.25, RATERS)
    latent = (3.3 + quality[:, None] + chance.normal(0, LENIENCY, RATERS)[who])[..., None] + noise[who][
        ..., None
    ] * error
    value = np.where(who[..., None] < CLICKERS, chance.integers(1, 6, latent.shape), np.clip(latent.round(), 1, 5))

    work = {}
    for rater in range(RATERS):
        checks = []
        for kind, (odds, rates) in CHECKS.items():
            rate = odds if rater < CLICKERS else chance.uniform(*rates)
            checks += [(kind, odds, bool(chance.random() < rate)) for _ in range(each_kind)]
        seconds = chance.lognormal(3.4 + chance.normal(0, 0.35), 0.5, screens)
        work[str(rater)] = Work(seconds.tolist(), list(map(tuple, value[who == rater])), checks)
    criteria = [
        Ratings.of(
            (
                Rating(str(source[item]), str(system[item]), str(rater), value[item, seat, key])
                for (item, seat), rater in np.ndenumerate(who)
            ),
            Scale.of_points(1, 5),
        )
        for key in range(CRITERIA)
    ]
    return [bool(each.flags) for each in screen(work, criteria).values()]


def flagged(screens, every, studies, seed=0):
    """The percentages of clickers and of careful raters that are flagged."""
    chance = np.random.default_rng(seed)
    results = np.array([one_study(screens, every, chance) for _ in range(studies)])
    return 100 * results[:, :CLICKERS].mean(), 100 * results[:, CLICKERS:].mean()


if __name__ == "__main__":
    for every in (10, 0):
        for screens in (10, 20, 30, 40, 50, 60):
            caught, accused = flagged(screens, every, 200)
            checks = f"a check of each kind in {every}" if every else "no checks"
            print(f"{screens} items, {checks}: {caught:.1f}% of clickers, {accused:.1f}% of careful raters")
