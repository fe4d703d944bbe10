from django.db import migrations, models

import generation.models


class Migration(migrations.Migration):
    dependencies = [
        ("generation", "0002_move_jobs_and_uploads"),
    ]

    operations = [
        migrations.AlterField(
            model_name="dataset",
            name="task",
            field=models.CharField(choices=generation.models.task_choices, max_length=40),
        ),
    ]
