"""Rules of `docs/architecture.md` that the import contracts cannot hold."""

import ast
import re
import tomllib
from pathlib import Path

from eliteplm.protocols import STUDY_PROTOCOLS
from eliteplm.questions import QUESTION_KINDS
from eliteplm.tasks import TASKS

ROOT = Path(__file__).parents[1]
PACKAGES = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
NAMES = {*QUESTION_KINDS, *STUDY_PROTOCOLS, *TASKS}
HOMES = ("eliteplm/questions/", "eliteplm/protocols/", "eliteplm/tasks/", "/migrations/")
# The tests of abilities have a kind of their own that is named "choice".
ABILITIES = ("eliteplm/abilities/", "eliteplm/engines/solvers/")


def source_files(*suffixes):
    for package in PACKAGES:
        for path in sorted((ROOT / package).rglob("*")):
            if path.suffix in suffixes and not any(part in path.as_posix() for part in (*HOMES, *ABILITIES)):
                yield path


def names_compared(code):
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Compare | ast.MatchValue):
            for part in ast.walk(node):
                is_name = isinstance(part, ast.Constant) and part.value in NAMES
                if is_name or (isinstance(part, ast.Name) and part.id == "TURING"):
                    yield node.lineno


def test_the_search_for_names_finds_them():
    assert list(names_compared('a = kind == "scale"\nb = key in (TURING, 1)\nc = kind == other')) == [1, 2]


def test_no_code_compares_the_name_of_a_kind_a_protocol_or_a_task():
    found = [f"{path}:{line}" for path in source_files(".py") for line in names_compared(path.read_text())]
    assert found == []


def test_no_template_style_or_script_does_either():
    comparison = re.compile(rf"(==|!=|value=) ?[\"']?({'|'.join(NAMES)})\b")
    assert [str(path) for path in source_files(".html", ".css", ".js") if comparison.search(path.read_text())] == []
