"""Every format and packing gives the same data set."""

import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from datetime import date

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from eliteplm.breaks import is_blank
from eliteplm.errors import InputError
from eliteplm.readers import ExampleRecord, InputFile, limits, read_examples
from eliteplm.readers.formats import read_table
from eliteplm.spreadsheet import guard, write_csv


def examples(content, name="upload", **options):
    return read_examples(InputFile(name, content, **options), task="summarization")


def as_csv(rows):
    return write_csv([list(rows[0]), *(list(row.values()) for row in rows)]).encode()


def as_tsv(rows):
    quoted = (['"{}"'.format(guard(cell).replace('"', '""')) for cell in row.values()] for row in rows)
    return "\n".join(map("\t".join, [rows[0], *quoted])).encode("utf-16")


def as_xlsx(rows):
    with xlsxwriter.Workbook(buffer := io.BytesIO(), {"strings_to_formulas": False, "strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate([["A title"], [], rows[0], *(row.values() for row in rows)]):
            sheet.write_row(number, 0, list(row))
    return buffer.getvalue()


def as_parquet(rows):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), buffer := io.BytesIO())
    return buffer.getvalue()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


FORMATS = {
    "csv": as_csv,
    "tsv": as_tsv,
    "json": lambda rows: json.dumps({"version": "1", "data": rows, "more": [1]}, indent=1).encode(),
    "jsonl": lambda rows: "\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode("utf-8-sig"),
    "xlsx": as_xlsx,
    "parquet": as_parquet,
}
PACKINGS = [
    bytes,
    gzip.compress,
    lzma.compress,
    lambda content: zipped({"a/data": content, "__MACOSX/._data": "x", "README": "x"}),
]
tricky = st.sampled_from([*"ab '=+-@\",;|\t\r\n\u2028\x0c\x1aé火", "007", "NA", "1.10", "id", "source"])
texts = (
    st.lists(tricky | st.characters(codec="utf-8", min_codepoint=1), min_size=1)
    .map("".join)
    .filter(lambda text: not is_blank(text))
)


@pytest.mark.parametrize("kind", FORMATS)
@given(sources=st.lists(texts, min_size=1, max_size=4), pack=st.sampled_from(PACKINGS))
def test_any_text_survives_each_format_and_packing_without_a_suffix(kind, sources, pack):
    rows = [{"id": f"00{number}", "source": text} for number, text in enumerate(sources)]
    assert examples(pack(FORMATS[kind](rows))) == [ExampleRecord(**row) for row in rows]


@given(st.lists(texts.filter(lambda text: not re.search("[\r\n\ufeff]", text)), min_size=1, max_size=4))
def test_any_line_survives_plain_text(sources):
    assert [
        each.source for each in examples("".join(f"{text}\r\n" for text in sources).encode("utf-8-sig"), "a.source")
    ] == sources


@pytest.mark.parametrize("kind", FORMATS)
def test_a_file_larger_than_any_buffer(kind):
    rows = [
        {"id": str(number), "source": f'{number} é "\n' * (1 + (3000 if kind == "xlsx" else 40_000) * (number == 700))}
        for number in range(3000)
    ]
    assert examples(FORMATS[kind](rows)) == [ExampleRecord(**row) for row in rows]


def workbook(*sheets, number_format="General"):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet(f"S{len(book.sheetnames)}")
        for row in rows:
            sheet.append(row)
        sheet["A2"].number_format = number_format
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def test_a_workbooks_numbers_read_as_they_look():
    assert examples(workbook([["id", "source", "answer"], [7, "a", 1984.0]], number_format="000")) == [
        ExampleRecord("007", "a", (), "1984")
    ]


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (date(2024, 3, 1), "made this a date"),
        ("=A1", "no stored result"),
        ("#NAME?", "holds the error"),
        (10**17, "15 digits"),
        ("x" * 32_767, "cut it"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_cell_that_excel_has_retyped_is_refused(value, message):
    with pytest.raises(InputError, match=f"sheet 'S0', row 2, column 'source': .*{message}"):
        examples(workbook([["id", "source"], [1, value]]))


def test_the_sheet_is_found_by_its_headers_or_must_be_named():
    data = [["id", "source"], [1, "a"]]
    assert examples(workbook([["Read me"]], data))[0].source == "a"
    with pytest.raises(InputError, match="Name the sheet"):
        examples(workbook(data, data))
    assert len(examples(workbook(data, [*data, [2, "b"]]), sheet="S1")) == 2


def test_archives_of_stories_and_of_paired_files():
    story = b"The ferry left.\n\n@highlight\n\nIt left\n\n@highlight\n\nAt noon\n"
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name in ("./cnn/b.story", "./cnn/a.story"):
            (entry := tarfile.TarInfo(name)).size = len(story)
            archive.addfile(entry, io.BytesIO(story))
    assert examples(buffer.getvalue()) == [ExampleRecord(key, "The ferry left.", ("It left\nAt noon",)) for key in "ab"]
    assert examples(zipped({"test.target": "t\n", "test.source": "s\n"})) == [ExampleRecord("1", "s", ("t",))]
    with pytest.raises(InputError, match=r"2 files \(a.csv, b.csv\)"):
        examples(zipped({"a.csv": "source\nx", "b.csv": "source\ny"}))


@pytest.mark.parametrize(
    ("limit", "content", "message"),
    [
        ("FILE_BYTES", b"x" * 2000, "larger than the limit"),
        ("FREE_BYTES", gzip.compress(b"a\n" * 500_000), "unpacks to more than"),
        ("FREE_BYTES", zipped({"a": b"a\n" * 500_000}), "unpacks to more than"),
        ("FREE_BYTES", gzip.compress(lzma.compress(gzip.compress(b"a"))), "packed more than 2 times"),
        ("TEXT_CHARACTERS", b"id,source\n1," + b"x" * 2000, "row 1 .*'source': the text is longer"),
        ("RECORD_CHARACTERS", b"x" * 2000, "line 1: the line is longer"),
        ("RECORD_CHARACTERS", b'{"source": "' + b"x" * 900_000, "one value is longer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_limits(monkeypatch, limit, content, message):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(InputError, match=message):
        examples(content)


def test_csv_spectrum(reference_data):
    paths = list((reference_data / "formats/csv_spectrum/csvs").iterdir())
    for path in paths:
        expected = json.loads((path.parent.parent / "json" / f"{path.stem}.json").read_bytes())
        # Git has turned the line ends of this copy's CRLF files into LF, but not those in their expected values.
        content = re.sub(b"\r?\n", b"\r\n", path.read_bytes()) if "crlf" in path.name else path.read_bytes()
        assert [dict(row.cells) for row in read_table(InputFile(path.name, content), {})] == expected, path.name
    assert len(paths) == 11


def test_a_story_named_like_a_licence_is_kept():
    story = "Text.\n\n@highlight\n\nPoint"
    assert len(examples(zipped({"a.story": story, "license-plates.story": story, "LICENSE.txt": "x"}))) == 2
