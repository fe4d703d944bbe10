"""The annotator's pages. They work as plain forms; htmx only saves the redirect."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods, require_POST

from annotation.blind.forms import RatingForm
from annotation.blind.leases import Outcome, claim, submit
from annotation.blind.models import Assignment, Campaign, Participant
from annotation.blind.progress import progress_of

_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"


def _annotator_page(view: Callable[[HttpRequest, Participant], HttpResponse]) -> Callable[..., HttpResponse]:
    """The link's token is the only credential. With no cookie to ride on, another site can forge nothing."""

    @csrf_exempt
    @never_cache
    @wraps(view)
    def page(request: HttpRequest, token: str) -> HttpResponse:
        participant = Participant.objects.select_related("campaign").filter(token=token).first()
        response = view(request, participant) if participant else _show(request, "unknown", None, status=404)
        response["Content-Security-Policy"] = _POLICY
        return response

    return page


def _is_htmx(request: HttpRequest) -> bool:
    return request.headers.get("HX-Request") == "true"


def _show(
    request: HttpRequest, name: str, participant: Participant | None, *, status: int = 200, **context: Any
) -> HttpResponse:
    context |= {
        "layout": "blind/screen.html" if _is_htmx(request) else "blind/page.html",
        "participant": participant,
        "campaign": participant and participant.campaign,
    }
    return render(request, f"blind/{name}.html", context, status=status)


@require_http_methods(["GET", "HEAD", "POST"])
@_annotator_page
def rate(request: HttpRequest, participant: Participant) -> HttpResponse:
    if request.method == "POST":
        return _take_answers(request, participant)
    return _next_screen(request, participant)


@require_POST
@_annotator_page
def start(request: HttpRequest, participant: Participant) -> HttpResponse:
    Participant.objects.filter(pk=participant.pk, started_at=None).update(started_at=timezone.now())
    return redirect("blind:rate", participant.token)


def _next_screen(request: HttpRequest, participant: Participant, notice: str = "") -> HttpResponse:
    campaign = participant.campaign
    if campaign.status == Campaign.Status.DRAFT:
        return _show(request, "not_open", participant)
    is_open = campaign.status == Campaign.Status.OPEN
    if is_open and participant.started_at is None:
        return _show(
            request,
            "welcome",
            participant,
            criteria=campaign.criteria.all(),
            progress=progress_of(participant),
        )
    if is_open and (assignment := claim(participant)):
        return _item(request, assignment, participant, _form(assignment, participant), notice=notice)
    progress = progress_of(participant)
    return _show(
        request,
        "waiting" if is_open and progress.left else "finished",
        participant,
        progress=progress,
        notice=notice,
    )


def _form(assignment: Assignment, participant: Participant, data: Any = None) -> RatingForm:
    return RatingForm(list(participant.campaign.criteria.all()), assignment.item.candidates.get(), data)


def _item(
    request: HttpRequest, assignment: Assignment, participant: Participant, form: RatingForm, **context: Any
) -> HttpResponse:
    context |= {
        "assignment": assignment,
        "source": assignment.item.source,
        "progress": progress_of(participant),
    }
    return _show(request, "item", participant, form=form, **context)


def _take_answers(request: HttpRequest, participant: Participant) -> HttpResponse:
    token = request.POST.get("assignment", "")
    assignment = participant.assignments.filter(token=token).first() if token.isalnum() else None
    if assignment is None:
        return _show(request, "stale", participant, status=404)
    form = _form(assignment, participant, request.POST)
    if form.has_errors:
        return _item(request, assignment, participant, form, status=422)
    if submit(assignment, form.answers) is Outcome.CONFLICTING:
        return _next_screen(request, participant, "You had already rated that text, so your first answers stand.")
    return _next_screen(request, participant) if _is_htmx(request) else redirect("blind:rate", participant.token)
