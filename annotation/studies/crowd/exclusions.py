"""Exclude, restore and erase annotators."""

from django.db import transaction

from annotation.blind.answering import release
from annotation.blind.leases import lock
from annotation.blind.models import Participant, Response, Slot, new_token
from annotation.studies import snapshots
from annotation.studies.events import record_event
from annotation.studies.models import Study
from eliteplm.errors import InputError, unknown
from eliteplm.wording import count

Status = Response.Status


def get_annotator(study: Study, name: str) -> Participant:
    """By the name that they have here, or by their pseudonym in reports."""
    people = list(study.campaign.participants.filter(erased=False))
    names = {study.pseudonym(each.number): each for each in people} | {each.name: each for each in people}
    if name not in names:
        raise unknown(f"annotator in {study.name!r}", name, names)
    return names[name]


@transaction.atomic
def exclude(study: Study, participant: Participant, *, reason: str) -> int:
    """Keep someone's ratings out of every mean, give them no more work, and reopen their slots. Returns how many."""
    reason = reason.replace("\0", "").strip()
    if not reason:
        raise InputError("Give a reason for the exclusion. It goes into the study's log.")
    me = lock(participant)
    if me.excluded:
        raise InputError(f"{me.name} is already excluded.")
    freed = _free_slots(me)
    own = Response.objects.filter(assignment__participant=me)
    own.filter(status=Status.DISPLACED).update(status=Status.EXCLUDED)
    changed = own.filter(status=Status.COUNTED).update(status=Status.EXCLUDED)
    Participant.objects.filter(pk=me.pk).update(excluded=True, current=None)
    _promote_displaced(freed)
    record_event(study, "excluded", kind="exclude", annotator=me.number, detail=reason)
    return changed


@transaction.atomic
def restore(study: Study, participant: Participant) -> tuple[int, int]:
    """Undo an exclusion. Returns the ratings that count again, and those whose slot someone else has filled."""
    me = lock(participant)
    if not me.excluded:
        raise InputError(f"{me.name} is not excluded.")
    own = list(
        Response.objects.filter(assignment__participant=me, status=Status.EXCLUDED)
        .select_related("assignment")
        .order_by("assignment__item")
    )
    for response in own:
        has_a_place = study.imported or _take_a_slot(response)
        response.status = Status.COUNTED if has_a_place else Status.DISPLACED
    Response.objects.bulk_update(own, ["status"], batch_size=500)
    may_go_on = me.outcome in ("completed", "no_work") and not me.at_quota
    Participant.objects.filter(pk=me.pk).update(excluded=False, outcome="" if may_go_on else me.outcome)
    record_event(study, "restored", kind="restore", annotator=me.number)
    counted = sum(response.status == Status.COUNTED for response in own)
    return counted, len(own) - counted


def describe_restoring(participant: Participant, counted: int, displaced: int) -> str:
    others = f" Others have filled the place of {displaced:,} more, which are kept as displaced." if displaced else ""
    return f"{participant} is back, with {count(counted, 'rating')}.{others}"


@transaction.atomic
def erase(study: Study, participant: Participant) -> None:
    """Delete someone's answers, times, comments and ids for good. Only their number stays, in the log."""
    me = lock(participant)
    freed = _free_slots(me)
    Response.objects.filter(assignment__participant=me).delete()
    me.assignments.all().delete()
    Participant(pk=me.pk, campaign=me.campaign, number=me.number, name=f"erased-{new_token()}", erased=True).save()
    _promote_displaced(freed)
    study.events.filter(annotator=me.number).update(detail="")
    snapshots.forget(study)
    record_event(study, "erased", kind="erase", annotator=me.number)


def _free_slots(me: Participant) -> list[int]:
    release(me.current_id)
    slots = Slot.objects.filter(holder__in=me.assignments.all())
    items = list(slots.values_list("item", flat=True))
    slots.update(holder=None, held_until=None, filled=False)
    return items


def _take_a_slot(response: Response) -> bool:
    """A rating that exists comes before one that someone is only about to give."""
    slots = Slot.objects.select_for_update().filter(item=response.assignment.item_id, filled=False).order_by("seat")
    slot = min(slots, key=lambda slot: slot.holder_id is not None, default=None)
    if slot is None:
        return False
    Slot.objects.filter(pk=slot.pk).update(holder=response.assignment, held_until=None, filled=True)
    return True


def _promote_displaced(items: list[int]) -> None:
    for start in range(0, len(items), 500):
        waiting = Response.objects.filter(status=Status.DISPLACED, assignment__item__in=items[start : start + 500])
        for response in waiting.select_related("assignment").order_by("pk"):
            if _take_a_slot(response):
                Response.objects.filter(pk=response.pk).update(status=Status.COUNTED)
