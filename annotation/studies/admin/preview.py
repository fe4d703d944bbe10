"""A walk through the annotator's own screens, which stores nothing."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.csrf import csrf_exempt

from annotation.blind.enrolment import Exit
from annotation.blind.forms import RatingForm
from annotation.blind.leases import candidates_of
from annotation.blind.models import Campaign, Item, Participant
from annotation.blind.progress import progress_of
from annotation.blind.screens import Screens, form_for, is_htmx, verdicts
from annotation.studies.admin.designing import designed

_ITEMS_SHOWN = {Item.Kind.REAL: 3, Item.Kind.DAMAGED: 1, Item.Kind.ATTENTION: 1}


class _Walk:
    """The welcome, any comprehension check and practice, a few real items, one check of each kind, and the end."""

    def __init__(self, request: HttpRequest, campaign: Campaign) -> None:
        self.request = request
        self.campaign = campaign
        items = campaign.items.order_by("pk")
        self.steps: list[str | Item] = ["welcome"]
        if campaign.comprehension:
            self.steps.append("quiz")
        self.first_practice = len(self.steps)
        self.steps += items.filter(kind=Item.Kind.PRACTICE)
        self.first_real = len(self.steps)
        for kind, number in _ITEMS_SHOWN.items():
            self.steps += items.filter(kind=kind)[:number]

    def screens(self, place: int) -> Screens:
        return Screens(self.request, self.campaign, f"{self.request.path}?step={place}")

    def _form(self, item: Item) -> RatingForm:
        return form_for(self.campaign, item.pk, candidates_of(item.pk))

    def feedback(self, place: int) -> HttpResponse | None:
        """For a practice item that has been answered."""
        item = self.steps[place]
        if not isinstance(item, Item) or item.kind != Item.Kind.PRACTICE:
            return None
        form = self._form(item)
        if not form.bind(self.request.POST):
            return None
        found = verdicts(form, item)
        return self.screens(place + 1).show("feedback", form=form, verdicts=found, feedback=item.feedback)

    def show(self, place: int) -> HttpResponse:
        me = Participant(campaign=self.campaign, done=max(0, place - self.first_real))
        if place == len(self.steps):
            notice = "This was a preview. Nothing was stored."
            return self.screens(0).show("finished", me=me, exit=Exit("completed", "", ""), notice=notice)
        step = self.steps[place]
        if not isinstance(step, Item):
            questions = [(each["question"], each["options"]) for each in self.campaign.comprehension]
            return self.screens(place).show(step, progress=progress_of(me), questions=questions)
        return self.screens(place).show(
            self.campaign.screen.template,
            token=f"preview{place}",
            source=step.source,
            form=self._form(step),
            progress=progress_of(me),
            practice=place - self.first_practice + 1 if step.kind == Item.Kind.PRACTICE else 0,
        )


@csrf_exempt  # The annotator's forms carry no token, and this view writes nothing.
def preview(request: HttpRequest, pk: int) -> HttpResponse:
    walk = _Walk(request, designed(pk).campaign)
    given = request.GET.get("step", "")
    place = min(int(given[:4]), len(walk.steps)) if given.isdecimal() else 0
    if request.method == "POST" and place < len(walk.steps):
        feedback = walk.feedback(place)
        if feedback:
            return feedback
        if request.POST.get("do") != "next":
            place += 1
        if not is_htmx(request):
            return redirect(walk.screens(place).here)
    return walk.show(place)
