"""JSON, JSON Lines and SQuAD's JSON."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from eliteplm.readers.files import InputFile
from eliteplm.readers.rows import Row, Rows
from eliteplm.wording import count

_SPACE = re.compile(r"\s*")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    record = dict(pairs)
    if len(record) < len(pairs):
        raise KeyError(Counter(key for key, _ in pairs).most_common(1)[0][0])
    return record


# Numbers stay as they were typed: an id of 1.10 is not 1.1. pandas writes NaN for an empty cell.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=_unique_keys
)


def read_json(file: InputFile) -> Rows:
    """Read objects given one after another, in a list, or in SQuAD's layout."""
    values = list(_values(file))
    if len(values) == 1:
        whole = values[0][1]
        if isinstance(whole, dict) and isinstance(whole.get("data"), list):
            whole = whole["data"]
        if isinstance(whole, list):
            if whole and isinstance(whole[0], dict) and "paragraphs" in whole[0]:
                values = _squad(file, whole)
            else:
                values = [(f"record {number}", value) for number, value in enumerate(whole, 1)]
    for place, value in values:
        if not isinstance(value, dict):
            raise file.error('expected an object, such as {"id": …}.', place)
    headers = list(dict.fromkeys(key for _, value in values for key in value))
    return Rows(file, headers, [Row(file, place, value) for place, value in values])


def _values(file: InputFile) -> Iterator[tuple[str, Any]]:
    text, end, counted, line = file.text, 0, 0, 1
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line += text.count("\n", counted, start)
        counted = start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In JSON Lines, an unclosed object is only noticed at the start of the next line.
            place = f"line {line if error.colno == 1 and error.lineno == line + 1 else error.lineno}"
            raise file.error(f"not valid JSON ({error.msg.removesuffix(' at').lower()}).", place) from error
        except KeyError as error:
            raise file.error(f"an object has the key {error} twice.", f"line {line}") from error
        except RecursionError as error:
            raise file.error("the JSON is nested too deeply.", f"line {line}") from error
        yield f"line {line}", value


def _squad(file: InputFile, articles: list[Any]) -> list[tuple[str, Any]]:
    records: list[tuple[str, Any]] = []
    unanswerable = 0
    for number, article in enumerate(articles, 1):
        try:
            for paragraph in article["paragraphs"]:
                for question in paragraph["qas"]:
                    if not question["answers"]:
                        unanswerable += 1
                        continue
                    record = {
                        "id": question["id"],
                        "context": paragraph["context"],
                        "question": question["question"],
                        "answer": question["answers"][0]["text"],
                    }
                    records.append((f"article {number}, question {question['id']}", record))
        except (KeyError, TypeError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else "a value has the wrong type"
            raise file.error(f"this is not SQuAD's layout: {cause}.", f"article {number}") from error
    if unanswerable:
        file.note(f"left out {count(unanswerable, 'question')} that the passage does not answer.")
    return records
