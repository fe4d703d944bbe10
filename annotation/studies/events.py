"""A study's own history, which is also a part of the site's log."""

from annotation.studies.models import Study
from workbench import log
from workbench.asker import account_name


def record_event(
    study: Study, action: str, *, kind: str = "change", annotator: int | None = None, detail: str = "", by: str = ""
) -> None:
    """`action` is in the past tense, and `kind` is what the log files it under. `by` is for the study's own plan."""
    event = study.events.create(by=by or account_name(), action=action, annotator=annotator, detail=detail)
    # What is said about a person must go when their data is erased, so only the study keeps it.
    words = str(event) if annotator is None else f"{action} {study.pseudonym(annotator)}"
    log.record(kind, f"In the study “{study}”: {words}", by=by)
