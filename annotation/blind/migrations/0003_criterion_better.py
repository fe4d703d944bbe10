from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("blind", "0002_answer_detail_and_settings"),
    ]

    operations = [
        migrations.AddField(
            model_name="criterion",
            name="better",
            field=models.CharField(blank=True, default="", max_length=10),
        ),
    ]
