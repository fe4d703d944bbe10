"""Kill the web server, the worker, PostgreSQL and Redis, in a seeded order, while people rate and runs generate.

Simulated annotators resend a form until it is acknowledged, as the page's script does. The script exits non-zero
unless every acknowledged rating is stored once and whole, no item is over its cap, and every run finishes.
"""

import argparse
import asyncio
import random
import threading
import time
from collections import Counter, defaultdict

from tqdm import tqdm

from benchmarks.crowd import BROKEN, Rater
from benchmarks.servers import Site, until, words
from eliteplm.tasks import TURING_VALUES
from tests import tiny_models

PROMPTS = 600
RUNS = """SELECT run.system, job.status, job.error, (SELECT COUNT(*) FROM generation_output WHERE run_id = run.id)
    FROM generation_run run JOIN generation_job job ON job.id = run.job_id WHERE run.kind = 'generated'"""
ANSWERS = """SELECT mine.token, mine.item_id, said.status, asked.key, answer.value FROM blind_response said
    JOIN blind_assignment mine ON mine.id = said.assignment_id LEFT JOIN blind_answer answer ON said.id = response_id
    LEFT JOIN blind_criterion asked ON asked.id = answer.criterion_id"""


class Crowd(threading.Thread):
    def __init__(self, links):
        super().__init__(daemon=True)
        self.links, self.acknowledged, self.resent, self.stopping = links, {}, 0, False

    def run(self):
        async def everyone():
            await asyncio.gather(*map(self._rate, map(Rater, self.links)))

        asyncio.run(everyone())

    async def _deliver(self, rater, form):
        while True:
            try:
                return await rater.post(form)
            except BROKEN:
                self.resent += 1
                await asyncio.sleep(0.3)

    async def _rate(self, rater):
        await self._deliver(rater, {"do": "start", "consent": "yes"})
        while not self.stopping:
            await self._deliver(rater, form := rater.fill_in())
            form["turing"] = TURING_VALUES[form["turing"]]
            self.acknowledged[form.pop("assignment")] = form
            await asyncio.sleep(random.uniform(0, 0.6))
        rater.browser.close()


def check_ratings(site, acknowledged):
    stored, counted = defaultdict(list), defaultdict(set)
    for token, item, status, key, value in site.query(ANSWERS):
        stored[token].append((key, value))
        counted[item] |= {token} if status == "counted" else set()
    expected = {token: sorted(answers.items()) for token, answers in acknowledged.items()}
    assert {token: sorted(answers) for token, answers in stored.items()} == expected, "ratings were lost or changed"
    assert max(map(len, counted.values())) <= 3, "an item is over its cap"
    assert site.query("SELECT COUNT(*) FROM blind_slot WHERE filled") == [(sum(map(len, counted.values())),)]
    assert site.query("SELECT SUM(done) FROM blind_participant") == [(len(expected),)], "a rating was counted twice"


def strike(site, faults, *, seed=0, model=None):
    """Returns a line on what happened."""
    chance = random.Random(seed)
    model = model or tiny_models.build(site.folder).causal
    site.add_study("s", 400 + 300 * faults)
    (site.folder / "prompts.txt").write_text("".join(f"{words(4, chance)}\n" for _ in range(PROMPTS)))
    site.eliteplm("dataset", "import", "prompts.txt", "--name", "p", "--task", "story-generation")
    crowd = Crowd(site.invite("s", 10))
    victims = {"web server": site.serve("web"), "worker": site.serve("model")}
    victims |= {"PostgreSQL": site.postgres, "Redis": site.redis} if site.database == "postgres" else {}
    order = [name for _ in range(faults) for name in chance.sample(list(victims), len(victims))][:faults]

    def outputs():
        runs = site.query(RUNS)
        assert not [run for run in runs if run[1] == "failed"], runs
        if sum(PROMPTS - count for *_, count in runs) < PROMPTS:
            options = ("--model", model, "--set", "max_new_tokens=40", "--queue")
            site.eliteplm("generate", "--dataset", "p", "--system", f"s{len(runs)}", *options)
        return sum(count for *_, count in runs)

    crowd.start()
    for name in tqdm(order, unit="fault", disable=None):
        # Both are busy again before the next fault, so that each one lands on work in progress.
        ratings, texts = len(crowd.acknowledged), outputs()
        until(lambda ratings=ratings: len(crowd.acknowledged) > ratings + 10, "the annotators are stuck")
        until(lambda texts=texts: outputs() > texts, "the run is stuck")
        time.sleep(chance.uniform(0, 0.3))
        victims[name].kill()
        time.sleep(chance.uniform(0, 1))
        victims[name].start()
    crowd.stopping = True
    crowd.join(60)
    assert not crowd.is_alive(), "the annotators are stuck"
    until(lambda: all(run[1] not in ("queued", "running") for run in site.query(RUNS)), "a run is stuck")
    runs = site.query(RUNS)
    assert {run[1:] for run in runs} == {("done", "", PROMPTS)}, runs
    check_ratings(site, crowd.acknowledged)
    return (
        f"{site.database}: {faults} faults ({dict(Counter(order))}). All {len(crowd.acknowledged):,} acknowledged "
        f"ratings are stored once, after {crowd.resent:,} resends. All {len(runs)} runs finished."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="postgres")
    parser.add_argument("--faults", type=int, default=52)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with Site(options.database) as site:
        site.environment["OMP_NUM_THREADS"] = "1"
        try:
            print(strike(site, options.faults, seed=options.seed))
        except (AssertionError, TimeoutError):
            print((site.folder / "log").read_text()[-5000:])
            raise
