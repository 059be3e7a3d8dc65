"""Whatever is to be categorized, as a stream of groups that can each be answered without more input."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

import crawler
from crawler import InputError, Outcome, Store, StoredPage, pack_bundle, read_bundle

from ..corpora.corpus import Document
from ..corpora.loading import as_documents, read_batches
from .addresses import as_address
from .settings import CategorySettings

_ARCHIVE = re.compile(rb"\s*(WARC/\d+\.\d+\r?\n|filedesc://)")
_RANKING = re.compile(rb"\d+,[\w-]+(\.[\w-]+)+\r?$", re.MULTILINE)  # as Tranco's list is, with no header
_PAGE = re.compile(r"\s*<(!doctype html|\?xml|html|head|body|title|div|p|h1)\b", re.IGNORECASE)
_ARCHIVE_WITHIN = 8  # files; a WACZ has a few lists beside its WARCs


class Input(NamedTuple):
    """A text, a page, or a site. A site that has no `outcome` yet is to be fetched."""

    id: str
    text: str = ""
    url: str | None = None
    outcome: str | None = None
    bundle: bytes = b""  # the site's pages


def read_inputs(inputs: Any, settings: CategorySettings, **columns: Any) -> Iterator[Iterable[Input]]:
    """From a path, a table, or a list of texts, URLs and `Path`s."""
    if isinstance(inputs, os.PathLike) or (isinstance(inputs, str) and os.path.exists(inputs)):  # noqa: PTH110
        yield from _from_path(inputs, settings, columns)
    elif isinstance(inputs, list | tuple) and any(isinstance(each, os.PathLike) for each in inputs):
        for are_paths, run in groupby(enumerate(inputs, 1), lambda each: isinstance(each[1], os.PathLike)):
            if are_paths:
                yield from chain.from_iterable(_from_path(path, settings, columns) for _, path in run)
            else:
                documents = (
                    each if isinstance(each, Document) else Document(each, id=str(at)) for at, each in run
                )
                yield map(_input, documents)
    else:
        yield map(_input, as_documents(inputs, urls=True, **columns))


def _input(document: Document) -> Input:
    if url := as_address(document.text):
        return Input(document.id, document.title, url)
    if _PAGE.match(document.text):
        page = StoredPage("", "text/html; charset=utf-8", document.text.encode(errors="replace"))
        return Input(document.id, document.title, bundle=pack_bundle([page]))
    return Input(document.id, f"{document.title}\n{document.text}".strip())


def _from_path(
    path: str | os.PathLike[str], settings: CategorySettings, columns: dict[str, Any]
) -> Iterable[Iterable[Input]]:
    if Path(path, "crawl.db").is_file():
        return [_listed_sites(path)]
    files = () if crawler.is_pipe(path) else islice(crawler.members(path), _ARCHIVE_WITHIN)
    heads = [file.head for file in files]
    if any(map(_ARCHIVE.match, heads)):
        pages = crawler.archived_pages(path)
        return [(_site([page]) for page in pages) if settings.by_page else _hosts(pages, settings.pages)]
    if len(heads) == 1 and _RANKING.match(heads[0]) and not columns.get("columns"):
        columns = columns | {"columns": "id,domain"}
    return (map(_input, documents) for documents in read_batches(path, urls=True, **columns))


def _listed_sites(kb: str | os.PathLike[str]) -> Iterator[Input]:
    """Each site of a knowledge base, as its crawl left it."""
    found = None
    with Store(kb) as store:
        for found in crawler.export_sites(kb):
            url, listings = found["url"], crawler.listings_at(store, found["url"])
            site = crawler.site_at(store, url)
            bundle = crawler.read_pages(store, site.id).bundle if site else b""
            yield Input(url, described(listings), url, found["outcome"], bundle)
    if found is None:
        raise InputError(f"{os.fspath(kb)} lists no site; to categorize by its topics, give it as --kb.")


def described(listings: Iterable[crawler.KnownListing]) -> str:
    return "\n".join(f"{each.title}\n{each.description}" for each in listings).strip()


def _hosts(pages: Iterable[StoredPage], most: int) -> Iterator[Input]:
    """Each host's pages with the shortest addresses. They may lie anywhere, so they are gathered on disk."""
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE hosts (name TEXT UNIQUE, longest INTEGER, bundle BLOB)")
        for page in pages:
            host = crawler.host_of(page.url)
            row = db.execute("SELECT longest, bundle FROM hosts WHERE name = ?", [host]).fetchone()
            if row and row[0] and len(page.url) >= row[0]:
                continue
            distinct = {each.url: each for each in [page, *(read_bundle(row[1]) if row else [])]}
            kept = sorted(distinct.values(), key=lambda each: len(each.url))[:most]
            db.execute(
                "INSERT INTO hosts VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET longest = ?2, bundle = ?3",
                [host, len(kept[-1].url) if len(kept) == most else 0, pack_bundle(kept)],
            )
        for (bundle,) in db.execute("SELECT bundle FROM hosts ORDER BY rowid"):
            yield _site(read_bundle(bundle))


def _site(pages: list[StoredPage]) -> Input:
    return Input(pages[0].url, "", pages[0].url, Outcome.DONE.value, pack_bundle(pages))
