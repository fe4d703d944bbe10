"""The kinds of file that can be imported, behind one interface for the command line, the admin and the API."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eliteplm.readers import InputFile
from eliteplm.registry import Registry
from workbench.staging import Progress

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Files:
    file: InputFile
    references: InputFile | None = None

    @property
    def notes(self) -> list[str]:
        if self.references is None:
            return list(self.file.notes)
        return self.file.notes + self.references.notes


@dataclass(frozen=True)
class FollowUp:
    """Work that an import makes necessary. A command does it at once, and a job queues it."""

    do: Callable[[], None]
    queue: Callable[[], None]


@dataclass(frozen=True)
class Imported:
    message: str
    dataset: int | None = None
    study: int | None = None
    follow_ups: list[FollowUp] = field(default_factory=list)


@dataclass(frozen=True)
class Importer:
    permission: str
    preview: Callable[[Files, Options], Iterable[Mapping[str, object]]]
    """What would be stored, a row at a time."""
    store: Callable[[Files, Options, Progress], Imported]
    result_page: str
    """The name of the route that shows what was imported. It takes the study's id, or else the data set's."""


# Each app registers its own when it is ready.
IMPORTERS: Registry[Importer] = Registry("kind of import")
