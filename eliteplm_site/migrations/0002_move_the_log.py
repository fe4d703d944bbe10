"""The log belongs to `workbench`. No table changes."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("eliteplm_site", "0001_initial"),
        ("workbench", "0001_initial"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel(
                    name="Action",
                ),
                migrations.CreateModel(
                    name="Action",
                    fields=[],
                    options={
                        "verbose_name": "logged action",
                        "verbose_name_plural": "log",
                        "proxy": True,
                        "indexes": [],
                        "constraints": [],
                    },
                    bases=("workbench.loggedaction",),
                ),
            ]
        )
    ]
