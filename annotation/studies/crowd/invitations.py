"""Annotators' links: make, show and revoke them."""

from django.db import transaction
from django.urls import reverse

from annotation.blind.enrolment import next_number
from annotation.blind.models import Campaign, Participant, new_token
from annotation.studies.events import record_event
from annotation.studies.models import Study
from annotation.studies.status import check_takes_people
from eliteplm.errors import InputError

MAX_INVITATIONS = 5000


@transaction.atomic
def invite(study: Study, *, count: int = 1) -> list[Participant]:
    """Add annotators, each with a link of their own."""
    check_takes_people(study)
    if not 1 <= count <= MAX_INVITATIONS:
        raise InputError(f"Invite 1 to {MAX_INVITATIONS:,} annotators at a time.")
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=study.campaign_id)
    first = next_number(campaign)
    return Participant.objects.bulk_create(
        Participant(campaign=campaign, name=study.pseudonym(number), number=number)
        for number in range(first, first + count)
    )


def link_of(participant: Participant, base_url: str) -> str:
    return base_url.rstrip("/") + reverse("blind:rate", args=[participant.token])


def open_link_of(study: Study, base_url: str) -> str:
    """The one link for everyone, with Prolific's placeholders where it applies. Empty if the study has none."""
    campaign = study.campaign
    if not campaign.open_link:
        return ""
    link = base_url.rstrip("/") + reverse("blind:join", args=[campaign.join_token])
    if campaign.prolific:
        link += "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    return link


@transaction.atomic
def revoke_link(study: Study, participant: Participant | None) -> None:
    """Replace someone's link, or without anyone the open link. The old one stops working, and no work is lost."""
    if participant:
        participant.token = new_token()
        participant.save(update_fields=["token"])
    else:
        study.campaign.join_token = new_token()
        study.campaign.save(update_fields=["join_token"])
    action = "revoked the link of" if participant else "revoked the open link"
    record_event(study, action, kind="revoke", annotator=participant.number if participant else None)
