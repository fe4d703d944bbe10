"""The playground's page."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from evaluation.admin.forms import PlayForm
from evaluation.playground import GAMES, queue_play
from jobs.models import Job
from workbench.pages import form_page, page, posted

_EXAMPLES = {
    "fill": {"model": "google-bert/bert-base-multilingual-cased", "text": "La capital de Francia es [MASK]."},
    "answer": {
        "model": "distilbert/distilbert-base-cased-distilled-squad",
        "text": "The ferry leaves the north pier at noon, and the crossing takes forty minutes.",
        "question": "How long is the crossing?",
    },
    "continue": {"model": "distilbert/distilgpt2", "text": "The lighthouse had been dark for a week when"},
}


def play(request: HttpRequest) -> HttpResponse:
    game = request.GET.get("game", "fill")
    if game not in GAMES:
        raise Http404
    template = "evaluation/playground.html"
    context = {"games": GAMES, "game": game, "verb": "Ask the model"}

    def ask(form: PlayForm) -> HttpResponse:
        data = dict(form.cleaned_data)
        data["text"] = data["text"].replace("\r\n", "\n")
        job = queue_play(game=game, **data)
        return page(request, template, "Playground", context | {"form": form, "job": job})

    arguments = posted(request)
    arguments["initial"] = _EXAMPLES[game]
    form = PlayForm(game, **arguments)
    return form_page(request, form, ask, title="Playground", template=template, **context)


def result(request: HttpRequest, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="playground")
    return render(request, "evaluation/_played.html", {"job": job})
