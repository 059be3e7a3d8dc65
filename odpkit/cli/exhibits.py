"""What `evaluate` and `experiment` share: tables in the terminal, and the report's option."""

import shlex
import sys
from collections.abc import Iterable
from pathlib import Path

import click

import classify
import odpkit

from .output import print_line, print_table


def _writable(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before a long run, not after it."""
    if path:
        odpkit.check_report_path(path)
    return path


report_option = click.option(
    "--report",
    type=click.Path(path_type=Path),
    callback=_writable,
    metavar="FILE.html",
    help="Also write a self-contained report.",
)


def command_line() -> str:
    return shlex.join(["odpkit", *sys.argv[1:]])


def print_exhibits(exhibits: Iterable[classify.Table | classify.Plot]) -> None:
    for at, exhibit in enumerate(exhibits):
        table = exhibit.table() if isinstance(exhibit, classify.Plot) else exhibit
        print_line("\n" * bool(at) + table.title + "\n")
        print_table(table.rows, table.columns)
        if table.notes:
            print_line("\n" + "\n".join(table.notes))
