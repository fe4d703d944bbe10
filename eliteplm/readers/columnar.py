"""Parquet files, and data sets of the Hugging Face hub."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from eliteplm.errors import InputError
from eliteplm.readers import limits
from eliteplm.readers.files import InputFile
from eliteplm.readers.rows import Row, Rows, as_typed
from eliteplm.readers.unpacking import too_large


def _row(file: InputFile, number: int, record: dict[str, Any]) -> Row:
    return Row(file, f"row {number}", {key: as_typed(value) for key, value in record.items()})


@contextmanager
def _parquet(file: InputFile) -> Iterator[Any]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with file.content.open() as stream:
            yield ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
    except InputError:
        raise
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise file.error(f"the Parquet file is damaged ({str(error).partition(chr(10))[0][:100]}).") from error


def read_parquet(file: InputFile) -> Rows:
    def rows() -> Iterator[Row]:
        with _parquet(file) as table:
            records = (record for batch in table.iter_batches(128, use_threads=False) for record in batch.to_pylist())
            yield from (_row(file, number, record) for number, record in enumerate(records, 1))

    with _parquet(file) as table:
        if (
            sum(table.metadata.row_group(group).total_byte_size for group in range(table.num_row_groups))
            > limits.FILE_BYTES
        ):
            raise too_large(file.name, limits.FILE_BYTES)
        return Rows(file, table.schema_arrow.names, rows)


@dataclass(frozen=True)
class Preset:
    path: str
    task: str
    split: str = "test"
    config: str | None = None
    revision: str | None = None


PRESETS = {
    "cnn_dailymail": Preset("abisee/cnn_dailymail", "summarization", config="3.0.0"),
    # Its main branch has only a loading script, which `datasets` no longer runs.
    "gigaword": Preset("Harvard/gigaword", "summarization", revision="refs/convert/parquet"),
    "squad": Preset("rajpurkar/squad", "question-generation", "validation"),
    "writingprompts": Preset("euclaise/writingprompts", "story-generation"),
}


def read_hub(file: InputFile, *, split: str = "", config: str = "", revision: str = "") -> Rows:
    """`file` only names the data set: a preset, a hub name, or a folder in the hub's layout."""
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity_error()
    preset = PRESETS.get(file.name, Preset(file.name, ""))
    config, revision = config or preset.config or "", revision or preset.revision or ""
    # The hub's own Parquet copies have a folder for each configuration, and may not name them.
    part = {"data_dir" if revision.startswith("refs/convert") else "name": config or None}
    try:
        table = datasets.load_dataset(preset.path, split=split or preset.split, revision=revision or None, **part)
    except Exception as error:  # it has errors of its own, and lets the network's and Arrow's through
        raise file.error(f"it could not be loaded: {str(error).strip().partition(chr(10))[0][:300]}") from error
    return Rows(
        file, table.column_names, lambda: (_row(file, number, record) for number, record in enumerate(table, 1))
    )
