"""The options of `import`."""

from dataclasses import dataclass

from ..common.languages import LANGUAGES
from ..common.settings import option
from ..readers.settings import TableSettings


@dataclass(frozen=True)
class ImportSettings(TableSettings):
    replace: bool = option(False, "Bring an imported source up to this newer edition of it.")
    name: str | None = option(None, "The source to add or replace, where the file leaves that in doubt.")
    language: str | None = option(
        None,
        "The knowledge base's language from now on, such as it or de.  [default: en]",
        choices=LANGUAGES,
        metavar="CODE",
    )
