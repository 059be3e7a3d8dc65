"""The options of every command that reads a table."""

from dataclasses import dataclass

from ..common.errors import InputError
from ..common.settings import Settings, option


@dataclass(frozen=True)
class TableSettings(Settings):
    columns: str | None = option(
        None, "Name the columns of a table that has no header, with commas between.", metavar="NAMES"
    )
    encoding: str | None = option(None, "A table's encoding, if it is guessed wrongly.", metavar="NAME")
    sheet: str | None = option(None, "The sheet to read, if a workbook has several tables.", metavar="NAME")

    def __post_init__(self) -> None:
        super().__post_init__()
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"There is no encoding {self.encoding!r}; try utf-8 or cp1252.") from None
