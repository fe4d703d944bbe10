"""Find WordNet: NLTK's copy, the system's, or a fresh download."""

import io
import os
import socket
import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_SYSTEM_FOLDERS = ("/usr/share/wordnet", "/usr/share/wordnet-3.0/dict", "/usr/local/WordNet-3.0/dict")


@cache
def load_wordnet() -> Any | None:
    """An NLTK WordNet reader, or None. `ELITEPLM_WORDNET` names the one folder to use, if it is set."""
    if (chosen := os.environ.get("ELITEPLM_WORDNET")) is not None:
        return _from_folder(chosen)
    return _from_nltk() or next(filter(None, map(_from_folder, _SYSTEM_FOLDERS)), None) or _download()


def _from_nltk() -> Any | None:
    import nltk

    for name in ("corpora/wordnet/", "corpora/wordnet.zip/wordnet/"):
        with suppress(LookupError):
            return _reader(nltk.data.find(name))
    return None


def _from_folder(folder: str) -> Any | None:
    import nltk

    if not (Path(folder) / "index.noun").is_file():
        return None
    nltk.data.path.append(folder)  # NLTK reads only below its search path
    return _reader(folder)


def _download() -> Any | None:
    import nltk

    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(20)  # NLTK sets none, and would wait for ever behind a firewall
    try:
        with suppress(OSError, ValueError):
            nltk.download("wordnet", quiet=True, print_error_to=io.StringIO())
    finally:
        socket.setdefaulttimeout(before)
    return _from_nltk()


def _reader(root: object) -> Any:
    from nltk.corpus.reader.wordnet import WordNetCorpusReader

    class EnglishReader(WordNetCorpusReader):  # type: ignore[misc]
        def open(self, file: str) -> Any:
            # Debian's copy lacks the names of the 45 lexicographer files, which synonyms do not need.
            if file == "lexnames":
                return io.StringIO("".join(f"{number} file{number} 0\n" for number in range(45)))
            return super().open(file)

        def map_wn(self, version: str = "") -> None:
            """The map serves other languages only, and needs files that may be absent."""

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        return EnglishReader(root, None)
