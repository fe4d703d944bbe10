import django.db.models.deletion
from django.db import migrations, models

import annotation.blind.models


class Migration(migrations.Migration):
    initial = True

    dependencies = []

    operations = [
        migrations.CreateModel(
            name="Campaign",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("paused", "Paused"), ("closed", "Closed")],
                        default="draft",
                        max_length=10,
                    ),
                ),
                ("edition", models.CharField(default=annotation.blind.models.new_token, max_length=64)),
                ("protocol", models.CharField(default="single", max_length=20)),
                ("instructions", models.TextField(blank=True)),
                ("display_note", models.TextField(blank=True)),
                ("consent", models.TextField(blank=True)),
                ("content_warning", models.TextField(blank=True)),
                ("source_label", models.CharField(max_length=40)),
                ("text_label", models.CharField(max_length=40)),
                ("language", models.CharField(blank=True, max_length=40)),
                ("comprehension", models.JSONField(default=list)),
                ("each_source_once", models.BooleanField(default=False)),
                ("practice_items", models.PositiveSmallIntegerField(default=0)),
                ("attention_every", models.PositiveSmallIntegerField(default=0)),
                ("damaged_every", models.PositiveSmallIntegerField(default=0)),
                ("join_token", models.CharField(default=annotation.blind.models.new_token, max_length=64, unique=True)),
                ("open_link", models.BooleanField(default=False)),
                ("prolific", models.BooleanField(default=False)),
                ("max_annotators", models.PositiveIntegerField(null=True)),
                ("max_items", models.PositiveIntegerField(null=True)),
                ("hold_minutes", models.PositiveIntegerField(default=15)),
                ("codes", models.JSONField(default=dict)),
                ("return_url", models.TextField(blank=True)),
                ("size", models.PositiveIntegerField(default=0)),
                ("source_count", models.PositiveIntegerField(default=0)),
                ("lanes", models.PositiveIntegerField(default=1)),
                ("rank_limit", models.BigIntegerField(default=1)),
                ("closed_lanes", models.JSONField(default=list)),
                ("milestone", models.BigIntegerField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="Criterion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveSmallIntegerField()),
                ("key", models.CharField(max_length=200)),
                ("kind", models.CharField(default="scale", max_length=20)),
                ("label", models.CharField(max_length=200)),
                ("definition", models.TextField(blank=True)),
                ("low", models.IntegerField()),
                ("high", models.IntegerField()),
                ("low_label", models.CharField(blank=True, max_length=200)),
                ("high_label", models.CharField(blank=True, max_length=200)),
                ("options", models.JSONField(default=list)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="criteria", to="blind.campaign"
                    ),
                ),
            ],
            options={
                "ordering": ["position"],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("practice", "Practice"),
                            ("attention", "Attention"),
                            ("damaged", "Damaged"),
                        ],
                        default="real",
                        max_length=10,
                    ),
                ),
                ("expected", models.JSONField(default=list)),
                ("chance", models.FloatField(null=True)),
                ("feedback", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="items", to="blind.campaign"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Candidate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="candidates", to="blind.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Assignment",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("token", models.CharField(default=annotation.blind.models.new_token, max_length=64, unique=True)),
                ("order", models.JSONField(default=list)),
                ("shown_at", models.DateTimeField(null=True)),
                ("closed", models.BooleanField(default=False)),
                ("skipped", models.BooleanField(default=False)),
                ("flagged", models.BooleanField(default=False)),
                ("reason", models.TextField(blank=True)),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="assignments", to="blind.item"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Participant",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200)),
                ("number", models.PositiveIntegerField()),
                ("token", models.CharField(default=annotation.blind.models.new_token, max_length=64, unique=True)),
                ("by_open_link", models.BooleanField(default=False)),
                ("platform", models.JSONField(default=dict)),
                ("started_at", models.DateTimeField(null=True)),
                ("consented_at", models.DateTimeField(null=True)),
                ("seen_at", models.DateTimeField(null=True)),
                ("quiz_failures", models.JSONField(default=list)),
                ("quiz_passed", models.BooleanField(default=False)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("completed", "Completed"),
                            ("screened_out", "Screened Out"),
                            ("no_consent", "No Consent"),
                            ("no_work", "No Work"),
                        ],
                        max_length=20,
                    ),
                ),
                ("excluded", models.BooleanField(default=False)),
                ("erased", models.BooleanField(default=False)),
                ("practised", models.PositiveSmallIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("reached_rank", models.BigIntegerField(default=0)),
                ("lanes_seen", models.JSONField(default=dict)),
                ("checks_due", models.JSONField(default=dict)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="participants", to="blind.campaign"
                    ),
                ),
                (
                    "current",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="blind.assignment"
                    ),
                ),
                (
                    "last",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="blind.assignment"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="assignment",
            name="participant",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="assignments",
                to="blind.participant",
            ),
        ),
        migrations.CreateModel(
            name="Response",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("counted", "Counted"),
                            ("late", "Late"),
                            ("excluded", "Excluded"),
                            ("displaced", "Displaced"),
                            ("check", "Check"),
                            ("practice", "Practice"),
                        ],
                        max_length=10,
                    ),
                ),
                ("submitted_at", models.DateTimeField(db_index=True, null=True)),
                ("seconds", models.FloatField(null=True)),
                ("comments", models.JSONField(default=dict)),
                ("passed", models.BooleanField(null=True)),
                ("earlier", models.JSONField(default=list)),
                (
                    "assignment",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="response", to="blind.assignment"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("value", models.FloatField()),
                (
                    "candidate",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="answers", to="blind.candidate"
                    ),
                ),
                (
                    "criterion",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="answers", to="blind.criterion"
                    ),
                ),
                (
                    "response",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="blind.response",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Slot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("seat", models.PositiveSmallIntegerField()),
                ("rank", models.BigIntegerField()),
                ("lane", models.PositiveIntegerField(default=0)),
                ("order", models.JSONField(default=list)),
                ("held_until", models.DateTimeField(null=True)),
                ("filled", models.BooleanField(default=False)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="slots", to="blind.campaign"
                    ),
                ),
                (
                    "holder",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="slot",
                        to="blind.assignment",
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slots",
                        to="blind.item",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Source",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("text", models.TextField(blank=True)),
                ("answer", models.TextField(blank=True)),
                (
                    "campaign",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="sources", to="blind.campaign"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="item",
            name="source",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="items", to="blind.source"
            ),
        ),
        migrations.AddConstraint(
            model_name="criterion",
            constraint=models.UniqueConstraint(fields=("campaign", "key"), name="criterion_once"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("campaign", "name"), name="participant_once"),
        ),
        migrations.AddConstraint(
            model_name="participant",
            constraint=models.UniqueConstraint(fields=("campaign", "number"), name="number_once"),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                condition=models.Q(("skipped", True), ("flagged", True), _connector="OR"),
                fields=["participant"],
                name="reported_items",
            ),
        ),
        migrations.AddConstraint(
            model_name="assignment",
            constraint=models.UniqueConstraint(fields=("participant", "item"), name="item_once_each"),
        ),
        migrations.AddConstraint(
            model_name="answer",
            constraint=models.UniqueConstraint(fields=("response", "candidate", "criterion"), name="answer_once"),
        ),
        migrations.AddIndex(
            model_name="slot",
            index=models.Index(
                condition=models.Q(("filled", False)), fields=["campaign", "rank", "held_until"], name="unfilled_slots"
            ),
        ),
        migrations.AddConstraint(
            model_name="slot",
            constraint=models.UniqueConstraint(fields=("item", "seat"), name="seat_once"),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["campaign", "kind"], name="items_of_kind"),
        ),
    ]
