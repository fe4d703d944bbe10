"""The kinds of file that can be imported, behind one interface for the command line, the admin and the API."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from eliteplm.readers import InputFile
from generation.models import Run
from workbench.staging import Progress

Options = Mapping[str, Any]


@dataclass(frozen=True)
class Files:
    file: InputFile
    references: InputFile | None = None

    @property
    def notes(self) -> list[str]:
        return self.file.notes + (self.references.notes if self.references else [])


@dataclass(frozen=True)
class Imported:
    message: str
    dataset: int | None = None
    study: int | None = None
    unscored: list[Run] = field(default_factory=list)


@dataclass(frozen=True)
class Importer:
    permission: str
    preview: Callable[[Files, Options], Iterable[Mapping[str, object]]]
    """What would be stored, a row at a time."""
    store: Callable[[Files, Options, Progress], Imported]
