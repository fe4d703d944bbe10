import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("blind", "0001_initial"),
        ("generation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Study",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("design", models.JSONField(default=dict)),
                ("systems", models.JSONField(default=list)),
                ("cleanup", models.JSONField(default=list)),
                ("extensions", models.JSONField(default=list)),
                ("rounds", models.JSONField(default=list)),
                ("looks", models.JSONField(default=list)),
                ("lanes", models.JSONField(default=list)),
                ("sources_eligible", models.PositiveIntegerField(null=True)),
                ("sources_uncovered", models.PositiveIntegerField(default=0)),
                ("simulated", models.BooleanField(default=False)),
                ("imported", models.BooleanField(default=False)),
                ("interim_copy", models.BooleanField(default=False)),
                ("ratings_wanted", models.PositiveIntegerField(default=0)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="created")),
                ("staged_at", models.DateTimeField(null=True)),
                (
                    "campaign",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.PROTECT, related_name="study", to="blind.campaign"
                    ),
                ),
                (
                    "dataset",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="studies",
                        to="generation.dataset",
                        verbose_name="data set",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Event",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(auto_now_add=True)),
                ("by", models.CharField(blank=True, max_length=200)),
                ("action", models.CharField(max_length=40)),
                ("annotator", models.PositiveIntegerField(null=True)),
                ("detail", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="events", to="studies.study"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Snapshot",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=64)),
                ("content", models.BinaryField(null=True)),
                ("as_of", models.DateTimeField(null=True)),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="generation.job"
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="snapshots", to="studies.study"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("study", "key"), name="snapshot_once")],
            },
        ),
        migrations.CreateModel(
            name="Origin",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("example_key", models.CharField(max_length=200)),
                ("system", models.CharField(max_length=200)),
                ("opponent", models.CharField(blank=True, max_length=200)),
                ("absence", models.CharField(blank=True, max_length=10)),
                (
                    "candidate",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="blind.candidate"
                    ),
                ),
                (
                    "output",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="origins",
                        to="generation.output",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="origins", to="studies.study"
                    ),
                ),
            ],
            options={
                "indexes": [models.Index(fields=["study", "example_key"], name="origins_of_source")],
            },
        ),
    ]
