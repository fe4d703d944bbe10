"""What `eliteplm evaluate` and `eliteplm tasks import` share: finding the data of the tasks that are named."""

import click

from eliteplm.abilities import TaskSpec, built_in_tasks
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
    file = InputFile.open(data) if data else None
    train_file = InputFile.open(train) if train else None
    found = []
    for name in names:
        if name in importing.GROUPS:
            found += _read_group(name, file, training=training)
            continue
        spec = _spec(name)
        if file and len(names) > 1:
            _check_holds(file, spec)
        found.append(importing.read_task(spec, file, train_file, training=training))
    _tell_notes(file)
    _tell_notes(train_file)
    return found


def _spec(name: str) -> TaskSpec:
    if name.endswith((".yaml", ".yml")):
        return importing.own_spec(InputFile.open(name))
    return importing.get_spec(name)


def _check_holds(file: InputFile, spec: TaskSpec) -> None:
    if not Place(file).matching(spec.test):
        wanted = " or ".join(spec.test) or spec.name
        raise file.error(f"it holds no file like {wanted}. Import that task alone.")


def _read_group(group: str, file: InputFile | None, *, training: bool) -> list[importing.Found]:
    """Without a file, those of the group's tasks that are on the hub."""
    if file:
        return importing.read_group(group, file, training=training)
    specs = [each for each in built_in_tasks().values() if each.hub and group in ("all", each.ability)]
    return [importing.read_task(spec, None, training=training) for spec in specs]


def _tell_notes(file: InputFile | None) -> None:
    if file:
        for note in file.notes:
            tell(f"Note: {note}")
