"""A new study stays hidden while its rows go in, a short transaction at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import IntegrityError, transaction
from django.utils import timezone

from annotation.blind.models import Campaign, Response
from annotation.studies.models import Study
from eliteplm.errors import InputError
from workbench.staging import delete_in_steps, hidden_name, staging


@contextmanager
def new_study(name: str, campaign: Campaign, **fields: Any) -> Iterator[Study]:
    """It appears under `name` if the block ends well, and is discarded if not."""
    with staging(Study, _discard) as staged:
        campaign.save()
        study = Study.objects.create(name=hidden_name(), campaign=campaign, staged_at=timezone.now(), **fields)
        staged.append(study)
        yield study
        study.name = name
        study.staged_at = None
        try:
            with transaction.atomic():
                study.save()
        except IntegrityError:
            raise InputError(f"A study was named {name!r} meanwhile. Try again.") from None


def _discard(study: Study) -> None:
    campaign = study.campaign
    responses = Response.objects.filter(assignment__participant__campaign=campaign)
    delete_in_steps(responses, study.origins.all(), campaign.items.all(), campaign.sources.all())
    study.delete()
    campaign.delete()
