"""1,000 simulated annotators who each submit every 10 seconds, first alone and then beside a generation run."""

import argparse
import resource

from benchmarks.crowd import Rater, paced
from benchmarks.servers import Site, until

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--databases", nargs="+", choices=["sqlite", "postgres"], default=["sqlite", "postgres"])
    parser.add_argument("--people", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=40)
    parser.add_argument("--model", default="google-t5/t5-small")
    options = parser.parse_args()
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 16_384), most_files))
    for database in options.databases:
        with Site(database) as site:
            site.add_study("s", 10_000)
            links = site.invite("s", options.people)
            site.serve()

            def outputs(site=site):
                return site.query("SELECT COUNT(*) FROM generation_output WHERE stop_reason <> ''")[0][0]

            for label in ("alone", "beside a run"):
                if label != "alone":
                    site.eliteplm("generate", "--dataset", "s", "--model", options.model, "--system", "t", "--queue")
                    until(outputs, "the run did not start")
                before = outputs()
                median, p95, errors = paced(list(map(Rater, links)), 10, options.seconds)
                print(
                    f"{database}, {label}: median {median:.0f} ms, p95 {p95:.0f} ms, {errors} errors; "
                    f"{outputs() - before} texts generated meanwhile",
                    flush=True,
                )
