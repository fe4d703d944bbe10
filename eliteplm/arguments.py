"""KEY=VALUE and A,B arguments, as the command line and the forms take them."""

from collections.abc import Iterable

from eliteplm.errors import InputError


def parse_pairs(texts: Iterable[str], *, form: str) -> dict[str, str]:
    """`form` is how one should look, such as "FIELD=HEADER". Blank entries are skipped."""
    pairs: dict[str, str] = {}
    for text in filter(str.strip, texts):
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            raise InputError(f"{text!r} is not of the form {form}.")
        if pairs.setdefault(key, value) != value:
            raise InputError(f"{key} is given twice, as {pairs[key]!r} and as {value!r}.")
    return pairs


def parse_list(text: str) -> list[str]:
    """The names in "A, B"."""
    return [name for part in text.split(",") if (name := part.strip())]


def split_names(text: str, known: set[str]) -> list[str]:
    """Split at commas, but not inside a known name that holds one."""
    parts, names = text.split(","), []
    while parts:
        size = next((n for n in range(len(parts), 1, -1) if ",".join(parts[:n]).strip() in known), 1)
        names.append(",".join(parts[:size]).strip())
        del parts[:size]
    return list(filter(None, names))
