"""What `eliteplm evaluate` and `eliteplm tasks import` share: finding the data of the tasks that are named."""

import click

from eliteplm.abilities import built_in_tasks
from eliteplm.abilities.finding import Place
from eliteplm.errors import InputError
from eliteplm.readers import InputFile
from eliteplm_site.cli.console import (
    tell,
)
from evaluation import importing

data_option = click.option(
    "--data", metavar="PATH", help="The task's test file, or a folder or zip that holds its files."
)
train_option = click.option("--train", metavar="PATH", help="Its training file, if that is not beside the test file.")
hub_option = click.option("--hub", is_flag=True, help="Take the data from the Hugging Face hub.")


def read_tasks(
    names: list[str], data: str | None, train: str | None, *, hub: bool, training: bool
) -> list[importing.Found]:
    if hub == bool(data):
        raise InputError("Give --data or --hub, and not both.")
    if train and (len(names) > 1 or names[0] in importing.GROUPS):
        raise InputError("--train goes with one task.")
    file, extra, found = InputFile.open(data) if data else None, InputFile.open(train) if train else None, []
    for name in names:
        if name not in importing.GROUPS:
            is_file = name.endswith((".yaml", ".yml"))
            spec = importing.own_spec(InputFile.open(name)) if is_file else importing.get_spec(name)
            if file and len(names) > 1 and not Place(file).matching(spec.test):
                raise file.error(
                    f"it holds no file like {' or '.join(spec.test) or spec.name}. Import that task alone."
                )
            found.append(importing.read_task(spec, file, extra, training=training))
        elif file:
            found += importing.read_group(name, file, training=training)
        else:
            specs = [each for each in built_in_tasks().values() if each.hub and name in ("all", each.ability)]
            found += [importing.read_task(each, None, training=training) for each in specs]
    for note in (note for each in (file, extra) if each for note in each.notes):
        tell(f"Note: {note}")
    return found
