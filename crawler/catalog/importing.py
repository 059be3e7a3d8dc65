"""`import`: all of the given sources go into the knowledge base, or none does."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from ..common.errors import InputError, StorageError
from ..common.languages import LANGUAGES
from ..store.sources import (
    Changes,
    add_source,
    catalog_totals,
    clear_unused,
    imported_sources,
    record_source,
    replace_source,
)
from ..store.staging import StagedSource, Staging
from ..store.store import Store
from .editions import new_name, older_edition, same_source
from .entries import Reading
from .settings import ImportSettings
from .staging import stage_all


@dataclass(frozen=True)
class SourceReport:
    name: str
    outcome: Literal["new", "replaced", "unchanged"]
    listings: int
    changes: Changes


@dataclass(frozen=True)
class ImportReport:
    """What became of each source, and the knowledge base's totals afterwards."""

    sources: tuple[SourceReport, ...]
    topics: int
    listings: int
    sites: int


def import_catalog(
    kb: str | os.PathLike[str], *sources: str | os.PathLike[str], **options: Any
) -> ImportReport:
    """Import catalogs, in any of the formats that `odpkit import` reads; see `ImportSettings`."""
    settings = ImportSettings.of(**options)
    _check(Path(kb), sources, settings)
    with _opened(Path(kb)) as store:
        staging = Staging(store)
        language = settings.language or store.recall("language")
        readings = (
            Reading(Path(source), settings, language, staging.identified_topics) for source in sources
        )
        batch = stage_all(staging, readings)
        with store.transaction():
            if not (language or imported_sources(store)):
                language = _declared_language(batch)
            reports = _merge_all(store, staging, batch, settings)
            if any(each.outcome == "replaced" for each in reports):
                clear_unused(store)
            new_language = language not in (None, store.recall("language"))
            if new_language:
                store.remember("language", language)
            if new_language or any(each.outcome != "unchanged" for each in reports):
                store.mark_changed()
        return ImportReport(reports, *catalog_totals(store))


def _declared_language(batch: list[StagedSource]) -> str | None:
    """The language that the sources say they are in. English is left open, for the text to overrule."""
    declared = {each.language for each in batch} - {""}
    return declared.pop() if len(declared) == 1 and declared <= set(LANGUAGES) - {"en"} else None


def _check(kb: Path, sources: Sequence[str | os.PathLike[str]], settings: ImportSettings) -> None:
    if not sources:
        raise InputError("There is nothing to import; give at least one source.")
    if kb.is_file():
        raise InputError(f"{kb} is a file; the knowledge base's folder comes first, then the sources.")
    if settings.name is not None and len(sources) > 1:
        raise InputError("--name names one source; import the others with another command.")
    for source in sources:
        if kb.resolve().is_relative_to(Path(source).resolve()):
            raise InputError(
                f"The knowledge base would be inside its source {source}; choose another folder."
            )


@contextmanager
def _opened(kb: Path) -> Iterator[Store]:
    """The knowledge base, made if need be; a first import that fails leaves no empty one behind."""
    was_there = kb.exists()
    try:
        with Store(kb, create=True) as store:
            yield store
    except BaseException:
        with suppress(OSError, StorageError):
            if not was_there:
                _remove_if_empty(kb)
        raise


def _remove_if_empty(kb: Path) -> None:
    with Store(kb) as store:
        empty = not store.revision
    if empty and list(kb.iterdir()) == [store.path]:  # a log beside it would mean another user
        store.path.unlink()
        kb.rmdir()


def _merge_all(
    store: Store, staging: Staging, batch: list[StagedSource], settings: ImportSettings
) -> tuple[SourceReport, ...]:
    """Files that are given together are not editions of one another, so each source can be claimed once."""
    sources = imported_sources(store)
    claimed = {same_source(staged, sources, settings.name) for staged in batch}
    unclaimed = {each.id: each for each in sources if each not in claimed}
    reports = []
    for staged in batch:
        source = same_source(staged, sources, settings.name)
        if source and source.digest == staged.digest:
            reports.append(SourceReport(source.name, "unchanged", source.listings, Changes()))
            continue
        if source is None or settings.replace:
            staging.select(staged)
        source = source or older_edition(store, staged, unclaimed.values(), settings)
        if source and not settings.replace:
            raise InputError(
                f"{staged.file_name} is a newer or other edition of the imported source {source.name!r}; "
                "add --replace to update that source, or give a new --name to keep both."
            )
        name = source.name if source else settings.name or new_name(staged, sources)
        source_id = record_source(store, staged, name, source.id if source else None)
        changes = replace_source(store, source_id) if source else add_source(store, staged, source_id)
        reports.append(SourceReport(name, "replaced" if source else "new", len(staged.listings), changes))
        unclaimed.pop(source_id, None)
        sources = imported_sources(store)
    return tuple(reports)
