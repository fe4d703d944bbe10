"""Skip a test that this machine cannot run, except where everything must run."""

import os

import pytest


def need(present, reason):
    if not present:
        (pytest.fail if os.environ.get("ELITEPLM_TEST_EVERYTHING") else pytest.skip)(reason)


def need_model(name):
    from eliteplm.engines.catalogue import find_revision
    from eliteplm.errors import InputError

    try:
        find_revision(name)
    except InputError as error:
        need(False, str(error))
    return name
