"""Fill a task's templates from a row. A field is `{name}`, `{outer.inner}`, `{one|other}` or `{name!filter}`."""

import re
from collections.abc import Callable

from eliteplm.errors import unknown
from eliteplm.readers.rows import Row, normalise

_FIELD = re.compile(r"\{([^{}!]+)(?:!([^{}]*))?\}")
_ABSENT = object()


def _wikihow(text: str) -> str:
    """HellaSwag's marks of an article's structure, removed as lm-evaluation-harness removes them."""
    return re.sub(r"\[.*?\]", "", text.strip().replace(" [title]", ". ")).replace("  ", " ")


_FILTERS: dict[str, Callable[[str], str]] = {
    "strip": str.strip,
    "capitalize": str.capitalize,
    "wikihow": _wikihow,
    "highlights": lambda text: text.replace("\n@highlight\n", "\n- "),
}


def _follow(value: object, path: str) -> object:
    if isinstance(value, list):
        found = [_follow(each, path) for each in value]
        return _ABSENT if _ABSENT in found else found
    if not isinstance(value, dict):
        return _ABSENT
    if path in value:
        return value[path]
    first, dot, rest = path.partition(".")
    if dot:
        return _follow(value.get(first), rest)
    alike = [each for key, each in value.items() if not key.startswith("@") and normalise(key) == normalise(path)]
    return alike[0] if len(alike) == 1 else _ABSENT


def _values(row: Row, names: str, filter_name: str | None) -> list[str] | str:
    if filter_name and filter_name not in _FILTERS:
        raise unknown("filter", filter_name, _FILTERS)
    found = ((name, _follow(dict(row.cells), name)) for name in names.split("|"))
    name, value = next((each for each in found if each[1] is not _ABSENT), ("", None))
    if not name:
        columns = ", ".join(repr(each[:40]) for each in list(row.cells)[:20] if not each.startswith("@"))
        raise row.error(f"there is no column {' or '.join(map(repr, names.split('|')))}. The columns are: {columns}.")

    def text(one: object) -> str:
        return _FILTERS.get(filter_name or "", str)(Row(row.file, row.place, {name: one}).text(name))

    return list(map(text, value)) if isinstance(value, list) else text(value)


def fill(template: str, row: Row) -> str:
    """A template that ends in `!filter` has that applied to the whole."""

    def one(field: re.Match[str]) -> str:
        if isinstance(value := _values(row, field[1], field[2]), list):
            raise row.error("expected a text, but found a list.", field[1])
        return value

    body, mark, last = template.rpartition("}!")
    return _FILTERS[last](_FIELD.sub(one, body + "}")) if mark and last in _FILTERS else _FIELD.sub(one, template)


def fill_all(templates: list[str], row: Row) -> list[str]:
    """A template that is one field, and finds a list there, gives each of its texts."""
    texts = []
    for template in templates:
        value = _values(row, field[1], field[2]) if (field := _FIELD.fullmatch(template)) else fill(template, row)
        texts += value if isinstance(value, list) else [value]
    return texts
