#!/usr/bin/env python
"""The `eliteplm` command, from a checkout. Django's own commands work through it too."""

from eliteplm_site.cli import main

if __name__ == "__main__":
    main()
