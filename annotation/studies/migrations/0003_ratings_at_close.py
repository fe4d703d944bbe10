from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("studies", "0002_move_jobs"),
    ]

    operations = [
        migrations.AddField(
            model_name="study",
            name="ratings_at_close",
            field=models.PositiveIntegerField(null=True),
        ),
    ]
