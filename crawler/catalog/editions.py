"""Which imported source, if any, a file is another edition of.

A source is replaced only if `--name`, its path, its content or its file name says so. Shared listings never
choose one, since they might choose wrongly; they only stop an import that would list everything twice.
"""

from collections.abc import Collection
from pathlib import PurePath
from shlex import quote

from ..common.errors import InputError
from ..readers.archives import COMPRESSED_SUFFIXES
from ..store.sources import ITEM, ImportedSource, overlapping
from ..store.staging import StagedSource
from ..store.store import Store
from .settings import ImportSettings

# The shares of the larger side's listings that make a file look like an edition of a source.
LIKELY = 1 / 3  # under any topics
EVIDENT = 0.6  # under the same topics: two taxonomies may well list the same sites


def same_source(
    staged: StagedSource, sources: Collection[ImportedSource], name: str | None
) -> ImportedSource | None:
    """The source that has this `name`, or else the file's path, or else its content."""
    if name is not None:
        return next((each for each in sources if each.name == name), None)
    by_path = [each for each in sources if staged.location and each.location == staged.location]
    by_content = [each for each in sources if each.digest == staged.digest]
    if len(by_path) > 1 and not by_content:
        raise InputError(f"{staged.file_name} was imported as {_names(by_path)}; choose one with --name.")
    return next(iter([each for each in by_path if each in by_content] or by_path or by_content), None)


def older_edition(
    store: Store, staged: StagedSource, sources: Collection[ImportedSource], settings: ImportSettings
) -> ImportedSource | None:
    """The one of `sources` that a file at a new path updates, or None if the file is a new source."""
    alike = [
        each for each in sources if each.kind == staged.kind and bool(each.listings) == bool(staged.listings)
    ]
    if settings.name is not None or not alike:
        return None
    namesakes = [each for each in alike if _stem(each.location or each.name) == _stem(staged.file_name)]
    expected = settings.replace or staged.kind in ("odp", "wiki")
    similar = overlapping(store, staged, alike if expected else namesakes, LIKELY, ITEM)
    if not (similar or expected):
        similar = overlapping(store, staged, alike, EVIDENT, f"topic_id, {ITEM}")
    suspects = similar or (namesakes if expected else [])
    if len(namesakes) == 1 and namesakes[0] in suspects:
        return namesakes[0]
    if suspects:
        raise InputError(
            f"{staged.file_name} may be another edition of the imported source {_names(suspects)}; "
            f"update it with --replace --name {quote(suspects[0].name)}, or give a new --name to keep both."
        )
    if settings.replace:
        raise InputError(
            f"Nothing tells whether {staged.file_name} replaces {_names(alike)}; "
            "say which with --name, or leave out --replace to add it."
        )
    return None


def new_name(staged: StagedSource, sources: Collection[ImportedSource]) -> str:
    """The file's name, with as many of its folders as make it unique."""
    taken = {each.name for each in sources}
    parts = PurePath(staged.location).parts
    longer = ("/".join(parts[-n:]) for n in range(2, len(parts)))
    return next(
        each
        for each in (staged.file_name, *longer, f"{staged.file_name} {staged.digest}")
        if each not in taken
    )


def _stem(location: str) -> str:
    """content.rdf.u8 and content.rdf.u8.gz are namesakes."""
    path = PurePath(location)
    return path.stem if path.suffix in COMPRESSED_SUFFIXES else path.name


def _names(sources: Collection[ImportedSource]) -> str:
    names = [repr(each.name) for each in sources]
    return " or ".join(names[:5]) + (" or others" if names[5:] else "")
