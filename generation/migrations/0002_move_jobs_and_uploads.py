"""Jobs, workers and uploads belong to other apps. No table changes."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluation", "0002_move_jobs"),
        ("generation", "0001_initial"),
        ("jobs", "0001_initial"),
        ("studies", "0002_move_jobs"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RemoveField(
                    model_name="job",
                    name="leader",
                ),
                migrations.AlterField(
                    model_name="part",
                    name="holder",
                    field=models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
                migrations.AlterField(
                    model_name="run",
                    name="job",
                    field=models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="run", to="jobs.job"
                    ),
                ),
                migrations.RemoveField(
                    model_name="upload",
                    name="job",
                ),
                migrations.AlterField(
                    model_name="tuning",
                    name="job",
                    field=models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="tuning", to="jobs.job"
                    ),
                ),
                migrations.AlterField(
                    model_name="dataset",
                    name="bertscore_job",
                    field=models.OneToOneField(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="jobs.job"
                    ),
                ),
                migrations.DeleteModel(
                    name="Worker",
                ),
                migrations.DeleteModel(
                    name="Upload",
                ),
                migrations.DeleteModel(
                    name="Job",
                ),
            ]
        )
    ]
