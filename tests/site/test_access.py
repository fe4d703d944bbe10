"""Every route, as every kind of visitor. A new route must be placed in one of these lists before this passes."""

import re

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver

from annotation.blind.models import Response
from annotation.studies.crowd.invitations import open_link_of
from eliteplm_site.accounts import limits
from eliteplm_site.accounts.roles import role_of, set_role
from eliteplm_site.accounts.tokens import create_token
from eliteplm_site.logs import WithoutTokens
from eliteplm_site.models import Action, Token
from generation.models import Tuning
from jobs.queue import queue_job
from tests.annotator import Annotator
from tests.factories import make_dataset, make_study
from workbench.models import Upload

pytestmark = pytest.mark.django_db

PUBLIC = r"/($|health/|ready/|setup/|sign-in/|rate/|admin/log(in|out)/|api/$)"
ADMINISTRATORS = r"/admin/(auth/|eliteplm_site/action/)"
# These take a POST, but change nothing of anyone else's.
HARMLESS = (
    r"/admin/(password_change/|jsi18n/|search/|autocomplete/|r/|toggle-sidebar/|eliteplm_site/token/|$)|"
    r"/api/v1/(schema|docs)/"
)
RESEARCHERS = (
    r"/admin/(uploads/|\w+/\w+/(add|from-file|import-\w+|preview/\d+|playground)/|.*/(outputs|scores|bertscore|cancel|resume|act|decide"
    r"|crowd|copy|extend|delete)/$)|/api/.*/invitations/"
)
NOBODY = r"/admin/(studies/study|eliteplm_site/action)/\w+/delete/"


def routes(patterns, prefix="/"):
    for each in patterns:
        path = prefix + str(each.pattern).lstrip("^").rstrip("$")
        yield from routes(each.url_patterns, path) if isinstance(each, URLResolver) else [path]


def visitor(role):
    client = Client()
    if role == "annotator":
        client = Annotator.of(make_study(name="another")).client
        client.handler.enforce_csrf_checks = False
    elif role != "stranger":
        set_role(user := User.objects.create_user(role), role)
        client = Client(headers={"Authorization": f"Bearer {create_token(user, 'walk')}"})
        client.force_login(user)
    return client


def is_shut(response):
    return response.status_code in (401, 403) or "/admin/login/" in response.get("Location", "")


@pytest.mark.parametrize("role", ["stranger", "annotator", "Read-only", "Researcher", "Administrator"])
def test_every_route(role):
    study, client = make_study(draft=True), visitor(role)
    upload = Upload.objects.create(kind="dataset", options={"hub": "squad"})
    tuning = Tuning.objects.create(name="t", base="b", dataset=study.dataset, recipe={})
    ids = {
        "stud": study.pk,
        "dataset": study.dataset_id,
        "tuning": tuning.pk,
        "model": tuning.pk,
        "run": study.dataset.runs.get(system="alpha").pk,
    }
    ids |= {
        "user": User.objects.create_user("someone").pk,
        "token": Token.objects.values_list("pk", flat=True).first() or 1,
    }
    ids |= {"action": Action.objects.create().pk, "job": queue_job(None, kind="score", arguments={}, dispatch=False).pk}
    paths = set()
    for route in routes(get_resolver().url_patterns):
        if "app_label" not in route and "<url>" not in route:
            number = next((str(pk) for word, pk in ids.items() if word in route), "1")
            paths.add(re.sub(r"\(\?P<\w+>[^)]*\)|<[\w:]+>", number, route.replace("<uuid:key>", str(upload.key))))
    assert len(paths) > 100

    for path in sorted(path for path in paths if not re.match(PUBLIC, path)):
        for method in ("get", "post", "put", "delete") if path.startswith("/api/") else ("get", "post"):
            with transaction.atomic():
                with CaptureQueriesContext(connection) as queries:
                    response = getattr(client, method)(path)
                transaction.set_rollback(True)
            cache.clear()
            place = f"{method} {path}: {response.status_code}"
            if (
                role in ("stranger", "annotator")
                or re.match(NOBODY, path)
                or (re.match(ADMINISTRATORS, path) and role != "Administrator")
            ):
                assert is_shut(response) or (
                    response.status_code == 302 and path.rstrip("/").split("/")[-1].isdecimal() and "/user/" in path
                ), place
            elif role != "Read-only":
                assert not is_shut(response) or re.match(HARMLESS, path), place
            elif not re.match(HARMLESS, path) and (
                re.match(RESEARCHERS, path) or (path.startswith("/api/") and method != "get")
            ):
                assert is_shut(response) or response.status_code == 405, place
            else:
                writes = [
                    each["sql"]
                    for each in queries
                    if re.match(r'(INSERT INTO|UPDATE|DELETE FROM) "(generation|studies|blind)', each["sql"])
                ]
                assert not writes, place
                assert method != "get" or not is_shut(response) or re.match(HARMLESS, path), place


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
