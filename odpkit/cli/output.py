"""Results go to standard output: JSON Lines for programs, tables for people."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
import orjson


def print_json(records: Iterable[Any]) -> None:
    """Write one line of JSON for each record."""
    flags = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.flush()
    sys.stdout.buffer.writelines(orjson.dumps(record, option=flags) for record in records)
    sys.stdout.buffer.flush()


def print_table(rows: Iterable[Sequence[Any]], headers: Sequence[str] = ()) -> None:
    from tabulate import tabulate

    style = "simple" if headers else "plain"
    click.echo(tabulate(rows, headers, tablefmt=style, disable_numparse=True))
