"""What `evaluate` and `experiment` share: tables in the terminal, and the report's option."""

import os
import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

import click

import classify

from .output import print_table


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before a long run, not after it."""
    if path and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.ClickException(
            f"Cannot write a report in {path.parent}; name a folder that you can write."
        )
    return path


report_option = click.option(
    "--report",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    callback=_writable,
    metavar="FILE.html",
    help="Also write a self-contained report.",
)


def command_line() -> str:
    return shlex.join(["odpkit", *sys.argv[1:]])


def print_exhibits(exhibits: Iterable["classify.Table | classify.Plot"]) -> None:
    for at, exhibit in enumerate(exhibits):
        table = exhibit.table() if isinstance(exhibit, classify.Plot) else exhibit
        click.echo("\n" * bool(at) + table.title + "\n")
        print_table(table.rows, table.columns)
        if table.notes:
            click.echo("\n" + "\n".join(table.notes))
