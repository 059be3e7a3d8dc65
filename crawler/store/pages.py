"""Writing and reading a site's pages: their bodies in one bundle, and a row of facts about each."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import xxhash

from .bundles import StoredPage, pack_bundle, read_bundle
from .export import LISTED
from .store import Store


class PageInfo(NamedTuple):
    """What is known of a stored page, apart from its content."""

    url: str
    size: int
    cut: bool = False  # the body is incomplete
    etag: str | None = None
    last_modified: str | None = None
    source: str | None = None  # a web archive's file or address; None for the live site
    fetched_at: int | None = None  # when the site sent it, in Unix time


class SitePages(NamedTuple):
    """A site's pages in their stored, compressed form."""

    bundle: bytes
    content_hash: int | None  # None if there are no pages
    infos: list[PageInfo]

    @classmethod
    def pack(cls, pages: Sequence[tuple[PageInfo, StoredPage]]) -> SitePages:
        if not pages:
            return cls(b"", None, [])
        digest = xxhash.xxh3_64()
        for _, (url, content_type, body) in pages:
            digest.update(f"{url}\n{content_type}\n{len(body)}\n".encode(errors="replace"))
            digest.update(body)
        bundle = pack_bundle(page for _, page in pages)
        return cls(bundle, int.from_bytes(digest.digest(), signed=True), [info for info, _ in pages])

    def unpack(self) -> list[tuple[PageInfo, StoredPage]]:
        """Raises StorageError if the bundle is damaged."""
        return list(zip(self.infos, read_bundle(self.bundle), strict=False)) if self.infos else []


def read_pages(store: Store, site_id: int) -> SitePages:
    query = """
        SELECT pages.url, size, cut, etag, last_modified, source, ifnull(fetched_at, visited_at)
        FROM pages JOIN sites ON id = pages.site_id LEFT JOIN page_sources USING (site_id, position)
        WHERE pages.site_id = ? ORDER BY position"""
    rows = store.connection.execute(query, (site_id,))  # while it is open, both queries see one moment
    query = "SELECT data, content_hash FROM bundles JOIN sites ON id = site_id WHERE id = ?"
    bundle, content_hash = store.connection.execute(query, (site_id,)).fetchone() or (b"", None)
    return SitePages(bundle, content_hash, [PageInfo(*row) for row in rows])


def write_pages(store: Store, site_id: int, pages: SitePages) -> None:
    """Replace a site's pages. Call it within `store.transaction()`."""
    run, run_many = store.connection.execute, store.connection.executemany
    query = "SELECT pages, content_hash FROM sites WHERE id = ?"
    old_count, old_hash = run(query, (site_id,)).fetchone()
    if old_count:
        run("DELETE FROM pages WHERE site_id = ?", (site_id,))
        run("DELETE FROM page_sources WHERE site_id = ?", (site_id,))
    if pages.infos:
        rows = [(site_id, position, *info) for position, info in enumerate(pages.infos)]
        run_many("INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", [row[:7] for row in rows])
        run_many("INSERT INTO page_sources VALUES (?, ?, ?, ?)", [row[:2] + row[7:] for row in rows])
        run(
            "INSERT INTO bundles VALUES (?, ?)"
            " ON CONFLICT DO UPDATE SET data = excluded.data WHERE data != excluded.data",
            (site_id, pages.bundle),
        )
    elif old_hash is not None:
        run("DELETE FROM bundles WHERE site_id = ?", (site_id,))
    query = "UPDATE sites SET pages = ?, content_hash = ? WHERE id = ?"
    run(query, (len(pages.infos), pages.content_hash, site_id))
    if pages.content_hash != old_hash:
        store.mark_changed()


def stored_sites(kb: str | os.PathLike[str]) -> Iterator[tuple[str, SitePages]]:
    """The listed URL and the pages of each listed site that has some."""
    query = f"SELECT id, url FROM sites WHERE id > ? AND pages AND {LISTED} ORDER BY id LIMIT 1"
    with Store(kb) as store:
        site_id = 0
        while row := store.connection.execute(query, (site_id,)).fetchone():
            site_id, url = row
            yield url, read_pages(store, site_id)
