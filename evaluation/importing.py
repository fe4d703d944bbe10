"""Store tasks' data, from files or from the hub. The same cases are stored once."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count as counting
from pathlib import PurePath
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import IntegrityError, transaction
from django.utils import timezone

from eliteplm.abilities import Case, TaskSpec, built_in_tasks, read_cases, read_spec
from eliteplm.abilities.finding import Place
from eliteplm.abilities.reading import read_files, read_from_hub
from eliteplm.abilities.spec import ABILITIES
from eliteplm.errors import InputError, unknown
from eliteplm.readers import InputFile
from eliteplm.readers.rows import Row
from eliteplm.wording import count
from evaluation.models import StoredCase, TaskData, WordList
from jobs.attempt import Attempt
from jobs.models import Job
from jobs.queue import queue_job
from workbench.folders import check_hub_name
from workbench.models import Upload
from workbench.staging import chunks, delete_in_steps, hidden_name, insert, short_transaction, staging
from workbench.uploads import keep_files

GROUPS = ("all", *ABILITIES)


def own_spec(file: InputFile) -> TaskSpec:
    if (spec := read_spec(file)).name in GROUPS or spec != built_in_tasks().get(spec.name, spec):
        raise file.error(f"{spec.name!r} is built in. Give your task another name.", "name")
    return spec


def get_spec(name: str) -> TaskSpec:
    known = {each.spec.name: each.spec for each in TaskData.objects.all()} | built_in_tasks()
    if name not in known:
        raise unknown("task", name, [*known, *GROUPS])
    return known[name]


def get_data(name: str) -> TaskData:
    if found := TaskData.objects.filter(name=name).first():
        return found
    if name in built_in_tasks():
        raise InputError(f"There is no data for {name} yet. Give its files, or take it from the hub.")
    raise unknown("task", name, [*TaskData.objects.values_list("name", flat=True), *built_in_tasks(), *GROUPS])


def stored_data(names: Sequence[str]) -> list[TaskData]:
    """A name may stand for all the stored tasks of an ability."""
    found = []
    for name in names:
        group = [each for each in TaskData.objects.all() if name in ("all", each.spec.ability)]
        if name in GROUPS and not group:
            raise InputError(f"There is no data for {name!r} yet. Give the folder that holds it.")
        found += group or [get_data(name)]
    return list(dict.fromkeys(found))


@dataclass(frozen=True)
class Found:
    spec: TaskSpec
    test: list[Case]
    train: list[Case]


def read_task(spec: TaskSpec, file: InputFile | None, train: InputFile | None = None, *, training: bool) -> Found:
    """Without a `file`, from the hub. With `training`, the training files are looked for beside the test's."""
    test = read_cases(spec, file) if file else read_from_hub(spec)
    if train:
        return Found(spec, test, read_cases(spec, train, train=True))
    if not training or spec.kind == "cloze":
        return Found(spec, test, [])
    if file is None:
        return Found(spec, test, read_from_hub(spec, train=True) if spec.hub and spec.hub.train else [])
    place = Place(file)
    files = place.training_files(spec.train, place.files(spec.test)[0])
    return Found(spec, test, read_files(spec, place, files) if files else [])


def read_group(group: str, file: InputFile, *, training: bool) -> list[Found]:
    """Every built-in task of an ability, or of all, that has files in a folder."""
    place = Place(file)
    specs = [each for each in built_in_tasks().values() if group in ("all", each.ability) and place.matching(each.test)]
    if not specs:
        raise file.error("it holds the files of no built-in task, under their usual names. Name the task.")
    found = []
    for spec in specs:
        test, train = place.matching(spec.test), place.matching(spec.train if training else [])
        found.append(Found(spec, read_files(spec, place, test), read_files(spec, place, train) if train else []))
    return found


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=vars).encode()).hexdigest()


def _insert(data: TaskData, cases: Sequence[Case], *, training: bool) -> None:
    for chunk in chunks(enumerate(cases)):
        rows = [(data.pk, training, position, json.dumps(vars(case))) for position, case in chunk]
        with short_transaction(data):
            insert(StoredCase, "data_id is_training position content", rows)


def _discard(data: TaskData) -> None:
    delete_in_steps(data.cases.all())
    data.delete()


def store(found: Found) -> TaskData:
    """Other cases of a task that is stored already get a name with a number."""
    definition = found.spec.model_dump(mode="json", exclude_defaults=True)
    digest, train_digest = _digest(definition, found.test), _digest(found.train) if found.train else ""
    same = TaskData.objects.filter(digest=digest)
    if data := (same.filter(train_digest=train_digest) if found.train else same).first():
        return data
    try:
        with staging(TaskData, _discard) as staged:
            fields = {"definition": definition, "digest": digest, "size": len(found.test)}
            fields |= {"train_digest": train_digest, "train_size": len(found.train)}
            staged.append(new := TaskData.objects.create(name=hidden_name(), staged_at=timezone.now(), **fields))
            _insert(new, found.train, training=True)
            if (data := same.filter(train_size=0).first()) is None:
                _insert(new, found.test, training=False)
            return _reveal(new, data)
    except IntegrityError:
        raise InputError(f"Another import stored {found.spec.name} meanwhile. Try again.") from None


@transaction.atomic
def _reveal(new: TaskData, untrained: TaskData | None) -> TaskData:
    if untrained:
        new.cases.update(data=untrained)
        untrained.train_digest, untrained.train_size = new.train_digest, new.train_size
        untrained.save()
        return untrained
    taken = set(TaskData.objects.values_list("name", flat=True))
    names = (new.spec.name if number == 1 else f"{new.spec.name}#{number}" for number in counting(1))
    new.name, new.staged_at = next(name for name in names if name not in taken), None
    new.save()
    return new


def describe(data: TaskData) -> str:
    return f"{data}: {count(data.size, 'test case')}" + (
        f", {data.train_size:,} for training" if data.train_size else ""
    )


def store_words(file: InputFile) -> str:
    """One word on each line. Returns the key that a trial names it by."""
    lines = (
        Row(file, f"line {number}", {"": line}).text("").strip() for number, line in enumerate(file.each_line(), 1)
    )
    if not (words := sorted(set(lines) - {""})):
        raise file.error("it holds no word.")
    key = f"{PurePath(file.name).name[:100]}:{_digest(words)[:16]}"
    return WordList.objects.get_or_create(key=key, defaults={"words": words})[0].key


def queue_import(task: str, files: Mapping[str, UploadedFile | None], *, hub: bool = False) -> Job:
    """`files` may hold "file", "train" and "spec"."""
    spec = None
    if own := files.get("spec"):
        spec = own_spec(InputFile(own.name or "the spec", own.read()))
    elif task not in GROUPS:
        spec = get_spec(task)
    if hub == bool(files.get("file")):
        raise InputError("Give a file, or take the data from the hub, and not both.")
    if spec is None and (hub or files.get("train")):
        raise InputError("Choose the task.")
    if hub and spec and spec.hub:
        check_hub_name(spec.hub.path)
    upload = keep_files("task", {role: files.get(role) for role in ("file", "train")}, {})
    arguments = {"upload_id": upload.pk, "group": task, "definition": spec and spec.model_dump(mode="json")}
    return queue_job(None, kind="import-tasks", arguments=arguments)


def execute(attempt: Attempt, *, upload_id: int, group: str, definition: dict[str, Any] | None) -> None:
    upload = Upload.objects.get(pk=upload_id)
    files = {role: InputFile(name, upload.folder / role) for role, name in upload.names.items()}
    attempt.report(stage="Reading")
    if definition:
        found = [read_task(TaskSpec.model_validate(definition), files.get("file"), files.get("train"), training=True)]
    else:
        found = read_group(group, files["file"], training=True)
    attempt.report(stage="Storing")
    stored, notes = list(map(store, found)), [note for file in files.values() for note in file.notes]
    result = {
        "tasks": [each.name for each in stored],
        "message": "; ".join(map(describe, stored)) + ".",
        "notes": notes,
    }
    with attempt.storing(result=result):
        attempt.end(Job.Status.DONE)
    shutil.rmtree(upload.folder, ignore_errors=True)
