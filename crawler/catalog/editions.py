"""Which imported source, if any, a file is another edition of.

A file's name cannot say: dumps are renamed by date, and unrelated tables are all called sites.csv. So
the evidence is, in order: `--name`; the same path; the same content; many of the same listings; and only
then the same file name.
"""

from collections.abc import Collection
from pathlib import PurePath

from ..common.errors import InputError
from ..readers.archives import COMPRESSED_SUFFIXES
from ..store.sources import ITEM, ImportedSource, overlapping
from ..store.staging import StagedSource
from ..store.store import Store
from .settings import ImportSettings

LIKELY = 1 / 3  # of the larger side's listings are on both sides, under any topic
EVIDENT = 0.6  # under the same topics: two taxonomies may well list the same sites


def same_source(
    staged: StagedSource, sources: Collection[ImportedSource], name: str | None
) -> ImportedSource | None:
    """The source that this certainly is."""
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
    """The one of `sources` that the admitted file, which is at a new path, updates; None if it is new."""
    alike = [
        each for each in sources if each.kind == staged.kind and bool(each.listings) == bool(staged.listings)
    ]
    if settings.name is not None or not alike:
        return None
    namesakes = [each for each in alike if _stem(each.location) == _stem(staged.file_name)]
    expected = settings.replace or staged.kind == "odp"
    found = overlapping(store, staged, alike if expected else namesakes, LIKELY, ITEM)
    if not found:
        found = namesakes if expected else overlapping(store, staged, alike, EVIDENT, f"topic_id, {ITEM}")
    found = [each for each in found if each in namesakes] or found
    if len(found) > 1:
        raise InputError(
            f"{staged.file_name} could update {_names(found)}; choose one, or a new name, with --name."
        )
    if settings.replace and not found:
        raise InputError(
            f"{staged.file_name} has too little in common with {_names(alike)} to be a newer edition; "
            "say with --name which source it replaces, or leave out --replace to add it."
        )
    return next(iter(found), None)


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
