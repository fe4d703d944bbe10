import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("generation", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="TaskData",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=200, unique=True)),
                ("definition", models.JSONField()),
                ("digest", models.CharField(max_length=64)),
                ("size", models.PositiveIntegerField(verbose_name="test cases")),
                ("train_digest", models.CharField(blank=True, max_length=64)),
                ("train_size", models.PositiveIntegerField(default=0, verbose_name="training cases")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="imported")),
                ("staged_at", models.DateTimeField(null=True)),
            ],
            options={
                "verbose_name": "task",
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="WordList",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("key", models.CharField(max_length=200, unique=True)),
                ("words", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="Evaluation",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("system", models.CharField(max_length=200)),
                ("model", models.CharField(max_length=300)),
                ("options", models.JSONField()),
                ("digest", models.CharField(max_length=64)),
                ("revision", models.CharField(blank=True, max_length=100)),
                ("family", models.CharField(blank=True, max_length=20)),
                ("mode", models.CharField(blank=True, max_length=20)),
                ("environment", models.JSONField(default=dict)),
                ("unable", models.TextField(blank=True)),
                ("scores", models.JSONField(default=dict)),
                ("majority", models.JSONField(default=dict)),
                ("parts", models.JSONField(default=dict)),
                ("curve", models.JSONField(default=list)),
                ("dropped", models.JSONField(default=dict)),
                ("warnings", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="started")),
                (
                    "job",
                    models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="generation.job"
                    ),
                ),
                (
                    "tuning",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="generation.tuning"
                    ),
                ),
                (
                    "data",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="evaluations",
                        to="evaluation.taskdata",
                        verbose_name="task",
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="StoredPrediction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                ("is_right", models.BooleanField(null=True)),
                (
                    "evaluation",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="predictions",
                        to="evaluation.evaluation",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("evaluation", "position"), name="prediction_once")],
            },
        ),
        migrations.CreateModel(
            name="StoredCase",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_training", models.BooleanField()),
                ("position", models.PositiveIntegerField()),
                ("content", models.JSONField()),
                (
                    "data",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cases",
                        to="evaluation.taskdata",
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("data", "is_training", "position"), name="case_once")],
            },
        ),
        migrations.AddConstraint(
            model_name="evaluation",
            constraint=models.UniqueConstraint(fields=("data", "system", "digest"), name="evaluation_once"),
        ),
    ]
