"""Find, open, close and follow a study, and invite its annotators."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count, Q
from django.urls import reverse

from annotation.blind.models import Campaign, Participant
from annotation.studies.models import Study
from eliteplm.errors import InputError, unknown

MAX_INVITATIONS = 5000


def get_study(name: str) -> Study:
    try:
        return Study.objects.select_related("campaign", "dataset").get(name=name)
    except Study.DoesNotExist:
        raise unknown("study", name, Study.objects.values_list("name", flat=True)) from None


def open_study(study: Study) -> None:
    _check_takes_people(study)
    _set_status(study, Campaign.Status.OPEN)


def close_study(study: Study) -> None:
    _set_status(study, Campaign.Status.CLOSED)


def _set_status(study: Study, status: Campaign.Status) -> None:
    study.campaign.status = status
    study.campaign.save(update_fields=["status"])


def _check_takes_people(study: Study) -> None:
    if study.simulated:
        raise InputError(f"{study.name!r} holds simulated ratings, so people cannot rate in it.")
    if study.imported:
        raise InputError(f"{study.name!r} holds imported ratings, so people cannot rate in it.")


@transaction.atomic
def invite(study: Study, *, count: int = 1) -> list[Participant]:
    """Add annotators, each with a link of their own."""
    _check_takes_people(study)
    if not 1 <= count <= MAX_INVITATIONS:
        raise InputError(f"Invite 1 to {MAX_INVITATIONS:,} annotators at a time.")
    campaign = Campaign.objects.select_for_update().get(pk=study.campaign_id)
    first = campaign.participants.count() + 1
    return Participant.objects.bulk_create(
        Participant(campaign=campaign, name=study.pseudonym(number), number=number)
        for number in range(first, first + count)
    )


def link_of(participant: Participant, base_url: str) -> str:
    return base_url.rstrip("/") + reverse("blind:rate", args=[participant.token])


@dataclass(frozen=True)
class Completion:
    filled: int
    wanted: int


def completion_of(study: Study) -> Completion:
    counts = study.campaign.slots.aggregate(wanted=Count("pk"), taken=Count("pk", filter=Q(filled=True)))
    return Completion(counts["taken"], counts["wanted"])


def is_interim(study: Study) -> bool:
    """Whether more ratings are expected."""
    collecting = study.campaign.status != Campaign.Status.CLOSED
    return study.interim_copy or (collecting and study.campaign.slots.filter(filled=False).exists())
