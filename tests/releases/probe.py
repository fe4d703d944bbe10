"""Use an upgraded installation, and print what came of it as JSON: `python -m tests.releases.probe RELEASE`.

It is one process of its own, since a command for each step would take minutes.
"""

import json
import sys
from pathlib import Path

import django
from click.testing import CliRunner
from django.conf import settings
from django.test import Client


def eliteplm(*arguments):
    from eliteplm_site.cli import cli

    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def follow_links(links):
    from tests.annotator import Annotator

    working = Annotator(links["crowd"]["working"]["link"])
    held = working.page
    working.answer()
    newcomer = Annotator(links["crowd"]["open"] + "?PROLIFIC_PID=newcomer")
    script = Client(headers={"Authorization": f"Bearer {links['token']}"})
    return {
        "held": held,
        "after_rating": working.page,
        "finished": Annotator(links["crowd"]["finished"]).page,
        "newcomer": newcomer.start(),
        "searching": Annotator(links["search"]["link"]).page,
        "api": [script.get("/api/v1/studies/").status_code, script.delete("/api/v1/datasets/1/").status_code],
    }


def run_jobs():
    from jobs.attempt import claim_job
    from jobs.models import Job

    queued = list(Job.objects.filter(status="queued").order_by("pk"))
    # A run dismisses the helpers that are still waiting, so they go first.
    for job in sorted(queued, key=lambda job: job.leader_id is None):
        claim_job(job.pk).execute()
        job.refresh_from_db()
    return [[job.kind, job.status, job.error] for job in queued]


def probe(release):
    from annotation.studies.models import Snapshot

    names = [path.stem for path in (release / "reports").iterdir()]
    return {
        "reports": {name: json.loads(eliteplm("report", name, "--format", "json")) for name in names},
        "ratings": {name: eliteplm("ratings", "export", name, "--all") for name in names},
        "profile": json.loads(eliteplm("profile", "--table", "memory", "--format", "json")),
        "outputs_before": eliteplm("outputs", "export", "--dataset", "prompts").splitlines(),
        "jobs": run_jobs(),
        "outputs_after": eliteplm("outputs", "export", "--dataset", "prompts").splitlines(),
        "snapshots": [bool(each.content) for each in Snapshot.objects.all()],
        "rounds": json.loads(eliteplm("report", "search", "--format", "json"))["rounds"],
        "pages": follow_links(json.loads((release / "links.json").read_text())),
        "crowd_ratings": eliteplm("annotators", "payments", "crowd"),
    }


if __name__ == "__main__":
    django.setup()
    settings.ALLOWED_HOSTS.append("testserver")
    print(json.dumps(probe(Path(sys.argv[1]))))
