"""Everything that commands print: JSON Lines for programs, and lines and tables for people.

Topics, ids and labels come from users' files and from the web. Here they are kept from acting as a
terminal's escape sequences or a spreadsheet's formulas.
"""

import io
import logging
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import click
import orjson

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL_IN_JSON = re.compile(rb"\xc2[\x80-\x9f]")  # JSON itself escapes only those below the space
_FORMULA = re.compile(r'[\s"]*(?![+-]\d[\d.,]*%?$|[- ]+$)[=+@-].')  # not a signed number or a table's rule


def printable(text: object) -> str:
    """Spell out control characters, such as `\\x1b`, except for tabs and line ends."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


class _PrintableFormatter(logging.Formatter):
    """Formats log messages, which quote users' files."""

    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def set_up_streams() -> None:
    """Log to standard error, and spell out what the encoding of standard output cannot hold."""
    handler = logging.StreamHandler()
    handler.setFormatter(_PrintableFormatter())
    logging.basicConfig(handlers=[handler])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def print_line(text: object = "", err: bool = False) -> None:
    """Print a line or several, to standard error if `err`."""
    click.echo("\n".join(map(_not_a_formula, printable(text).split("\n"))), err=err)


def print_rows(rows: Iterable[Sequence[object]]) -> None:
    """Print each row as one line of cells with tabs between, fit for `cut` or a spreadsheet."""
    for row in rows:
        click.echo("\t".join(_not_a_formula(_one_line(cell)) for cell in row))


def print_table(rows: Iterable[Sequence[object]], headers: Sequence[str] = ()) -> None:
    """Print rows in aligned columns."""
    from tabulate import tabulate

    cells = [["" if cell is None else _one_line(cell) for cell in row] for row in rows]
    style = "simple" if headers else "plain"
    print_line(tabulate(cells, list(map(_one_line, headers)), tablefmt=style, disable_numparse=True))


def print_json(records: Iterable[Any]) -> None:
    """Print one line of JSON for each record."""
    flags = orjson.OPT_APPEND_NEWLINE | orjson.OPT_SERIALIZE_NUMPY
    lines = (orjson.dumps(record, option=flags) for record in records)
    sys.stdout.flush()
    sys.stdout.buffer.writelines(
        _CONTROL_IN_JSON.sub(lambda found: b"\\u%04x" % found[0][1], line) for line in lines
    )
    sys.stdout.buffer.flush()


def _one_line(cell: object) -> str:
    return printable(re.sub(r"[^\S ]+", " ", str(cell)))


def _not_a_formula(text: str) -> str:
    """A spreadsheet takes whatever follows an apostrophe for text."""
    return f"'{text}" if _FORMULA.match(text) else text
