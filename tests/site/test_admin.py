import re

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from eliteplm_site.accounts import first_user
from generation.models import Dataset
from jobs.attempt import claim_job
from jobs.models import Job
from tests.factories import join, make_dataset, make_study, rate_all
from workbench.models import Upload

pytestmark = pytest.mark.django_db

PASSWORDS = {"password1": "a long walk by the sea", "password2": "a long walk by the sea"}


def test_the_tables_match_their_migrations(capsys):
    call_command("makemigrations", check=True, dry_run=True)
    assert "No changes" in capsys.readouterr().out


def test_the_setup_link_makes_one_administrator(client):
    assert "no account yet" in client.get("/").text
    assert client.post("/setup/guess/", {"username": "intruder", **PASSWORDS}).status_code == 403
    assert "four steps" in client.post(first_user.setup_path(), {"username": "first", **PASSWORDS}, follow=True).text
    client.post(first_user.setup_path(), {"username": "second", **PASSWORDS})
    assert list(User.objects.values_list("username", "is_superuser")) == [("first", True)]


def test_a_sign_in_link_opens_only_an_account_without_a_password(client, admin_user):
    assert client.get(first_user.sign_in_path(admin_user)).status_code == 403
    assert "four steps" in client.get(first_user.sign_in_path(User.objects.create_superuser("demo")), follow=True).text


def test_an_upload_is_previewed_and_its_columns_corrected_before_anything_is_stored(admin_client):
    form = {
        "name": "n",
        "task": "summarization",
        "file": SimpleUploadedFile("n.csv", b"id,body,gist\n1,a ferry,b\n1,c,d\n"),
    }
    url = admin_client.post("/admin/generation/dataset/add/", form)["Location"]

    def send(**fields):
        return admin_client.post(url, fields, follow=True).text

    assert "no column holds the source" in admin_client.get(url).text
    assert "n.csv, row 2 (line 3)" in send(**{"column-source": "body"})
    page = send(**{"column-id": "-", "column-reference": "gist"})
    assert "The first of 2 rows" in page
    assert "a ferry" in page
    assert not Dataset.objects.exists()
    assert "Imported 2 examples" in send(action="import")
    assert not Upload.objects.get().folder.exists()


def test_a_large_upload_waits_for_a_worker_and_can_be_cancelled(admin_client, monkeypatch):
    monkeypatch.setattr("workbench.uploads._SMALL_BYTES", 0)
    form = {"system": "s", "file": SimpleUploadedFile("o.txt", b"x\n\n")}
    url = admin_client.post(f"/admin/generation/dataset/{make_dataset(2).pk}/outputs/", form)["Location"]
    for action, shown in (("import", ">Queued<"), ("cancel", "Try again"), ("import", ">Queued<")):
        assert shown in admin_client.post(url, {"action": action}, follow=True).text
    claim_job(Job.objects.get().pk).execute()
    assert "s: 2 outputs, 1 empty." in admin_client.get(url, follow=True).text
    assert Job.objects.latest("pk").kind == "score"


def test_every_linked_page_opens_escapes_names_and_is_shut_to_others(admin_client, client):
    rate_all(*join(make_study(systems=["<i>a</i>", "gold"], name="<i>s</i>")))
    staff = User.objects.create_user("staff", is_staff=True)
    waiting, seen, known = ["/admin/"], set(), {"/admin/"}
    while waiting:
        seen.add(url := waiting.pop())
        response = admin_client.get(url, follow=True)
        assert response.status_code == 200, url
        if response["Content-Type"].startswith("text/html"):
            assert "<i>" not in response.text, url
            links = re.findall(r'href="(/admin/(?:generation|studies)/[^"#]*)', response.text)
            # One address of each shape: the same route with the same parameters, whatever their values.
            shapes = {re.sub(r"=[^&]*", "", link): link.replace("&amp;", "&") for link in links}
            waiting += [link for shape, link in shapes.items() if shape not in known]
            known.update(shapes)
    assert len(seen) > 15
    for url in seen:
        assert "/admin/login/" in client.get(url)["Location"]
    client.force_login(staff)
    assert {client.get(url).status_code for url in seen - {"/admin/"}} <= {403, 404}
    assert "&lt;i&gt;" not in client.get("/admin/").text


def test_the_design_editor_changes_the_rubric_and_keeps_a_refused_edit_on_the_screen(admin_client):
    study = make_study(draft=True)
    url = f"/admin/studies/study/{study.pk}/design/"
    page = admin_client.get(url).context
    forms = [page["form"], *(form for rows in page["sets"].values() for form in (rows.management_form, *rows))]
    data = {field.html_name: field.value() for form in forms for field in form if field.value() not in (None, False)}
    data |= {
        "attention_every": 0,
        "damaged_every": 0,
        "seed": 0,
        "practice-TOTAL_FORMS": 0,
        "practice-INITIAL_FORMS": 0,
    }
    data |= {
        "comprehension-TOTAL_FORMS": 0,
        "comprehension-INITIAL_FORMS": 0,
        "rubric-TOTAL_FORMS": 6,
        "rubric-1-DELETE": "on",
    }
    data |= {"rubric-5-key": "fault", "rubric-5-kind": "choice", "rubric-5-options": "Only one"}
    refused = admin_client.post(url, data).text
    assert "needs two or more different options" in refused
    assert "Only one" in refused
    admin_client.post(url, data | {"rubric-5-options": "None\r\nGrammar"})
    assert [each.key for each in study.campaign.criteria.all()] == ["fluency", "accuracy", "overall", "turing", "fault"]
