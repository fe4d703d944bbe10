"""How people join a study, pass its comprehension check, and leave."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import quote

from django.db import transaction
from django.db.models import Max, Q
from django.utils import timezone

from annotation.blind.answering import release
from annotation.blind.leases import lock
from annotation.blind.models import Campaign, Participant

QUIZ_TRIES = 2


class AlreadyEnrolled(Exception):
    """That crowd id is taken. An id proves nothing, so it must not open its owner's work."""


def next_number(campaign: Campaign) -> int:
    return int(campaign.participants.aggregate(last=Max("number"))["last"] or 0) + 1


def has_room(campaign: Campaign) -> bool:
    """Whether the open link takes one more. Those who drop out, or are screened out or excluded, free their place."""
    if campaign.status == Campaign.Status.CLOSED or not campaign.slots.filter(filled=False).exists():
        return False
    gone = Q(excluded=True) | Q(erased=True) | Q(outcome__in=["screened_out", "no_work"])
    gone |= Q(outcome="", seen_at__lt=timezone.now() - timedelta(minutes=campaign.hold_minutes))
    staying = campaign.participants.filter(~gone, by_open_link=True)
    return campaign.max_annotators is None or staying.count() < campaign.max_annotators


@transaction.atomic
def enrol(campaign: Campaign, *, crowd_id: str = "", platform: Mapping[str, str] | None = None) -> Participant | None:
    """Add someone who came by the open link and agreed to take part. None if there is no room."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    if crowd_id and campaign.participants.filter(name=crowd_id).exists():
        raise AlreadyEnrolled
    if not has_room(campaign):
        return None
    number = next_number(campaign)
    participant = campaign.participants.create(
        name=crowd_id or f"annotator-{number}", number=number, by_open_link=True, platform=dict(platform or {})
    )
    start(participant)
    return participant


def start(participant: Participant) -> None:
    now = timezone.now()
    Participant.objects.filter(pk=participant.pk, started_at=None).update(
        started_at=now, seen_at=now, consented_at=now if participant.campaign.consent else None, outcome=""
    )


def decline(participant: Participant) -> None:
    Participant.objects.filter(pk=participant.pk, started_at=None).update(outcome=Participant.Outcome.NO_CONSENT)


@transaction.atomic
def take_quiz(participant: Participant, chosen: Sequence[str], *, attempt: int) -> None:
    """`attempt` is the number of failures that the form was shown with, so a form sent twice costs one try."""
    me = lock(participant)
    if not me.needs_quiz or me.outcome or me.started_at is None or attempt != len(me.quiz_failures):
        return
    me.quiz_passed = list(chosen) == [question["correct"] for question in me.campaign.comprehension]
    if not me.quiz_passed:
        me.quiz_failures.append(list(chosen))
        me.outcome = Participant.Outcome.SCREENED_OUT if len(me.quiz_failures) >= QUIZ_TRIES else ""
    me.save(update_fields=["seen_at", "quiz_passed", "quiz_failures", "outcome"])


@dataclass(frozen=True)
class Exit:
    outcome: str
    code: str
    url: str


def exit_for(campaign: Campaign, outcome: str) -> Exit:
    code = campaign.codes.get(outcome, "")
    return Exit(outcome, code, campaign.return_url.replace("{code}", quote(code)) if code else "")


@transaction.atomic
def finish(participant: Participant) -> Exit:
    """End someone's work. With a completion code that is final; without, they may come back if more work appears."""
    me = lock(participant)
    outcome = me.outcome or (Participant.Outcome.COMPLETED if me.done else Participant.Outcome.NO_WORK)
    way_out = exit_for(me.campaign, outcome)
    if way_out.code and me.started_at and not me.outcome:
        release(me.current_id)
        me.outcome = outcome
        me.current = None
        me.save(update_fields=["seen_at", "outcome", "current"])
    return way_out
