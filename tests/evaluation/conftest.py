import json

import pytest

from tests import toy_tasks


@pytest.fixture
def toy(cli, write):
    """Imports a toy task, and returns its name."""

    def store(kind, count=40):
        spec = write(json.dumps(toy_tasks.definition(kind)), f"{kind}.yaml")
        test, train = write(toy_tasks.lines(kind, count), "test.jsonl"), toy_tasks.lines(kind, 96, seed=1)
        cli("tasks", "import", spec, "--data", test, *["--train", write(train, "train.jsonl")] * (kind != "cloze"))
        return f"toy-{kind}"

    return store


@pytest.fixture
def evaluate(cli):
    return lambda *arguments: json.loads(cli("evaluate", *arguments, "--format", "json").stdout)
