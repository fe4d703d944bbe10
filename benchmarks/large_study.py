"""A study of 200,000 items, fresh and 90% rated, beside one of 2,000: throughput, queries, and the admin's pages."""

import argparse
import json
import statistics
import sys

from benchmarks.crowd import Rater, flat_out
from benchmarks.servers import Site

# Simulated ratings for the first 90% of the slots, from 1,000 people. SQL writes them in a fraction of the time.
FILL = [
    """INSERT INTO blind_assignment (participant_id, item_id, token, "order", closed, skipped, flagged, reason)
    SELECT 1 + (item_id * 3 + seat) % 1000, item_id, 'simulated' || id, "order", TRUE, FALSE, FALSE, '' FROM blind_slot
    WHERE holder_id IS NULL AND rank < (SELECT 0.9 * rank_limit FROM blind_campaign) ON CONFLICT DO NOTHING""",
    """UPDATE blind_slot SET filled = TRUE, holder_id = mine.id FROM blind_assignment mine
    WHERE mine.token = 'simulated' || blind_slot.id""",
    """INSERT INTO blind_response (assignment_id, status, submitted_at, seconds, comments, earlier)
    SELECT id, 'counted', '2026-01-01 00:00:00', 10 + id % 20, '{}', '[]' FROM blind_assignment
    WHERE token LIKE 'simulated%'""",
    """INSERT INTO blind_answer (response_id, candidate_id, criterion_id, value)
    SELECT said.id, shown.id, asked.id, asked.low + (said.id * 7919 % 1009 + shown.id) % (asked.high - asked.low + 1)
    FROM blind_response said JOIN blind_assignment mine ON mine.id = said.assignment_id
    JOIN blind_candidate shown ON shown.item_id = mine.item_id CROSS JOIN blind_criterion asked
    WHERE mine.token LIKE 'simulated%'""",
]
PAGES = """
import json, sys, time, django
django.setup()
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from benchmarks.crowd import Rater
client, found = Client(SERVER_NAME="127.0.0.1"), {}
client.force_login(User.objects.get_or_create(username="a", is_staff=True, is_superuser=True)[0])
study = "/admin/studies/study/"
paths = ["/admin/", study, *(f"{study}1/{tab}" for tab in ("", "monitor/", "annotators/1/", "report/"))]
for path in [*paths, "/admin/generation/dataset/1/", "/admin/generation/run/2/"]:
    client.get(path)
    with CaptureQueriesContext(connection) as queries:
        began = time.perf_counter()
        assert client.get(path).status_code == 200, path
    found[path] = (len(queries), 1000 * (time.perf_counter() - began))
rater, counts = Rater(sys.argv[1]), []
rater.page = client.get(rater.path).text
for _ in range(20):
    with CaptureQueriesContext(connection) as queries:
        rater.page = client.post(rater.path, rater.fill_in(), headers={"HX-Request": "true"}).text
    counts.append(len(queries))
print(json.dumps([found, min(counts)]))
"""


def rate(site, links):
    server = site.serve("web")
    try:
        return flat_out(list(map(Rater, links[:20])), 2)
    finally:
        server.kill()


def show(name, site, links, rates, usual):
    pages, queries = json.loads(site.run(sys.executable, "-c", PAGES, links[0]))
    shares = sorted(round(100 * own / other) for own, other in zip(rates, usual, strict=True))
    share = f"{statistics.median(shares)}% of the small study's ({shares[0]} to {shares[-1]} by round)"
    print(f"{name}: {statistics.median(rates):.0f} a second, {share}; {queries} queries a rating")
    for path, (count, milliseconds) in pages.items():
        print(f"  {path}: {count} queries, {milliseconds:.0f} ms", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--database", choices=["sqlite", "postgres"], default="sqlite")
    parser.add_argument("--items", type=int, default=200_000)
    options = parser.parse_args()
    with Site(options.database) as large:
        large.add_study("s", options.items)
        crowd = large.invite("s", 1000)
        for stage in ("fresh", "90% rated"):
            for statement in FILL if stage != "fresh" else ():
                large.query(statement)
            if options.database == "postgres":
                large.query("VACUUM ANALYZE")  # what autovacuum has done by the time people get this far
            with Site(options.database) as small:
                small.add_study("s", 2000)
                few = small.invite("s", 20)
                usual, rates = zip(*((rate(small, few), rate(large, crowd)) for _ in range(5)), strict=True)
                show("2,000 items", small, few, usual, usual)
            show(f"{options.items:,} items, {stage}", large, crowd, rates, usual)
