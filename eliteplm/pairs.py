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
