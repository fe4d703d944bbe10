"""A program that was written against a release keeps working."""

import subprocess
import sys
from importlib import import_module

import pytest
from django.core.management import call_command

from eliteplm.moved import MOVED
from tests.releases import surface
from tests.releases.release import RELEASES

pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def released(release, part):
    lines = (line.split(" ", 1) for line in (release / "surface.txt").read_text().splitlines())
    found = {thing for own, thing in lines if own == part}
    assert found
    return found


@pytest.mark.parametrize("part", ["migration", "command", "route", "api", "document", "signature"])
def test_nothing_that_was_released_has_gone_or_changed(release, part):
    assert sorted(released(release, part) - set(surface.PARTS[part]())) == []


def test_each_library_name_imports_from_where_it_was(release):
    places = [line.split(":") for line in sorted(released(release, "name"))]
    assert [(module, name) for module, name in places if not hasattr(import_module(module), name)] == []


def test_the_migrations_describe_the_models(release, db):
    call_command("makemigrations", check=True, dry_run=True)


def test_a_name_that_moved_is_the_same_thing_in_both_places(release):
    for old_place, new_places in MOVED.items():
        old = import_module(old_place)
        for new in map(import_module, new_places):
            own = [name for name, thing in vars(new).items() if getattr(thing, "__module__", "") == new.__name__]
            for name in own:
                assert name.startswith("_") or getattr(old, name) is getattr(new, name), f"{old_place}.{name}"
        assert not hasattr(old, "never_there")


@pytest.mark.parametrize(
    "program",
    ["from eliteplm.engines.interface import *; load_engine", "from generation.jobs.tether import *"],
)
def test_an_old_import_works_as_a_programs_first_line(release, program):
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
