"""The process that a worker starts for one attempt. Its arguments are the job, the attempt, and how nice to be."""

import gc
import logging
import os
import signal
import sys

import django

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C on the server ends it quietly; the worker requeues
    gc.set_threshold(100_000)  # as in the command line
    django.setup()
    os.nice(int(sys.argv[3]))

    from jobs.attempt import NO_DATABASE, Attempt

    try:
        Attempt(int(sys.argv[1]), int(sys.argv[2])).execute()
    except NO_DATABASE as error:
        logging.getLogger("eliteplm.jobs").warning("Job %s lost the database: %s", sys.argv[1], error)
        sys.exit(os.EX_TEMPFAIL)
