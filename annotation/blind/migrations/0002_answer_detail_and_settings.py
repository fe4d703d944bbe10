from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("blind", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="answer",
            name="detail",
            field=models.JSONField(null=True),
        ),
        migrations.AddField(
            model_name="criterion",
            name="settings",
            field=models.JSONField(default=dict),
        ),
    ]
