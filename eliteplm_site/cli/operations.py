"""`eliteplm doctor`, `eliteplm backup` and `eliteplm restore`."""

from pathlib import Path

import click

from eliteplm_site.cli.console import Command, Unprepared
from eliteplm_site.operations import backups, health


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(["database", "broker", "workers", "gpu", "disk", "wordnet"]))
def doctor(names: tuple[str, ...]) -> None:
    """Check this installation, and change nothing. It exits non-zero if a check fails."""
    states = []
    for finding in health.examine(*names):
        click.echo(f"{finding.name:10}{finding.state:9}{finding.detail}")
        states.append(finding.state)
    if health.FAILED in states:
        raise SystemExit(1)


@click.command(cls=Command)
@click.argument("path", metavar="FILE", type=Path)
def backup(path: Path) -> None:
    """Write everything to one file, even while people are rating. It holds links and ids, so keep it private."""
    rows = backups.back_up(path)
    click.echo(f"Backed up {rows:,} rows to {path}.")


@click.command(cls=Unprepared)
@click.argument("path", metavar="FILE", type=Path)
def restore(path: Path) -> None:
    """Bring a backup back, into an empty data folder or database of either kind."""
    rows = backups.restore(path)
    click.echo(f"Restored {rows:,} rows.")
