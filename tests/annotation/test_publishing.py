from collections import Counter

import pytest
from scipy import stats

from annotation.blind.models import Campaign
from annotation.studies.crowd.invitations import invite
from annotation.studies.design.publication import create_study
from annotation.studies.models import Origin, Study
from eliteplm.errors import InputError
from tests.factories import add_outputs, make_dataset, make_study

pytestmark = pytest.mark.django_db


def sources(study, system):
    return set(study.origins.filter(system=system).values_list("example_key", flat=True))


def authors_in_order(study):
    author = dict(study.origins.values_list("candidate__item", "system"))
    return [author[item] for item in study.campaign.slots.order_by("rank").values_list("item", flat=True)]


def test_every_system_gets_the_same_seeded_sources():
    study = make_study(40, systems=["a", "b", "gold"], sample=10, seed=1)
    assert len(sources(study, "a")) == 10
    assert sources(study, "a") == sources(study, "b") == sources(study, "gold")
    again, other = (
        create_study(name=str(seed), dataset=study.dataset, systems=["a"], sample=10, seed=seed) for seed in (1, 2)
    )
    assert sources(again, "a") == sources(study, "a") != sources(other, "a")


def test_the_default_sample_is_500():
    assert make_study(520, systems=["gold"]).campaign.size == 500


def test_only_sources_that_every_system_attempted_are_drawn():
    dataset = make_dataset(5)
    add_outputs(dataset, "full", "abcde")
    add_outputs(dataset, "part", ["x", "", "z"])
    study = create_study(name="s", dataset=dataset, systems=["full", "part", "gold"])
    assert sources(study, "full") == sources(study, "part") == {"e0", "e1", "e2"}
    assert (study.sources_uncovered, study.campaign.size) == (2, 8)


def test_neither_order_nor_id_reveals_the_author():
    study = make_study(200, systems=["a", "gold"], ratings_per_item=1)
    twin = create_study(name="twin", dataset=study.dataset, systems=["a", "gold"], ratings_per_item=1)
    order = authors_in_order(study)
    assert order != authors_in_order(twin)
    by_id = list(Origin.objects.filter(study=study).order_by("candidate").values_list("system", flat=True))
    for authors in (order, by_id):
        for places in (authors[::2], [author for place, author in enumerate(authors) if place % 20 < 10]):
            assert stats.binomtest(places.count("gold"), len(places)).pvalue > 1e-9


def test_a_study_stopped_early_is_balanced_over_systems():
    order = authors_in_order(make_study(40, systems=["a", "b", "gold"]))
    assert Counter(order[:120]) == {"a": 40, "b": 40, "gold": 40}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"systems": ["alpah"]}, "Did you mean 'alpha'"),
        ({"systems": ["alpha", "alpha"]}, "listed twice"),
        ({"systems": ["blank"]}, "nothing to rate"),
        ({"ratings_per_item": 0}, "ratings_per_item: input should be greater"),
        ({"name": "pilot"}, "already named"),
    ],
)
def test_a_bad_design_stores_nothing(options, message):
    dataset = make_study().dataset
    add_outputs(dataset, "blank", ["", " "])
    with pytest.raises(InputError, match=message):
        create_study(**{"name": "new", "dataset": dataset, "systems": ["alpha"]} | options)
    assert Study.objects.count() == Campaign.objects.count() == 1


def test_people_cannot_join_a_simulated_study():
    with pytest.raises(InputError, match="simulated"):
        invite(make_study(simulated=True))


def test_the_commands(cli, client):
    add_outputs(make_dataset(), "big, tuned", "abc")
    created = cli("study", "create", "s", "--dataset", "news", "--systems", "big, tuned,gold", "--draft")
    assert "3 sources, 6 items, 18 ratings wanted" in created.stdout
    first, second = cli("study", "invite", "s", "--count", 2, "--base-url", "http://testserver/").stdout.splitlines()
    assert first != second
    assert "not open" in client.get(first).text
    cli("study", "open", "s")
    assert "Start rating" in client.get(first).text
    cli("study", "close", "s")
    assert 'id="finished"' in client.get(first).text


def test_what_a_study_has_shown_cannot_be_deleted(admin_client):
    study = make_study()
    run = study.dataset.runs.get(system="alpha")
    for url in (f"generation/run/{run.pk}", f"generation/dataset/{study.dataset_id}", f"studies/study/{study.pk}"):
        admin_client.post(f"/admin/{url}/delete/", {"post": "yes"})
    assert Origin.objects.filter(study__dataset__runs=run, output__run=run).count() == 2
