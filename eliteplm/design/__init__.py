"""A study's whole design, as one value that can be written to a file. `docs/designing.md` describes each key."""

from eliteplm.design.completing import complete, dump_design, read_design
from eliteplm.design.schema import PAIRED, PROTOCOLS, Design

__all__ = ["PAIRED", "PROTOCOLS", "Design", "complete", "dump_design", "read_design"]
