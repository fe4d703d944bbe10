"""`eliteplm tasks`."""

from typing import Any

import click
import yaml

from eliteplm.abilities import TaskSpec, built_in_tasks
from eliteplm.abilities.spec import ABILITIES
from eliteplm.arguments import parse_list
from eliteplm.errors import InputError
from eliteplm.tables import Column, Row, Table, to_text
from eliteplm.wording import count
from eliteplm_site.cli.console import (
    Group,
    write,
)
from eliteplm_site.cli.task_data import data_option, hub_option, read_tasks, train_option
from evaluation import importing
from evaluation.launching import delete_evaluation
from evaluation.models import Evaluation, TaskData
from workbench.log import delete_and_record

tasks = Group("tasks", help="List, show, import or delete the tasks of `eliteplm evaluate`.")


@tasks.command("list")
def list_() -> None:
    """The built-in tasks and your own, with the cases that are stored."""
    stored = {each.name: each for each in TaskData.objects.all()}
    specs = built_in_tasks() | {name: each.spec for name, each in stored.items()}
    rows = [_row(name, spec, stored.get(name)) for name, spec in specs.items()]
    columns = [Column(key, key.capitalize()) for key in ("ability", "kind", "files", "test", "train")]
    caption = f"An ability stands for all its tasks: {', '.join(ABILITIES)}."
    table = Table(caption, Column("task", "Task"), columns, rows)
    write(to_text(table))


def _row(name: str, spec: TaskSpec, data: TaskData | None) -> Row:
    cells: dict[str, Any] = {"ability": spec.ability, "kind": spec.kind, "files": spec.test[0] if spec.test else ""}
    if data:
        cells["test"] = data.size
        cells["train"] = data.train_size
    return Row(name, cells)


@tasks.command("show")
@click.argument("name")
def show(name: str) -> None:
    """A task's spec, to start one of your own from."""
    spec = importing.get_spec(name).model_dump(mode="json", exclude_defaults=True)
    write(yaml.safe_dump(spec, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120))


@tasks.command("import")
@click.argument("task")
@data_option
@train_option
@hub_option
def import_(task: str, data: str | None, train: str | None, hub: bool) -> None:
    """Store the data of TASK, which is as for `eliteplm evaluate`, so that the admin offers it."""
    names = parse_list(task) or [""]
    for found in read_tasks(names, data, train, hub=hub, training=True):
        stored = importing.store(found)
        click.echo(f"{importing.describe(stored)}.")


@tasks.command("delete")
@click.argument("name")
@click.option("--with-evaluations", is_flag=True, help="Delete the evaluations on it too.")
def delete(name: str, with_evaluations: bool) -> None:
    """Delete a task's stored data."""
    data = importing.get_data(name)
    evaluations = list(Evaluation.objects.filter(data=data))
    if evaluations and not with_evaluations:
        raise InputError(
            f"{name} has {count(len(evaluations), 'evaluation')}. Add --with-evaluations to delete them too."
        )
    for each in evaluations:
        delete_evaluation(each)
    delete_and_record(data)
    click.echo(f"Deleted {name}.")
