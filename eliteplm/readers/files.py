"""From bytes to text."""

import codecs
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Self

from eliteplm.errors import InputError

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_BINARY = {
    b"PK\x03\x04": "a workbook or zip archive",
    b"\xd0\xcf\x11\xe0": "an old Excel workbook",
    b"\x1f\x8b": "compressed with gzip",
    b"\xfd7zXZ": "compressed with xz",
    b"PAR1": "a Parquet file",
    b"%PDF-": "a PDF",
}


@dataclass
class InputFile:
    """A file's name and content. `notes` gathers what a reader assumed or left out, to tell the user."""

    name: str
    content: bytes
    notes: list[str] = field(default_factory=list)

    @classmethod
    def open(cls, path: str | Path) -> Self:
        try:
            return cls(str(path), Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from error

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    def error(self, cause: str, place: str = "") -> InputError:
        return InputError(f"{self.name}{', ' if place else ''}{place}: {cause}")

    def note(self, text: str) -> None:
        self.notes.append(f"{self.name}: {text}")

    @cached_property
    def text(self) -> str:
        for magic, kind in _BINARY.items():
            if self.content.startswith(magic):
                raise self.error(f"this is {kind}. Save or unpack it as CSV, JSON Lines or plain text.")
        encoding = self._unicode_encoding()
        try:
            # Some Windows tools end a file with Ctrl-Z.
            text = self.content.decode(encoding).lstrip("\ufeff").removesuffix("\x1a")
        except UnicodeDecodeError as error:
            text = self._as_windows_1252() if encoding == "utf-8" else ""
            if not text:
                line = error.object[: error.start].count(b"\n") + 1
                cause = f"the bytes are not valid {error.encoding.upper()}. Save the file as UTF-8."
                raise self.error(cause, f"line {line}") from error
        if not text:
            raise self.error("the file is empty.")
        return text

    def lines(self) -> list[str]:
        """One text a line. U+2028, form feeds and the like end no line, or later lines would shift."""
        text = self.text.removesuffix("\r") if "\n" not in self.text else self.text
        lines = re.split(r"\r*\n" if "\n" in text else r"\r", text)
        return lines[:-1] if text.endswith("\n") else lines

    def _unicode_encoding(self) -> str:
        for mark, encoding in _MARKS:
            if self.content.startswith(mark):
                return encoding
        start = self.content[:2000]
        for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
            if len(start) >= 8 and start[offset::2].count(0) > len(start) / 4:
                return encoding
        return "utf-8"

    def _as_windows_1252(self) -> str:
        """The text, or nothing where the bytes look more like damaged UTF-8 or another code page."""
        if not self.content.decode("utf-8", "ignore").isascii() or re.search(rb"[\xc0-\xff]{4}", self.content):
            return ""
        try:
            text = self.content.decode("cp1252")
        except UnicodeDecodeError:
            return ""
        word = re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", text)
        self.note(f"not UTF-8, so it was read as Windows-1252. Check that {word and word[0]!r} looks right.")
        return text
