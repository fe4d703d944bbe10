"""What the import commands share."""

import sys
from collections.abc import Callable
from typing import Any

import click
from tqdm import tqdm

from eliteplm.readers import InputFile
from eliteplm_site.cli.console import pairs_option, tell
from workbench.importers import IMPORTERS, Files


def file_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--sheet", default="", metavar="NAME", help="Where a workbook has several."),
        click.option("--encoding", default="", metavar="NAME", help="Such as cp1251.  [default: detected]"),
        pairs_option(
            "--column", "columns", "FIELD=HEADER", "Take a field from a column of another name, or with - from none."
        ),
    ):
        command = option(command)
    return command


def run_import(
    kind: str, path: str, *, references: str | None = None, encoding: str = "", sheet: str = "", **options: Any
) -> None:
    is_hub_name = options.get("hub")
    file = InputFile(path, b"") if is_hub_name else InputFile.open(path, encoding=encoding, sheet=sheet)
    references_file = InputFile.open(references, encoding=encoding) if references else None
    files = Files(file, references_file)
    with tqdm(unit=" rows", file=sys.stderr, delay=2, leave=False, disable=None) as bar:

        def progress(stage: str, done: int, total: int) -> None:
            bar.desc = stage
            bar.total = total or None
            bar.update(done - bar.n)

        imported = IMPORTERS[kind].store(files, options, progress)
    for note in files.notes:
        tell(f"Note: {note}")
    for follow_up in imported.follow_ups:
        follow_up.do()
    click.echo(imported.message)
