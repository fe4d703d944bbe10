"""Roles, rate limits, revoked links, and what is logged."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client

from annotation.blind.models import Response
from annotation.studies.crowd.invitations import open_link_of
from eliteplm_site.accounts import limits
from eliteplm_site.accounts.roles import role_of
from eliteplm_site.logs import WithoutTokens
from eliteplm_site.models import Action
from tests.annotator import Annotator
from tests.factories import make_dataset, make_study

pytestmark = pytest.mark.django_db


def test_an_administrator_gives_roles_and_cannot_lock_everyone_out(admin_client, admin_user):
    form = {
        "username": "new",
        "password1": "a long walk by the sea",
        "password2": "a long walk by the sea",
        "role": "Read-only",
    }
    admin_client.post("/admin/auth/user/add/", form)
    assert role_of(User.objects.get(username="new", is_staff=True)) == "Read-only"
    page = admin_client.post(
        f"/admin/auth/user/{admin_user.pk}/change/", {"username": "admin", "role": "Researcher", "is_active": "on"}
    )
    assert "only administrator" in page.text


def test_sign_in_is_limited_for_each_name_and_address(client, admin_user, settings):
    def sign_in(password, name="admin", **headers):
        return client.post("/admin/login/", {"username": name, "password": password}, headers=headers).status_code

    assert {sign_in("guess") for _ in range(limits.SIGN_INS_FOR_A_NAME)} == {200}
    forged = {"X-Forwarded-For": "192.0.2.1"}
    assert (sign_in("password"), sign_in("password", **forged), sign_in("guess", "classmate")) == (429, 429, 200)
    settings.PROXIES = 1
    assert sign_in("password", **forged) == 302


def test_a_classroom_can_enrol_from_one_address_but_a_flood_cannot(monkeypatch):
    assert limits.ENROLMENTS >= 200
    monkeypatch.setattr(limits, "ENROLMENTS", 3)
    link = open_link_of(make_study(crowd={"open_link": True}), "")
    assert [Client().post(link, {"consent": "yes"}).status_code for _ in range(4)] == [302, 302, 302, 429]


def test_a_revoked_link_is_dead_and_its_replacement_goes_on(cli, admin_client):
    person = Annotator.of(study := make_study(crowd={"open_link": True}))
    person.answer()
    assert person.client.get(person.link)["Referrer-Policy"] == "no-referrer"
    fresh, shared = cli("annotators", "revoke", "pilot", "annotator-1").stdout.strip(), open_link_of(study, "")
    assert "does not work" in person.answer()
    assert "Item 2 " in Annotator(fresh).page
    admin_client.post(f"/admin/studies/study/{study.pk}/act/", {"action": "revoke"})
    assert "does not work" in Annotator(shared).page


def test_web_users_name_only_the_folders_that_the_operator_lists(admin_client, models, tmp_path):
    dataset = make_study().dataset
    for model in (tmp_path, f"{models.causal}/../../..", "/no/such/folder"):
        for route, field in (("run/add", "models"), (f"dataset/{dataset.pk}/bertscore", "model")):
            page = admin_client.post(f"/admin/generation/{route}/", {"dataset": dataset.pk, field: str(model)})
            assert "ELITEPLM_MODEL_FOLDERS" in page.text


def test_exclusions_exports_and_deletions_are_logged(admin_client, cli):
    Annotator.of(study := make_study()).answer()
    spare = make_dataset(name="spare")
    admin_client.post(f"/admin/studies/study/{study.pk}/annotators/1/decide/", {"action": "exclude", "reason": "r"})
    admin_client.get(f"/admin/studies/study/{study.pk}/ratings/")
    admin_client.post(f"/admin/generation/dataset/{spare.pk}/delete/", {"post": "yes"})
    cli("study", "export", "pilot")
    assert list(Action.objects.order_by("pk").values_list("by", "kind")) == [
        ("admin", "exclude"),
        ("admin", "export"),
        ("admin", "delete"),
        ("the command line", "export"),
    ]


@pytest.mark.django_db(transaction=True)
def test_a_full_disk_is_named_and_acknowledges_nothing(caplog):
    if connection.vendor != "sqlite":
        pytest.skip("only SQLite can be told that its disk is full")
    person = Annotator.of(make_study(rubric=["fluency", {"key": "note", "kind": "comment"}]))
    form, long = person.page, "語" * 1900
    with connection.cursor() as cursor:
        cursor.execute("VACUUM").execute("PRAGMA max_page_count = 1")  # which means as many pages as there are
        try:
            assert "disk is full" in person.answer(note=long)
        finally:
            cursor.execute(f"PRAGMA max_page_count = {2**30}")
    assert (person.status, Response.objects.count()) == (503, 0)
    logged = "".join(map(WithoutTokens().format, caplog.records))
    assert "/rate/[hidden]/" in logged
    assert person.link not in logged
    person.page = form
    person.answer(note=long)
    assert Response.objects.get().comments == {"note": long}
