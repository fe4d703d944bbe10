"""How people join a study."""

from django.db.models import Max

from annotation.blind.models import Campaign


def next_number(campaign: Campaign) -> int:
    return int(campaign.participants.aggregate(last=Max("number"))["last"] or 0) + 1
