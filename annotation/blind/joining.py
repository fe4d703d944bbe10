"""The page behind a study's open link. It makes a personal link for each person who agrees to take part."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from annotation.blind.enrolment import AlreadyEnrolled, enrol, exit_for, has_room
from annotation.blind.models import Campaign, Participant
from annotation.blind.progress import progress_of
from annotation.blind.screens import Screens
from annotation.blind.views import UNKNOWN_LINK

_COOKIE = "annotator"
_REMEMBER_SECONDS = 180 * 24 * 3600
_ID = re.compile(r"[A-Za-z0-9]{1,64}")


@csrf_exempt  # The cookie only leads back to a personal link. It authorises no write.
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    campaign = Campaign.objects.filter(join_token=token, open_link=True).first()
    screens = Screens(request, campaign, request.get_full_path())
    if campaign is None:
        return screens.message(*UNKNOWN_LINK, status=404)
    given = {name: request.GET.get(name, "") for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")}
    platform = {name: value for name, value in given.items() if campaign.prolific and _ID.fullmatch(value)}
    crowd_id = platform.pop("PROLIFIC_PID", "")
    remembered = request.COOKIES.get(_COOKIE, "")
    known = campaign.participants.filter(token=remembered).first() if _ID.fullmatch(remembered) else None
    if known and crowd_id in ("", known.name):
        return redirect("blind:rate", known.token)
    if campaign.prolific and not crowd_id:
        return screens.message("Your Prolific ID is missing", "Open this study from its page on Prolific.", status=400)
    if campaign.status in (Campaign.Status.DRAFT, Campaign.Status.PAUSED):
        return screens.show("not_open")
    try:
        return _admit(screens, campaign, crowd_id, platform)
    except AlreadyEnrolled:
        advice = "Go on in the browser that you started in, or ask the researcher for your personal link."
        return screens.message("This Prolific ID has already started", advice, status=409)


def _admit(screens: Screens, campaign: Campaign, crowd_id: str, platform: dict[str, str]) -> HttpResponse:
    request = screens.request
    if crowd_id and campaign.participants.filter(name=crowd_id).exists():
        raise AlreadyEnrolled
    if request.POST.get("do") == "decline":
        return screens.show("finished", exit=exit_for(campaign, Participant.Outcome.NO_CONSENT))
    if request.method == "POST" and ("consent" in request.POST or not campaign.consent):
        me = enrol(campaign, crowd_id=crowd_id, platform=platform)
        if me:
            response = redirect("blind:rate", me.token)
            secure = settings.SESSION_COOKIE_SECURE
            response.set_cookie(
                _COOKIE, me.token, _REMEMBER_SECONDS, path=request.path, secure=secure, httponly=True, samesite="Lax"
            )
            return response
    elif has_room(campaign):
        unticked = request.method == "POST"
        progress = progress_of(Participant(campaign=campaign))
        return screens.show("welcome", status=422 if unticked else 200, progress=progress, unticked=unticked)
    return screens.show("finished", exit=exit_for(campaign, Participant.Outcome.NO_WORK))
