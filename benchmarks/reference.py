"""Where the benchmarks find their data."""

import os
import sys
from pathlib import Path


def reference_data():
    if not (folder := os.environ.get("ELITEPLM_REFERENCE_DATA")):
        sys.exit("Set ELITEPLM_REFERENCE_DATA to the folder of reference data.")
    return Path(folder)
