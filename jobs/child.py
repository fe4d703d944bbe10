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
    job_id, number, niceness = map(int, sys.argv[1:4])
    os.nice(niceness)

    from jobs.attempt import NO_DATABASE, Attempt

    try:
        Attempt(job_id, number).execute()
    except NO_DATABASE as error:
        logging.getLogger("eliteplm.jobs").warning("Job %s lost the database: %s", job_id, error)
        sys.exit(os.EX_TEMPFAIL)
