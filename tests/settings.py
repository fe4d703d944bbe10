"""The real settings, with a scratch data folder and no way to reach a real installation."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="eliteplm-tests-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ["ELITEPLM_HOME"] = _home
os.environ["DATABASE_URL"] = os.environ.get("ELITEPLM_TEST_DATABASE_URL", "")
for _name in ("CELERY_BROKER_URL", "ELITEPLM_BASE_URL", "ELITEPLM_ALLOWED_HOSTS"):
    os.environ.pop(_name, None)

from eliteplm_site.settings import *  # noqa: E402, F403
from eliteplm_site.settings import DATA_FOLDER as DATA_FOLDER  # noqa: E402
from eliteplm_site.settings import DATABASES as DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, not memory, so that threads race as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": DATA_FOLDER / "test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
