"""JSON, JSON Lines and SQuAD's JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO, Any

from eliteplm.errors import InputError
from eliteplm.readers import limits
from eliteplm.readers.files import InputFile
from eliteplm.readers.rows import Row, Rows

_NOT_SPACE = re.compile(r"[^\s\x1a]")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


# Numbers stay as they were typed: an id of 1.10 is not 1.1. pandas writes NaN for an empty cell.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_unique_keys
)


_WRAPPED_LIST = re.compile(r'\s*\{\s*(?:"\w+"\s*:\s*(?:"[^"\\]*"|[\d.]+)\s*,\s*)*"data"\s*:\s*(?=\[)')


class _Stream:
    """JSON values, one at a time. ijson would respell numbers, and miss a key that is given twice."""

    def __init__(self, file: InputFile, reader: IO[str]) -> None:
        self._file, self._reader = file, reader
        self.text, self.at, self.line = reader.read(2**18).lstrip("\ufeff"), 0, 1

    def _more(self) -> bool:
        if len(self.text) - self.at > limits.RECORD_CHARACTERS:
            raise self.error(f"one value is longer than the limit of {limits.RECORD_CHARACTERS:,} characters.")
        block = self._reader.read(max(2**18, len(self.text) - self.at))
        self.text, self.at = self.text[self.at :] + block, 0
        return bool(block)

    def error(self, cause: str, lines_on: int = 0) -> InputError:
        return self._file.error(cause, f"line {self.line + lines_on}")

    def move(self, to: int) -> None:
        self.line += self.text.count("\n", self.at, to)
        self.at = to

    def peek(self) -> str:
        """The next character that is not space, or nothing at the end."""
        while not (found := _NOT_SPACE.search(self.text, self.at)):
            self.move(len(self.text))
            if not self._more():
                return ""
        self.move(found.start())
        return found[0]

    def take(self, expected: str) -> str:
        if not (mark := self.peek()) or mark not in expected:
            raise self.error(f"not valid JSON (expecting {' or '.join(expected)}).")
        self.move(self.at + 1)
        return mark

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.at)
            except json.JSONDecodeError as error:
                ahead, starts_line = self.text.count("\n", self.at, error.pos), error.colno == 1
                if (error.msg.startswith("Unterminated") or error.pos > len(self.text) - 16) and self._more():
                    continue
                # In JSON Lines, an unclosed object is only noticed at the start of the next line.
                cause = f"not valid JSON ({error.msg.removesuffix(' at').lower()})."
                raise self.error(cause, 0 if ahead == 1 and starts_line else ahead) from error
            except KeyError as error:
                raise self.error(f"an object has the key {error} twice.") from error
            except RecursionError as error:
                raise self.error("the JSON is nested too deeply.") from error
            self.move(end)
            return value

    def items(self) -> Iterator[tuple[str, Any]]:
        self.take("[")
        number, mark = 0, self.take("]") if self.peek() == "]" else ","
        while mark == ",":
            yield f"record {(number := number + 1)}", self.value()
            mark = self.take(",]")


def _values(file: InputFile) -> Iterator[tuple[str, Any]]:
    with file.reader() as reader:
        stream = _Stream(file, reader)
        if file.suffix not in (".jsonl", ".ndjson") and (wrapper := _WRAPPED_LIST.match(stream.text)):
            stream.move(wrapper.end())
            yield from stream.items()
            while stream.take(",}") == ",":
                stream.value(), stream.take(":"), stream.value()
        elif stream.peek() == "[":
            yield from stream.items()
        else:
            while stream.peek():
                yield f"line {stream.line}", stream.value()
        if stream.peek():
            raise stream.error("there is more after the end of the JSON.")


def read_json(file: InputFile) -> Rows:
    """Read objects given one after another, in a list, or in SQuAD's layout."""

    def rows() -> Iterator[Row]:
        for number, (place, value) in enumerate(_values(file), 1):
            if not isinstance(value, dict):
                raise file.error('expected an object, such as {"id": …}.', place)
            yield from _squad(file, number, value) if "paragraphs" in value else [Row(file, place, value)]

    return Rows(file, list(dict.fromkeys(key for row in islice(rows(), file.sample) for key in row.cells)), rows)


def _squad(file: InputFile, number: int, article: Any) -> list[Row]:
    """In the hub's layout for SQuAD."""
    try:
        return [
            Row(
                file,
                f"article {number}, question {question['id']}",
                {
                    "id": question["id"],
                    "context": paragraph["context"],
                    "question": question["question"] if question["answers"] else "",
                    "answers": {"text": [answer["text"] for answer in question["answers"]]},
                },
            )
            for paragraph in article["paragraphs"]
            for question in paragraph["qas"]
        ]
    except (KeyError, TypeError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else "a value has the wrong type"
        raise file.error(f"this is not SQuAD's layout: {cause}.", f"article {number}") from error
