"""The error that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the place and the cause."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """An error for a name that matches nothing, with the likeliest one or the choices."""
    names = sorted(known)
    if close := get_close_matches(name, names, n=1):
        hint = f"Did you mean {close[0]!r}?"
    elif names:
        hint = f"Choose from: {', '.join(names[:30])}{', …' if len(names) > 30 else ''}."
    else:
        hint = "There are none yet."
    return InputError(f"There is no {kind} named {name!r}. {hint}")
