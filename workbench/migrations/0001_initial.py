"""Uploads and the log keep the tables that they had in `generation` and `eliteplm_site`."""

import uuid

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("eliteplm_site", "0001_initial"),
        ("jobs", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="LoggedAction",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("at", models.DateTimeField(auto_now_add=True)),
                        ("by", models.CharField(max_length=200)),
                        ("kind", models.CharField(max_length=40)),
                        ("subject", models.TextField()),
                    ],
                    options={
                        "db_table": "eliteplm_site_action",
                        "default_permissions": (),
                    },
                ),
                migrations.CreateModel(
                    name="Upload",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("key", models.UUIDField(default=uuid.uuid4, unique=True)),
                        ("kind", models.CharField(max_length=20)),
                        ("names", models.JSONField(default=dict)),
                        ("options", models.JSONField(default=dict)),
                        ("created_at", models.DateTimeField(auto_now_add=True)),
                        (
                            "job",
                            models.OneToOneField(
                                null=True,
                                on_delete=django.db.models.deletion.SET_NULL,
                                related_name="upload",
                                to="jobs.job",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "generation_upload",
                        "default_permissions": (),
                    },
                ),
            ]
        )
    ]
