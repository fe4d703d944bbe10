"""Make a study's practice items, attention checks and damaged texts."""

import math
from collections.abc import Mapping, Sequence

from annotation.blind.forms import Field, RatingForm
from annotation.blind.models import Candidate, Criterion, Item, Source
from annotation.studies.design.layout import copy_source, groups_of
from annotation.studies.design.sample import read_texts
from annotation.studies.models import Study
from annotation.studies.slots import chance
from eliteplm.blinding import clean
from eliteplm.blinding.damage import damage
from eliteplm.design.completing import damage_question, expected_in_practice
from eliteplm.errors import InputError
from generation.models import Run

_POOL = 40
Ranges = Mapping[str, tuple[float, float]]


def add_checks(study: Study, runs: Sequence[Run], spare_keys: Sequence[str]) -> None:
    """`spare_keys` lists the sources to build checks on, best first: one outside the sample looks new to everyone."""
    design, maker = study.plan, _Maker(study)
    for number, practice in enumerate(design.practice):
        source = copy_source(study, practice.source, practice.answer)
        texts = [clean(text, study.cleanup, source=practice.source) for text in practice.texts]
        maker.add(Item.Kind.PRACTICE, source, texts, expected_in_practice(design, number), practice.feedback)

    wanted = {Item.Kind.DAMAGED: design.damaged_every, Item.Kind.ATTENTION: design.attention_every}
    kinds = [kind for kind, every in wanted.items() if every]
    for number, (example, written) in enumerate(read_texts(runs, spare_keys[: _POOL * len(kinds)], study.cleanup)):
        group = chance.choice(groups_of(design.protocol, study.systems))
        texts = list({written[system].shown for system in group if system in written} - {""})
        if len(texts) > study.campaign.is_paired:
            chance.shuffle(texts)
            shown = study.origins.filter(example_key=example.key).exclude(candidate=None).first()
            source = (
                shown.candidate.item.source
                if shown and shown.candidate
                else copy_source(study, example.source, example.answer)
            )
            (maker.damaged if kinds[number % len(kinds)] == Item.Kind.DAMAGED else maker.attention)(source, texts)
    for kind in kinds:
        if not study.campaign.items.filter(kind=kind).exists():
            raise InputError(f"The texts are too few or too short to make {kind} checks from. Turn those off.")


class _Maker:
    """A check is about the first of its texts."""

    def __init__(self, study: Study) -> None:
        self.study, self.campaign = study, study.campaign
        self.criteria: list[Criterion] = list(self.campaign.criteria.all())
        sample = [Candidate()] * (1 + self.campaign.is_paired)
        self.fields: dict[str, Field] = {
            each.name: each for each in RatingForm(self.campaign, self.criteria, sample).fields if each.choices
        }

    def add(self, kind: Item.Kind, source: Source, texts: Sequence[str], ranges: Ranges, feedback: str = "") -> None:
        source.save()
        item = Item.objects.create(campaign=self.campaign, source=source, kind=kind, feedback=feedback)
        first, *_ = Candidate.objects.bulk_create(Candidate(item=item, text=text) for text in texts)
        item.expected = [[first.pk, self.fields[key].criterion.pk, *ends] for key, ends in ranges.items()]
        item.chance = math.prod(
            sum(low <= choice.value <= high for choice in self.fields[key].choices) / len(self.fields[key].choices)
            for key, (low, high) in ranges.items()
        )
        item.save()

    def damaged(self, source: Source, texts: Sequence[str]) -> None:
        question = damage_question(self.study.plan)
        if question and (scrambled := damage(texts[0], chance)):
            highest = math.ceil((question.low + question.high) / 2) - 1
            self.add(Item.Kind.DAMAGED, source, [scrambled, *texts[1:]], {question.key: (question.low, highest)})

    def attention(self, source: Source, texts: Sequence[str]) -> None:
        ranges, orders = {}, []
        for key, field in list(self.fields.items())[:2]:
            label = field.criterion.label
            if self.campaign.is_paired:
                value = float(chance.random() < 0.5)
                orders.append(f"choose {'this' if value else 'the other'} text for {label}")
                ranges[key] = (value, value)
            else:
                choice, slack = chance.choice(field.choices), 3 * (field.widget == "slider")
                orders.append(f"answer {choice.label} for {label}")
                ranges[key] = (choice.value - slack, choice.value + slack)
        text = f"This is an attention check. To show that you have read it, {' and '.join(orders)}."
        text += (
            " Answer the rest as you like." if len(self.fields) > 2 or len(texts) > 1 + self.campaign.is_paired else ""
        )
        self.add(
            Item.Kind.ATTENTION, source, [text.lower() if "case" in self.study.cleanup else text, *texts[1:]], ranges
        )
