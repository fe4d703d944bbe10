"""Which encoding a file is in."""

import codecs
import re

from charset_normalizer import from_bytes

from eliteplm.readers.unpacking import Content

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_CODE_PAGES = [
    *(f"cp{number}" for number in (1252, 1250, 1251, 1253, 1254, 1255, 1256, 932, 949)),
    "koi8_r",
    "gb18030",
    "big5",
]
_ENOUGH_TO_GUESS = 40
_BLOCK = 2**20


def marked_encoding(content: Content) -> str | None:
    start = content.start(2000)
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if len(start) >= 8 and start[offset::2].count(0) > len(start) / 4:
            return encoding
    return None


def first_bad_line(content: Content, encoding: str) -> int | None:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    with content.open() as stream:
        try:
            while block := stream.read(_BLOCK):
                line += decoder.decode(block).count("\n")
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            return line + error.object[: error.start].decode(encoding, "ignore").count("\n")
        except UnicodeError:
            return line
    return None


def guess_code_page(content: Content) -> tuple[str, str] | None:
    """For bytes that are not UTF-8: an encoding, and a word read in it. None where they look like damaged UTF-8."""
    sample = b""
    with content.open() as stream:
        while len(sample) < 50_000 and (line := stream.readline(_BLOCK)):
            sample += b"" if line.isascii() else line
    high = len(re.findall(rb"[\x80-\xff]", sample))
    as_utf8 = sample.decode("utf-8", "ignore").encode()
    if len(re.findall(rb"[\x80-\xff]", as_utf8)) >= high * 0.6:
        return None
    western = as_utf8.isascii() and not re.search(rb"[\xc0-\xff]{4}", sample)
    encoding = "cp1252" if western else None
    if high >= _ENOUGH_TO_GUESS and (best := (matches := from_bytes(sample, cp_isolation=_CODE_PAGES)).best()):
        # Western text is the likeliest, and on a few accents the library's ranking is close to chance.
        as_good = [
            each for each in matches if each.chaos <= best.chaos + 0.01 and each.coherence >= best.coherence - 0.1
        ]
        if not (western and any("cp1252" in each.could_be_from_charset for each in as_good)):
            encoding = best.encoding
    word = encoding and re.search(r"\w{0,20}[^\x00-\x7f]\w{0,20}", sample.decode(encoding, "ignore"))
    return (encoding, word[0]) if encoding and word else None
