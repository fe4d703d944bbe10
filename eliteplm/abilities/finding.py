"""Find a task's files in a folder or an archive."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from eliteplm.abilities.spec import built_in_tasks
from eliteplm.readers import InputFile


@dataclass(frozen=True)
class Place:
    """What the user named: one file, or many."""

    file: InputFile

    @cached_property
    def members(self) -> dict[PurePosixPath, InputFile]:
        """By their paths, which start with the folder's own name. Empty for one file."""
        file = self.file
        if isinstance(file.source, Path) and file.source.is_dir():
            paths = [path.relative_to(file.source) for path in sorted(file.source.rglob("*")) if path.is_file()]
            return {
                PurePosixPath(file.source.resolve() / path): self._on_disk(file.source / path)
                for path in paths
                if not any(part.startswith(".") for part in path.parts)
            }
        return {PurePosixPath(each.name): file.member(each) for each in file.content.members}

    def _on_disk(self, path: Path) -> InputFile:
        return InputFile(str(path), path, self.file.encoding, notes=self.file.notes)

    def matching(self, patterns: Sequence[str]) -> list[InputFile]:
        """The files of the first pattern that has any. A pattern is matched against the end of a path."""
        found = (
            [file for path, file in self.members.items() if path.match(each)] for each in patterns if each.strip("./")
        )
        return next(filter(None, found), [])

    def files(self, patterns: Sequence[str]) -> list[InputFile]:
        """For a task that was asked for by name, whose folder may have been renamed."""
        if not self.members:
            return [self.file]
        loose = self.matching([PurePosixPath(each).name for each in patterns])
        in_one_folder = len({PurePosixPath(each.name).parent for each in loose}) == 1
        others = [each for spec in built_in_tasks().values() for each in (*spec.test, *spec.train) if "/" in each]
        taken = {file.name for each in others for file in self.matching([each])}
        is_free = in_one_folder and not any(each.name in taken for each in loose)  # WNLI's files would pass for RTE's
        found = self.matching(patterns) or (loose if is_free else [])
        if not found and not patterns and len(self.members) == 1:
            return list(self.members.values())
        if not found:
            raise self.file.error(f"it holds no file like {' or '.join(patterns) or 'the one needed'}. Name the file.")
        return found

    def training_files(self, patterns: Sequence[str], test: InputFile) -> list[InputFile]:
        """Those that go with a test file, if there are any."""
        if found := self.matching(patterns):
            return found
        names = [PurePosixPath(each).name for each in patterns]
        return [file for name in names if "*" not in name for file in self._near(test, name, levels=1)][:1]

    def beside(self, file: InputFile, pattern: str) -> InputFile:
        """A file in the same folder as another, or in the folder above."""
        if not (near := self._near(file, pattern, levels=2)):
            raise file.error(f"it needs a file like {pattern} beside it. Give the folder that holds both, or its zip.")
        return near[0]

    def _near(self, file: InputFile, pattern: str, *, levels: int) -> list[InputFile]:
        if isinstance(file.source, Path):
            # An upload goes by another name than its path, and has nothing to do with the files around it.
            folders = file.source.absolute().parents[:levels] if Path(file.name) == file.source else ()
            return [self._on_disk(path) for folder in folders for path in sorted(folder.glob(pattern))]
        named, above = self.matching([pattern]), PurePosixPath(file.name).parents[:levels]
        return [each for folder in above for each in named if PurePosixPath(each.name).parent == folder]
