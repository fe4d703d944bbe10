"""Fill a data folder as a user of version 1 would. `tests/releases/make.py` runs this under that version's code."""

import json
import random
import re
from pathlib import Path

import django

django.setup()

from click.testing import CliRunner  # noqa: E402
from django.conf import settings  # noqa: E402
from django.contrib.auth.models import User  # noqa: E402
from django.core.files.uploadedfile import SimpleUploadedFile  # noqa: E402
from django.test import Client  # noqa: E402

from annotation.studies import snapshots, steering  # noqa: E402
from annotation.studies.running import get_study, open_link_of  # noqa: E402
from eliteplm_site.cli import cli  # noqa: E402
from eliteplm_site.roles import set_role  # noqa: E402
from evaluation.importing import queue_import  # noqa: E402
from evaluation.playground import queue_play  # noqa: E402
from generation import generating, uploads  # noqa: E402
from generation.jobs.attempt import claim_job  # noqa: E402
from generation.jobs.kinds import KINDS  # noqa: E402
from generation.jobs.queue import queue_job, recover_job  # noqa: E402
from generation.models import Job, Run  # noqa: E402
from generation.previewing import queue_preview  # noqa: E402
from generation.runs import RunRequest  # noqa: E402
from generation.scoring import queue_scoring  # noqa: E402
from tests import tiny_models, toy_tasks  # noqa: E402
from tests.annotator import Annotator  # noqa: E402

NOTE = "The texts are model-written, and every rating is simulated by a script."
TEXTS = {
    "alpha": ["No boat is in the harbour now.", "A boat came in at noon.", "Two boats lie at the pier.", "It is calm."],
    "beta": ["The harbour boats of today none.", "A boat came in at noon.", "", "A calm harbour, with 3 boats in it."],
    "gamma": ["No boats today.", "One boat is in.", "Boats: two.", "Three boats are in."],
}
COMMENT = {"key": "note", "kind": "comment"}
RUBRIC = ["fluency", {"key": "quality", "kind": "slider"}, {"key": "fault", "options": ["none", "facts"]}, "turing"]
chance = random.Random(0)


def eliteplm(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(content)
    return name


def write_lines(name, records):
    return write(name, "".join(json.dumps(record) + "\n" for record in records))


def import_texts():
    examples = [
        {"id": f"e{n}", "source": f"Café owners counted {n} boats.", "reference": f"The harbour has {n} boats today."}
        for n in range(4)
    ]
    outputs = [{"id": f"e{n}", "system": system, "text": TEXTS[system][n]} for system in TEXTS for n in range(4)]
    data = write_lines("news.jsonl", examples)
    eliteplm("dataset", "import", data, "--name", "news", "--task", "summarization", "--note", NOTE)
    eliteplm("outputs", "import", write_lines("outputs.jsonl", outputs), "--dataset", "news")


def create(name, **design):
    design = {"dataset": "news", "systems": ["alpha", "beta", "gold"], "ratings_per_item": 2} | design
    eliteplm("study", "create", name, "--file", write("design.yaml", json.dumps(design)))
    return get_study(name)


def answer(person, **more):
    options = {}
    for name, value in re.findall(r'type="radio" name="([\w-]+)" value="(\w+)"', person.page):
        options.setdefault(name, []).append(value)
    chosen = {name: chance.choice(values) for name, values in options.items()}
    for name in re.findall(r'type="number" name="([\w-]+)"', person.page):
        chosen[name] = chance.randint(0, 100)
    person.post(**chosen, **more)
    assert person.status == 200


def rate(person, most=100):
    for number in range(most):
        if 'id="rating"' in person.page:
            answer(person, note="" if number else '=A simulated "note"')
    return person


def finished_studies():
    single = create("single", rubric=[*RUBRIC, COMMENT])
    rate(Annotator.of(single), 3)
    eliteplm("annotators", "exclude", "single", "annotator-1", "--reason", "too fast")
    corrector = rate(Annotator.of(single))
    corrector.reload("?last")
    answer(corrector)
    rate(Annotator.of(single))
    others = (
        create("side-by-side", protocol="side-by-side", rubric=["fluency", "turing", COMMENT]),
        create("pairwise", protocol="pairwise", rubric=["overall", COMMENT]),
        create("paired-turing", protocol="paired-turing"),
        create("looks", looks=1, rubric=["overall"]),
    )
    for study in others:
        rate(Annotator.of(study))
        rate(Annotator.of(study))
    for study in (single, *others):
        eliteplm("study", "close", study.name)
    exported = write("ratings.csv", eliteplm("ratings", "export", "side-by-side"))
    eliteplm("ratings", "import", exported, "--study", "imported", "--dataset", "news")


def open_form(person):
    return {"link": person.link, "assignment": re.search(r'name="assignment" value="(\w+)"', person.page)[1]}


def search_with_a_decision_due():
    steering.QUICK = 0  # as in a large study, a worker is to end the round
    study = create("search", systems=list(TEXTS), allocation="find-best", budget=18, rubric=["overall"])
    while not Job.objects.filter(kind="steer").exists():
        person = rate(Annotator.of(study), 4)
    return open_form(person)


def crowd_in_mid_flight():
    codes = {"completed": "C1", "screened_out": "C2", "no_consent": "C3", "no_work": "C4"}
    study = create(
        "crowd",
        rubric=["fluency", "turing"],
        sample=3,
        attention_every=4,
        damaged_every=4,
        comprehension=[{"question": "What do you judge?", "options": ["Summaries", "Boats"], "correct": "Summaries"}],
        practice=[{"source": "The ferry left.", "texts": ["Ferry the left."], "expect": {"fluency": "1-2"}}],
        crowd={"prolific": True, "max_items": 6, "codes": codes},
    )
    link = open_link_of(study, "").partition("?")[0]
    people = [Annotator(f"{link}?PROLIFIC_PID=simulated{number}&STUDY_ID=s&SESSION_ID=t") for number in range(3)]
    for person in people:
        person.start()
    done, working, screened_out = people
    screened_out.post(q1="2")
    screened_out.post(q1="2")
    for person in (done, working):
        person.post(q1="1")
        answer(person)
        person.post()
    rate(done)
    working.post(do="skip", reason="A simulated skip")
    rate(working, 2)
    return {"open": link, "finished": done.link, "working": open_form(working)}


class Killed(BaseException):
    pass


def half_done_run(model):
    prompts = [{"source": tiny_models.text(size), "reference": tiny_models.text(4, size)} for size in (2, 3, 30, 31)]
    data = write_lines("prompts.jsonl", prompts)
    eliteplm("dataset", "import", data, "--name", "prompts", "--task", "story-generation")
    options = ("--model", model, "--system", "tiny", "--prompt", "{source}", "--set", "max_new_tokens=4", "--queue")
    eliteplm("generate", "--dataset", "prompts", *options)

    def die(worker):
        raise Killed

    generating._Worker._report = die
    run = Run.objects.get(system="tiny")
    attempt = claim_job(run.job_id, "models-all1-1@example")
    try:
        attempt.execute()
    except Killed:
        recover_job(attempt.job_id, attempt.number, crash="its worker was killed")
    assert 0 < run.outputs.count() < 4
    queue_job(None, kind="generate-part", arguments={"run_id": run.pk}, leader=run.job)
    return run


def evaluations(model):
    spec = write("toy.yaml", json.dumps(toy_tasks.definition("cloze")))
    eliteplm("evaluate", spec, "--data", write("toy.jsonl", toy_tasks.lines("cloze", 6)), "--model", model)
    write("out/profile.json", eliteplm("profile", "--table", "memory", "--format", "json"))
    eliteplm("evaluate", "toy-cloze", "--model", model, "--limit", 3, "--queue")


def other_jobs(run, families):
    eliteplm("train", "--dataset", "prompts", "--model", run.request["model"], "--name", "tuned", "--queue")
    eliteplm("metrics", "bertscore", "--dataset", "prompts", "--model", families.masked, "--layer", 1, "--queue")
    queue_preview(run.dataset, "tried", RunRequest(**run.request))
    queue_scoring(Run.objects.get(system="alpha"))
    queue_play(game="fill", model=families.masked, text="w1 the [MASK] .")
    uploads._SMALL_BYTES = 0  # as with a large file, a worker is to import it
    file = SimpleUploadedFile("late.csv", b"source,reference\nA late source.,A late summary.\n")
    uploads.start_import(uploads.keep_upload("dataset", {"file": file}, {"name": "late", "task": "summarization"}))
    spec = SimpleUploadedFile("choice.yaml", json.dumps(toy_tasks.definition("choice")).encode())
    queue_import("all", {"spec": spec, "file": SimpleUploadedFile("c.jsonl", toy_tasks.lines("choice", 3).encode())})

    snapshots.LARGE = 0  # as in a large study, a worker is to analyse it
    browser = Client()
    browser.force_login(User.objects.get(username="administrator"))
    for page in ("monitor/", "report/comparisons/?criterion=fluency&z=1", "report/as/csv/?table=agreement"):
        browser.get(f"/admin/studies/study/{get_study('single').pk}/{page}", follow=True)
    assert set(Job.objects.filter(status="queued").values_list("kind", flat=True)) == set(KINDS)


def main():
    settings.ALLOWED_HOSTS.append("testserver")
    settings.MODEL_FOLDERS.append(Path("models").resolve())
    models = tiny_models.build(Path("models").resolve())
    families = tiny_models.build_families(Path("models/families").resolve())
    import_texts()
    User.objects.create_superuser("administrator")
    set_role(User.objects.create_user("reader"), "Read-only")
    token = eliteplm("token", "create", "script", "--user", "reader").strip()
    finished_studies()
    links = {"token": token, "search": search_with_a_decision_due(), "crowd": crowd_in_mid_flight()}
    write("out/links.json", json.dumps(links, indent=1) + "\n")
    run = half_done_run(models.causal)
    evaluations(families.masked)
    for name in ("single", "side-by-side", "pairwise", "paired-turing", "looks", "imported", "search", "crowd"):
        write(f"out/reports/{name}.json", json.dumps(json.loads(eliteplm("report", name, "--format", "json"))) + "\n")
        write(f"out/ratings/{name}.csv", eliteplm("ratings", "export", name, "--all"))
        write(f"out/bundles/{name}.json", eliteplm("study", "export", name))
    other_jobs(run, families)
    eliteplm("backup", "backup.tar")


main()
