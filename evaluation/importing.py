"""Store tasks' data, from files or from the hub. The same cases are stored once."""

import hashlib
import json
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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
    spec = read_spec(file)
    built_in = built_in_tasks().get(spec.name)
    if spec.name in GROUPS or (built_in is not None and spec != built_in):
        raise file.error(f"{spec.name!r} is built in. Give your task another name.", "name")
    return spec


def get_spec(name: str) -> TaskSpec:
    known = {each.spec.name: each.spec for each in TaskData.objects.all()} | built_in_tasks()
    if name not in known:
        raise unknown("task", name, [*known, *GROUPS])
    return known[name]


def get_data(name: str) -> TaskData:
    found = TaskData.objects.filter(name=name).first()
    if found:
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
        if group:
            found.extend(group)
        else:
            found.append(get_data(name))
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
    return Found(spec, test, _find_training_cases(spec, file))


def _find_training_cases(spec: TaskSpec, file: InputFile | None) -> list[Case]:
    if file is None:
        if spec.hub and spec.hub.train:
            return read_from_hub(spec, train=True)
        return []
    place = Place(file)
    test_files = place.files(spec.test)
    files = place.training_files(spec.train, test_files[0])
    if not files:
        return []
    return read_files(spec, place, files)


def read_group(group: str, file: InputFile, *, training: bool) -> list[Found]:
    """Every built-in task of an ability, or of all, that has files in a folder."""
    place = Place(file)
    in_group = [spec for spec in built_in_tasks().values() if group in ("all", spec.ability)]
    specs = [spec for spec in in_group if place.matching(spec.test)]
    if not specs:
        raise file.error("it holds the files of no built-in task, under their usual names. Name the task.")
    found = []
    for spec in specs:
        test_files = place.matching(spec.test)
        train_files = place.matching(spec.train if training else [])
        test = read_files(spec, place, test_files)
        train = read_files(spec, place, train_files) if train_files else []
        found.append(Found(spec, test, train))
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
    digest = _digest(definition, found.test)
    same_test = TaskData.objects.filter(digest=digest)
    if found.train:
        train_digest = _digest(found.train)
        stored = same_test.filter(train_digest=train_digest).first()
    else:
        train_digest = ""
        stored = same_test.first()
    if stored:
        return stored
    try:
        with staging(TaskData, _discard) as staged:
            new = TaskData.objects.create(
                name=hidden_name(),
                staged_at=timezone.now(),
                definition=definition,
                digest=digest,
                size=len(found.test),
                train_digest=train_digest,
                train_size=len(found.train),
            )
            staged.append(new)
            _insert(new, found.train, training=True)
            untrained = same_test.filter(train_size=0).first()
            if untrained is None:
                _insert(new, found.test, training=False)
            return _reveal(new, untrained)
    except IntegrityError:
        raise InputError(f"Another import stored {found.spec.name} meanwhile. Try again.") from None


@transaction.atomic
def _reveal(new: TaskData, untrained: TaskData | None) -> TaskData:
    if untrained:
        new.cases.update(data=untrained)
        untrained.train_digest = new.train_digest
        untrained.train_size = new.train_size
        untrained.save()
        return untrained
    new.name = _free_name(new.spec.name)
    new.staged_at = None
    new.save()
    return new


def _free_name(task: str) -> str:
    taken = set(TaskData.objects.values_list("name", flat=True))
    name = task
    number = 1
    while name in taken:
        number += 1
        name = f"{task}#{number}"
    return name


def describe(data: TaskData) -> str:
    description = f"{data}: {count(data.size, 'test case')}"
    if data.train_size:
        description += f", {data.train_size:,} for training"
    return description


def store_words(file: InputFile) -> str:
    """One word on each line. Returns the key that a trial names it by."""
    lines = set()
    for number, line in enumerate(file.each_line(), 1):
        row = Row(file, f"line {number}", {"": line})
        lines.add(row.text("").strip())
    words = sorted(lines - {""})
    if not words:
        raise file.error("it holds no word.")
    file_name = PurePath(file.name).name[:100]
    key = f"{file_name}:{_digest(words)[:16]}"
    word_list, _ = WordList.objects.get_or_create(key=key, defaults={"words": words})
    return word_list.key


def queue_import(task: str, files: Mapping[str, UploadedFile | None], *, hub: bool = False) -> Job:
    """`files` may hold "file", "train" and "spec"."""
    spec = None
    own = files.get("spec")
    if own:
        spec_file = InputFile(own.name or "the spec", own.read())
        spec = own_spec(spec_file)
    elif task not in GROUPS:
        spec = get_spec(task)
    if hub == bool(files.get("file")):
        raise InputError("Give a file, or take the data from the hub, and not both.")
    if spec is None and (hub or files.get("train")):
        raise InputError("Choose the task.")
    if hub and spec and spec.hub:
        check_hub_name(spec.hub.path)
    upload = keep_files("task", {role: files.get(role) for role in ("file", "train")}, {})
    definition = spec.model_dump(mode="json") if spec else None
    arguments = {"upload_id": upload.pk, "group": task, "definition": definition}
    return queue_job(None, kind="import-tasks", arguments=arguments)


def execute(attempt: Attempt, *, upload_id: int, group: str, definition: dict[str, Any] | None) -> None:
    upload = Upload.objects.get(pk=upload_id)
    files = {role: InputFile(name, upload.folder / role) for role, name in upload.names.items()}
    attempt.report(stage="Reading")
    if definition:
        spec = TaskSpec.model_validate(definition)
        found = [read_task(spec, files.get("file"), files.get("train"), training=True)]
    else:
        found = read_group(group, files["file"], training=True)
    attempt.report(stage="Storing")
    stored = [store(each) for each in found]
    notes = []
    for file in files.values():
        notes.extend(file.notes)
    result = {
        "tasks": [each.name for each in stored],
        "message": "; ".join(map(describe, stored)) + ".",
        "notes": notes,
    }
    with attempt.storing(result=result):
        attempt.end(Job.Status.DONE)
    shutil.rmtree(upload.folder, ignore_errors=True)
