"""The rows of Parquet files and spreadsheets, whose readers come with the `formats` extra."""

import zipfile
from collections.abc import Collection, Iterator
from importlib import import_module
from itertools import islice
from typing import IO, Any

from ..common.errors import InputError, MissingExtraError
from .archives import ZIP_MAGIC, Member
from .compression import check_inflation, reporting_damage
from .rows import HEADER_WITHIN, Row, cell_text, check_distinct, find_header, no_header, record_rows
from .settings import TableSettings

PARQUET_MAGIC = b"PAR1\x15"
WORKBOOK_MAGIC = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")  # the second is Excel's before 2007

Sheet = list[list[str]]


def parquet_rows(file: Member, known: Collection[str]) -> Iterator[Row]:
    parquet = _library("pyarrow.parquet", file)
    with file.open() as stream:
        try:
            table = parquet.ParquetFile(stream)
            check_distinct(table.schema_arrow.names, known, file.where)
            batches = table.iter_batches(1024, use_threads=False)
            yield from record_rows((record for batch in batches for record in batch.to_pylist()), file.where)
        except (import_module("pyarrow").ArrowException, OSError) as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"{file.where} is truncated or damaged ({cause}); get a whole copy.") from error


def workbook_rows(file: Member, known: Collection[str], settings: TableSettings, cure: str) -> Iterator[Row]:
    """The rows of the one sheet that is a table with a `known` column, or of the sheet that is named."""
    sheets = _sheets(file, settings.sheet)
    given = settings.columns.split(",") if settings.columns else []
    headers = {
        name: -1 if given else find_header(rows[:HEADER_WITHIN], known) for name, rows in sheets.items()
    }
    tables = {name: header for name, header in headers.items() if header is not None}
    if len(tables) > 1:
        raise InputError(f"{file.where} has tables in the sheets {', '.join(tables)}; name one with --sheet.")
    if sheets and not tables:
        first = next(row for rows in sheets.values() for row in rows if any(row))
        raise no_header(file.where, known, ",".join(first), cure)
    for name, header in tables.items():
        names, rows = given or sheets[name][header], sheets[name]
        check_distinct(names, known, file.where)
        margin = (
            min(next((at for at, cell in enumerate(row) if cell), len(row)) for row in rows) if given else 0
        )
        records = (dict(zip(names, row[margin:], strict=False)) for row in islice(rows, header + 1, None))
        yield from record_rows(records, file.where, header + 2)


def _sheets(file: Member, wanted: str | None) -> dict[str, Sheet]:
    """The sheet that is `wanted`, or else all that are visible and not empty."""
    calamine = _library("python_calamine", file)
    with file.open() as stream:
        _check_size(stream, file)
        try:
            book = calamine.CalamineWorkbook.from_filelike(stream)
            names = [
                each.name
                for each in book.sheets_metadata
                if (each.name == wanted if wanted else each.visible == calamine.SheetVisibleEnum.Visible)
            ]
            if wanted and not names:
                raise InputError(f"{file.where} has no sheet {wanted!r}, only {', '.join(book.sheet_names)}.")
            opened = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
            found = {sheet.name: sheet.to_python(skip_empty_area=False) for sheet in opened}
        except calamine.CalamineError as error:
            raise InputError(
                f"{file.where} is no spreadsheet that can be read ({error}); save it as CSV."
            ) from error
    sheets = {name: [list(map(cell_text, row)) for row in rows] for name, rows in found.items()}
    return {name: rows for name, rows in sheets.items() if any(map(any, rows))}


def _check_size(stream: IO[bytes], file: Member) -> None:
    if file.head.startswith(ZIP_MAGIC):
        with reporting_damage(file.where), zipfile.ZipFile(stream) as archive:
            parts = archive.infolist()
        packed, unpacked = sum(each.compress_size for each in parts), sum(each.file_size for each in parts)
        check_inflation(file.where, packed, unpacked)
        stream.seek(0)


def _library(name: str, file: Member) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise MissingExtraError(
            f"Reading {file.where} needs more packages; run `pip install 'odpkit[formats]'`."
        ) from None
