"""A walk through the annotator's own screens, which stores nothing."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from annotation.blind.enrolment import Exit
from annotation.blind.models import Item, Participant
from annotation.blind.progress import progress_of
from annotation.blind.screens import Screens, form_for, is_htmx, verdicts
from annotation.studies.admin.designing import designed

_REAL_ITEMS = 3


@csrf_exempt  # The annotator's forms carry no token, and this view writes nothing.
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    """The welcome, any comprehension check and practice, a few real items, one check of each kind, and the end."""
    campaign = designed(pk).campaign
    items = campaign.items.order_by("pk")
    steps: list[str | Item] = [
        "welcome",
        *(["quiz"] if campaign.comprehension else []),
        *items.filter(kind=Item.Kind.PRACTICE),
    ]
    first_real = len(steps)
    for kind, number in ((Item.Kind.REAL, _REAL_ITEMS), (Item.Kind.DAMAGED, 1), (Item.Kind.ATTENTION, 1)):
        steps += items.filter(kind=kind)[:number]
    given = request.GET.get("step", "")
    place = min(int(given[:4]) if given.isdecimal() else 0, len(steps))

    def screens(step: int) -> Screens:
        return Screens(request, campaign, f"{request.path}?step={step}")

    if request.method == "POST" and place < len(steps):
        if isinstance(item := steps[place], Item) and item.kind == Item.Kind.PRACTICE:
            form = form_for(campaign, item.pk, _order(item))
            if form.bind(request.POST):
                found = verdicts(form, item, form.answers)
                return screens(place + 1).show("feedback", form=form, verdicts=found, feedback=item.feedback)
        place += request.POST.get("do") != "next"
        if not is_htmx(request):
            return redirect(screens(place).here)

    me = Participant(campaign=campaign, done=max(0, place - first_real))
    if place == len(steps):
        return screens(0).show(
            "finished", me=me, exit=Exit("completed", "", ""), notice="This was a preview. Nothing was stored."
        )
    if not isinstance(item := steps[place], Item):
        questions = [(each["question"], each["options"]) for each in campaign.comprehension]
        return screens(place).show(item, progress=progress_of(me), questions=questions)
    practice = place - first_real + campaign.practice_items + 1 if item.kind == Item.Kind.PRACTICE else 0
    form = form_for(campaign, item.pk, _order(item))
    return screens(place).show(
        "item", token=f"preview{place}", source=item.source, form=form, progress=progress_of(me), practice=practice
    )


def _order(item: Item) -> list[int]:
    return list(item.candidates.order_by("pk").values_list("pk", flat=True))
