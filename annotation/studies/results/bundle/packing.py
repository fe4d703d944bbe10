"""Write a study's bundle."""

from collections import defaultdict
from pathlib import PurePath
from typing import Any

from annotation.blind.models import Answer, Candidate, Response
from annotation.studies.models import Study
from annotation.studies.results.bundle import schema
from annotation.studies.status import completion_of, is_interim
from generation.models import Dataset, Run
from generation.scores.storage import as_scores
from workbench.log import record_export


def export_bundle(study: Study) -> str:
    campaign = study.campaign
    sources = {source.pk: source for source in campaign.sources.filter(items__kind="real").order_by("pk")}
    source_place = {pk: place for place, pk in enumerate(sources)}
    items = {
        pk: {"source": source_place[source], "texts": []}
        for pk, source in campaign.items.filter(kind="real").order_by("pk").values_list("pk", "source")
    }
    item_place = {pk: place for place, pk in enumerate(items)}
    texts: dict[int, list[str]] = defaultdict(list)
    shown_as = {}
    for pk, item, text in (
        Candidate.objects.filter(item__campaign=campaign, item__kind="real")
        .order_by("pk")
        .values_list("pk", "item", "text")
    ):
        shown_as[pk] = (item_place[item], len(texts[item]))
        texts[item].append(text)

    # Responses are read first: each is stored together with its answers, so none can lack them.
    responses = list(
        Response.objects.filter(assignment__participant__campaign=campaign, assignment__item__kind="real")
        .order_by("pk")
        .values_list(
            "pk",
            "assignment__participant__number",
            "assignment__item",
            "status",
            "submitted_at",
            "seconds",
            "assignment__order",
        )
    )
    answers = defaultdict(list)
    given = Answer.objects.filter(criterion__campaign=campaign, candidate__item__kind="real").order_by("pk")
    for response, candidate, key, value in given.values_list("response", "candidate", "criterion__key", "value"):
        answers[response].append((shown_as[candidate][1], key, value))

    bundle = {
        "format": schema.FORMAT,
        "version": schema.VERSION,
        "name": study.name,
        "interim": is_interim(study),
        "design": {key: value for key, value in study.design.items() if key != "crowd"} or None,
        "facts": study,
        "ratings_wanted": completion_of(study).wanted,
        "excluded_raters": list(campaign.participants.filter(excluded=True).values_list("number", flat=True)),
        "presentation": campaign,
        "criteria": list(campaign.criteria.all()),
        "dataset": study.dataset and _dataset(study, study.dataset),
        "sources": list(sources.values()),
        "items": [item | {"texts": texts[pk]} for pk, item in items.items()],
        "origins": [
            {"id": key, "system": system, "opponent": opponent, "shown_as": shown_as.get(candidate), "absence": absence}
            for key, system, opponent, candidate, absence in study.origins.order_by("pk").values_list(
                "example_key", "system", "opponent", "candidate", "absence"
            )
        ],
        "responses": [
            {
                "rater": rater,
                "item": item_place[item],
                "status": status,
                "submitted_at": at,
                "seconds": seconds,
                "order": [shown_as[candidate][1] for candidate in order if candidate],
                "answers": answers[pk],
            }
            for pk, rater, item, status, at, seconds, order in responses
        ],
    }
    content = schema.Bundle.model_validate(bundle, from_attributes=True).model_dump_json()
    record_export(f"the bundle of the study “{study}”")
    return content + "\n"


def _dataset(study: Study, dataset: Dataset) -> dict[str, Any]:
    examples = dataset.examples.filter(key__in=study.origins.values("example_key")).order_by("position")
    keys = [example.key for example in examples]
    return {
        "name": dataset.name,
        "task": dataset.task,
        "note": dataset.note,
        "tokenizer": dataset.tokenizer,
        "examples": [
            {"id": each.key, "source": each.source, "references": each.references, "answer": each.answer}
            for each in examples
        ],
        "runs": [_run(study, run, keys) for run in dataset.runs.filter(system__in=study.systems).order_by("pk")],
    }


def _run(study: Study, run: Run, keys: list[str]) -> dict[str, Any]:
    outputs = run.outputs.filter(example__key__in=study.origins.values("example_key"), sample=0).order_by("pk")
    scores = []
    for stored in run.scores.order_by("pk"):
        own = as_scores(stored).only(keys)
        grams = None if own.grams is None else own.grams.tolist()
        scores.append(vars(own) | {"rows": own.rows.tolist(), "grams": grams, "whole": stored.summary})
    return {
        "system": run.system,
        "plan": public_plan(run),
        "warnings": run.warnings,
        "environment": run.environment,
        "outputs": [
            dict(zip(schema.BundleOutput.model_fields, row, strict=True))
            for row in outputs.values_list("example__key", "text", "status", "stop_reason", "source_cut")
        ],
        "scores": scores,
    }


def public_plan(run: Run) -> dict[str, Any]:
    """A run's plan without a folder's path, which may name a person, or an endpoint's address."""
    if not run.plan:
        return {}
    model = run.request.get("model") or run.plan["model"]
    revision = "unknown" if run.plan.get("engine") == "endpoint" else run.plan.get("revision")
    return dict(run.plan, model=PurePath(model).name if PurePath(model).is_absolute() else model, revision=revision)
