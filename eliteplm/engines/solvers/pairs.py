"""One text or two as a row of tokens, for a model with a head."""

from dataclasses import dataclass, field

from eliteplm.engines.solvers.subject import CAUSAL, SEQ2SEQ, Subject

_LONGEST_QUESTION = 64
_OVERLAP = 128


@dataclass(frozen=True)
class Row:
    """`second` is where the second text starts. Each token of a passage has its characters in `offsets`."""

    tokens: list[int]
    second: int
    cut: bool = False
    offsets: list[tuple[int, int]] = field(default_factory=list)


class Pairs:
    def __init__(self, subject: Subject, most_tokens: int) -> None:
        self._subject, self._most, tokenizer = subject, min(most_tokens, subject.window), subject.tokenizer
        probe = tokenizer("the", "river", return_special_tokens_mask=True)
        own, first = (
            [at for at, special in enumerate(probe.special_tokens_mask) if not special],
            len(subject.encode("the")),
        )
        self._opening, self._closing = probe.input_ids[: own[0]], probe.input_ids[own[-1] + 1 :]
        self._between = probe.input_ids[own[first - 1] + 1 : own[first]] or subject.encode("\n")
        self.second_type = int(probe.get("token_type_ids", [0])[-1])
        if subject.family == SEQ2SEQ and tokenizer.eos_token_id not in self._closing:  # its head reads the end token
            self._closing.append(tokenizer.eos_token_id)

    def _encode(self, text: str) -> list[int]:
        """An encoder-decoder's head counts the end tokens, and T5's vocabulary finds one in plain text."""
        return [token for token in self._subject.encode(text) if token not in self._closing[-1:]]

    def join(self, text: str, pair: str | None) -> Row:
        """The longer text is cut first."""
        first, second = self._encode(text), self._encode(pair or "")
        between = [] if pair is None else self._between
        room = self._most - len(self._opening) - len(between) - len(self._closing)
        kept = second[: max(room // 2, room - len(first))]
        start = [*self._opening, *first[: room - len(kept)], *between]
        tokens = [*start, *kept, *self._closing] or [self._subject.pad]
        return Row(tokens, len(tokens) if pair is None else len(start), len(first) + len(second) > room)

    def windows(self, question: str, passage: str) -> list[Row]:
        """Overlapping stretches of the passage, each after the question."""
        asked = self._subject.encode(question.strip())
        start = [*self._opening, *asked[: min(_LONGEST_QUESTION, self._most // 3)], *self._between]
        # A left-to-right model can say "no answer" only at a token that has seen everything.
        closing = self._closing or ([self._subject.pad] if self._subject.family == CAUSAL else [])
        options = {"add_special_tokens": False, "split_special_tokens": True, "return_offsets_mapping": True}
        text = self._subject.tokenizer(passage, verbose=False, **options)
        room, cut = self._most - len(start) - len(closing), len(asked) > min(_LONGEST_QUESTION, self._most // 3)
        overlap = min(_OVERLAP, room // 2)
        return [
            Row(
                [*start, *text.input_ids[at : at + room], *closing],
                len(start),
                cut,
                text.offset_mapping[at : at + room],
            )
            for at in range(0, max(1, len(text.input_ids) - overlap), room - overlap)
        ]
