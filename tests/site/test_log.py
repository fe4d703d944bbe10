"""The log says in words what was done, and nothing of what was refused."""

import pytest
from django.contrib.admin.models import LogEntry

from eliteplm_site.accounts.tokens import create_token
from eliteplm_site.models import Action
from tests.annotator import Annotator
from tests.factories import make_dataset, make_study

pytestmark = pytest.mark.django_db


def logged():
    return list(Action.objects.order_by("pk").values_list("by", "kind", "subject"))


@pytest.fixture
def study():
    made = make_study()
    Annotator.of(made).answer()
    return made


@pytest.fixture
def script(client, admin_user):
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {create_token(admin_user, 'script')}"
    return client


def test_the_admin_the_api_and_the_command_line_write_the_same_words(study, admin_client, script, cli):
    admin_client.get(f"/admin/studies/study/{study.pk}/ratings/")
    script.get(f"/api/v1/studies/{study.pk}/ratings/")
    cli("ratings", "export", "pilot")
    words = "Exported the ratings of the study “pilot”"
    assert logged() == [("admin", "export", words), ("admin", "export", words), ("the command line", "export", words)]


def test_deletions_name_what_went(admin_client, script):
    admin_client.post(f"/admin/generation/dataset/{make_dataset(name='one').pk}/delete/", {"post": "yes"})
    script.delete(f"/api/v1/datasets/{make_dataset(name='two').pk}/")
    assert [words for _, _, words in logged()] == ["Deleted the data set “one”", "Deleted the data set “two”"]
    assert not LogEntry.objects.exists()


def test_what_was_refused_is_not_logged(study, admin_client, script, cli, tmp_path):
    decide = f"/admin/studies/study/{study.pk}/annotators/1/decide/"
    admin_client.post(decide, {"action": "exclude", "reason": ""})
    admin_client.post(decide, {"action": "restore"})
    admin_client.post(decide, {"action": "erase"})
    admin_client.get(f"/admin/studies/study/{study.pk}/report/as/csv/?table=none")
    assert script.delete(f"/api/v1/datasets/{study.dataset_id}/").status_code == 409
    cli("outputs", "export", "--dataset", "pilot-data", "--system", "nobody", fails=True)
    assert "No such file" in cli("study", "export", "pilot", "--output", tmp_path / "no/file", fails=True).stderr
    assert logged() == []


def test_a_decision_is_in_both_logs_and_its_reason_only_in_the_studys(study, script):
    script.post(f"/api/v1/studies/{study.pk}/annotators/1/exclude/", {"reason": "a private matter"})
    script.post(f"/api/v1/studies/{study.pk}/close/")
    assert logged() == [
        ("admin", "exclude", "In the study “pilot”: excluded annotator-1"),
        ("admin", "change", "In the study “pilot”: closed"),
    ]
    assert list(study.events.order_by("pk").values_list("by", "detail")) == [
        ("admin", "a private matter"),
        ("admin", ""),
    ]


def test_a_page_that_shows_a_plot_exports_nothing(study, admin_client):
    for suffix in ("svg", "pdf"):
        admin_client.get(f"/admin/studies/study/{study.pk}/report/plot/means.{suffix}")
    assert logged() == [("admin", "export", "Exported a plot of the study “pilot”")]
