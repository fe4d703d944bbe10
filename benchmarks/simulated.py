"""Real studies in a data folder of their own, filled by simulated raters through the annotators' own functions."""

import os
import tempfile
from contextlib import contextmanager

import numpy as np


@contextmanager
def installation():
    with tempfile.TemporaryDirectory() as home:
        os.environ |= {"ELITEPLM_HOME": home, "DATABASE_URL": "", "DJANGO_SETTINGS_MODULE": "eliteplm_site.settings"}
        import django

        django.setup()
        from django.db import connection

        from eliteplm_site.operations.database import prepare_database

        prepare_database()
        connection.cursor().execute("PRAGMA synchronous = OFF")
        yield


def make_study(systems, sources, **design):
    """Its systems are "0", "1" and so on. A text says whose it is and for which source, for the raters below."""
    from annotation.blind.models import new_token
    from annotation.studies.design.publication import create_study
    from eliteplm.readers import ExampleRecord, OutputRecord
    from generation.datasets.examples import import_dataset
    from generation.datasets.outputs import import_outputs
    from generation.models import Dataset

    name, names = f"{systems} by {sources}", list(map(str, range(systems)))
    if (dataset := Dataset.objects.filter(name=name).first()) is None:
        examples = [ExampleRecord(str(source), f"source {source}", ()) for source in range(sources)]
        dataset, _ = import_dataset(name=name, task="summarization", examples=examples)
        outputs = [OutputRecord(str(source), each, f"{each} {source}") for each in names for source in range(sources)]
        import_outputs(dataset=dataset, records=outputs)
    design = {"rubric": [{"key": "quality", "kind": "slider"}], "systems": names, "sample": sources} | design
    return create_study(name=new_token(), dataset=dataset, simulated=True, **design)


def fill(study, raters, rate, chance):
    """Raters submit in a random order, and each holds an item meanwhile. Returns the systems, sources and raters."""
    from annotation.blind.answering import submit
    from annotation.blind.leases import claim
    from annotation.blind.models import Candidate, Participant

    campaign, criterion, given = study.campaign, study.campaign.criteria.get().pk, []
    texts = Candidate.objects.filter(item__campaign=campaign).values_list("item", "pk", "text")
    shown = {item: (pk, *map(int, text.split())) for item, pk, text in texts}
    people = Participant.objects.bulk_create(
        Participant(campaign=campaign, name=study.pseudonym(number), number=number) for number in range(raters)
    )
    holding = {person: held for person in people if (held := claim(person))}
    while holding:
        person = list(holding)[chance.integers(len(holding))]
        (held := holding.pop(person)).participant = person
        candidate, system, source = shown[held.item_id]
        submit(held, {(candidate, criterion): rate(system, source)})
        given.append((system, source, person.number))
        holding |= {person: following} if (following := claim(person)) else {}
    return np.transpose(given)
