"""Reads a source into the store's staging tables, and computes the digest that identifies its content."""

from collections.abc import Iterable
from pathlib import Path

from xxhash import xxh3_64_intdigest

from ..common.batches import batches_by_size
from ..common.errors import InputError
from ..common.progress import progress_bar
from ..common.urls import host_of, listed_url
from ..readers.encoding import tidy
from ..store.staging import ListingRow, StagedSource, Staging
from .entries import Entry, Language, Listing, Reading, Topic
from .formats.registry import read_source

_BATCH_CHARACTERS = 100_000  # parsing, hashing and inserting in batches is faster than row by row


def stage_all(staging: Staging, readings: Iterable[Reading]) -> list[StagedSource]:
    """Stage each source. Documents come last, since they need the identifiers of the others."""
    staged, waiting = [], []
    for reading in readings:
        found, entries = read_source(reading)
        if reading.settings.limit and found.kind != "wiki":
            raise InputError(f"--limit is for wikis; import {reading.path} with another command.")
        if found.kind == "documents":
            waiting.append((reading.path, found.kind, entries))
        else:
            staged.append(_stage(staging, reading.path, found.kind, entries))
    return staged + [_stage(staging, *each) for each in waiting]


def _stage(staging: Staging, path: Path, kind: str, entries: Iterable[Entry]) -> StagedSource:
    before = staging.next_ids()
    digest, language = 0, ""
    bar = progress_bar(desc=path.name, unit=" listings", unit_scale=True)
    with staging.writing(), bar:
        for batch in batches_by_size(entries, _size, _BATCH_CHARACTERS):
            some_topics = [each for each in batch if isinstance(each, Topic)]
            rows, part = _rows([each for each in batch if isinstance(each, Listing)])
            digest += part + sum(xxh3_64_intdigest("".join(topic).encode()) for topic in some_topics)
            language = next((each.code for each in batch if isinstance(each, Language)), language)
            staging.add(some_topics, rows)
            bar.update(len(rows))
    listings, topics = map(range, before, staging.next_ids(), strict=True)
    if not (listings or topics):
        raise InputError(f"{path} has no listings; give a catalog with at least one.")
    lasting = path.is_file() or path.is_dir()
    location = tidy(str(path.resolve())) if lasting else ""
    file_name = tidy(path.absolute().name) if lasting else "stdin"
    return StagedSource(location, file_name, kind, f"{digest % (1 << 64):016x}", language, listings, topics)


def _size(entry: Entry) -> int:
    if isinstance(entry, Listing):
        return len(entry.topic) + len(entry.title) + len(entry.description) + len(entry.text)
    return len(entry[0])


def _rows(listings: list[Listing]) -> tuple[list[ListingRow], int]:
    """The listings as the store takes them, and their part of the digest."""
    urls = [listed_url(listing.url) for listing in listings]
    hosts = [url and host_of(url) for url in urls]
    digest, rows = 0, []
    for (topic, _, title, description, priority, text, is_html), url, host in zip(
        listings, urls, hosts, strict=True
    ):
        content = xxh3_64_intdigest(f"{title}\0{description}\0{text}{'html' * is_html}".encode())
        digest += xxh3_64_intdigest(f"{topic}\0{url}\0{priority}".encode(), content)
        rows.append((topic, url, host, priority, content - (1 << 63), title, description, int(is_html), text))
    return rows, digest
