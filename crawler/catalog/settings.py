"""The options of `import`."""

from dataclasses import dataclass

from ..common.languages import LANGUAGES
from ..common.settings import option
from ..readers.settings import TableSettings


@dataclass(frozen=True)
class ImportSettings(TableSettings):
    replace: bool = option(False, "Bring an imported source up to this newer edition of it.")
    name: str | None = option(None, "The source to add, or to replace if the file was renamed.")
    limit: int | None = option(None, "Of a wiki, keep only this many articles: the most linked.", minimum=1)
    language: str | None = option(
        None,
        "The knowledge base's language from now on, such as it or de.  [default: that of its text]",
        choices=LANGUAGES,
        metavar="CODE",
    )
