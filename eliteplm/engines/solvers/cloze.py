"""Fill blanks: from the whole vocabulary, or from a few choices."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

import torch

from eliteplm.abilities.cases import NOT_COMMON, NOT_LAST, NOT_ONE_TOKEN, Case, Prediction, around_blank
from eliteplm.abilities.spec import TaskSpec
from eliteplm.engines.solvers.language import LanguageModel, Reading, chances_of
from eliteplm.engines.solvers.subject import CAUSAL, MASKED, Subject

_TOP = 5


def shared_words(subjects: Sequence[Subject]) -> set[str]:
    """The words that are one token in each of these models."""
    words = {
        text.strip()
        for each in subjects
        for text in each.tokenizer.batch_decode(
            [[token] for token in range(len(each.tokenizer))], skip_special_tokens=True
        )
    }
    kept = sorted(word for word in words if word and not re.search(r"\s", word))
    for each in subjects:
        found = each.tokenizer([f"the {word}" for word in kept], add_special_tokens=False).input_ids
        size, special = len(each.encode("the")) + 1, set(each.tokenizer.all_special_ids)
        kept = [
            word for word, tokens in zip(kept, found, strict=True) if len(tokens) == size and tokens[-1] not in special
        ]
    return set(kept)


def top_words(model: LanguageModel, chances: torch.Tensor) -> list[tuple[str, float]]:
    values, tokens = chances.topk(min(_TOP, int(chances.isfinite().sum())))
    words = [model.tokenizer.decode([token]).strip() for token in tokens.tolist()]
    return list(zip(words, values.exp().tolist(), strict=True))


class Cloze:
    def __init__(self, model: LanguageModel, spec: TaskSpec, words: Collection[str] | None = None) -> None:
        self._model, self._spec, self._words = model, spec, words
        self._allowed = cache(self._tokens_of_words)

    def _token(self, word: str, spaced: bool) -> int | None:
        tokens = self._model.word(word, spaced)
        return tokens[0] if len(tokens) == 1 and tokens[0] != self._model.tokenizer.unk_token_id else None

    def _tokens_of_words(self, spaced: bool) -> torch.Tensor:
        tokens = {self._token(word, spaced) for word in self._words or ()}
        return torch.tensor([token for token in tokens if token is not None], dtype=torch.long)

    def predict(self, cases: Sequence[Case]) -> list[Prediction]:
        ranked = self._rank(cases)
        for place, (scores, cut) in self._choose(cases).items():
            case = cases[place]
            answer = ranked[place].answer if case.answers else case.choices[scores.index(max(scores))]
            ranked[place] = replace(ranked[place], answer=answer, scores=scores, cut=cut)
        return ranked

    def _rank(self, cases: Sequence[Case]) -> list[Prediction]:
        model, predictions = self._model, [Prediction()] * len(cases)
        asked: list[tuple[int, Reading, list[int], bool]] = []
        for place, case in ((place, case) for place, case in enumerate(cases) if case.answers):
            before, after = around_blank(case.text, case.answers[0])
            spaced = model.is_spaced(before)
            known = {word: token for word in case.answers if (token := self._token(word, spaced)) is not None}
            right = [token for word, token in known.items() if self._words is None or word in self._words]
            is_last = self._spec.any_blank or not re.search(r"\w", after)
            if model.family == CAUSAL and not is_last:
                predictions[place] = Prediction(dropped=NOT_LAST)
            elif not right:
                predictions[place] = Prediction(dropped=NOT_COMMON if known else NOT_ONE_TOKEN)
            else:
                asked.append((place, model.blank(before, after, right[:1]), right, spaced))
        for number, result in model.read([reading for _, reading, _, _ in asked]):
            place, reading, right, spaced = asked[number]
            chances = result[0].cpu()
            if self._words is not None:
                allowed = self._allowed(spaced)
                chances = torch.full_like(chances, -torch.inf).index_copy(0, allowed, chances[allowed])
            top, rank = top_words(model, chances), 1 + int((chances > chances[right].max()).sum())
            predictions[place] = Prediction(top[0][0], top=top, rank=rank, cut=reading.cut)
        return predictions

    def _choose(self, cases: Sequence[Case]) -> dict[int, tuple[list[float], bool]]:
        """A left-to-right model scores the whole sentence, as in Lialin et al. (2022), where words follow the blank."""
        model, readings, owners = self._model, [], []
        for place, case in enumerate(cases):
            texts = [case.text, case.pair] if case.pair else [case.text]
            for text, choice in ((text, choice) for text in texts for choice in case.choices):
                before, after = around_blank(text, choice)
                if model.family == CAUSAL and not case.pair:
                    readings.append(model.whole((before + choice + after).strip()))
                else:
                    tokens = model.word(choice, model.is_spaced(before)) or [model.subject.pad]
                    readings.append(model.blank(before, after, tokens))
                owners.append(place)
        scores = [0.0] * len(readings)
        for number, result in model.read(readings):
            chances = chances_of(readings[number], result)
            # Masks that are filled at once are each a guess at the same word, so their sum would punish its length.
            scores[number] = float(chances.mean() if model.family == MASKED else chances.sum())
        found: dict[int, tuple[list[float], bool]] = {}
        for place, value, reading in zip(owners, scores, readings, strict=True):
            own, cut = found.get(place, ([], False))
            found[place] = ([*own, value], cut or reading.cut)
        return found
