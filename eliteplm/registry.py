"""Things that come in several kinds, found by their names."""

from typing import TypeVar

from eliteplm.errors import unknown

Entry = TypeVar("Entry")


class Registry(dict[str, Entry]):
    """Looking up a name that nobody registered is an `InputError`, so nothing is ever taken by default."""

    def __init__(self, what: str) -> None:
        """`what` is how a message calls one entry, such as "protocol"."""
        super().__init__()
        self._what = what

    def register(self, name: str, entry: Entry) -> None:
        if self.setdefault(name, entry) != entry:
            raise ValueError(f"Another {self._what} is already named {name!r}.")

    def __missing__(self, name: str) -> Entry:
        raise unknown(self._what, name, self)
