"""The pages that archive files hold for some hosts, gathered in a temporary database to be found by URL.

An archive has its records in any order, and most kinds have no index, so it is read through once.
"""

import os
import pickle
import sqlite3
from collections.abc import Collection, Sequence
from functools import lru_cache

import zstandard

from ..common.progress import progress_bar
from ..common.urls import host_key, host_of, path_and_query, web_url
from ..fetch.http.response import Response
from ..fetch.site.scope import Place, covers, place_of, scope_of
from .records import FROM_TEXT, PAGE_LIST, Record, read_records

_HOST_FLAGS = 1 << 24
_SCHEMA = """
    PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA secure_delete = OFF;
    CREATE TABLE captures (host, place, path, url, rank, distance, time, digest, body INTEGER);
    CREATE TABLE bodies (response BLOB);
    CREATE TABLE page_lists (site TEXT PRIMARY KEY, urls TEXT);
    CREATE INDEX by_place ON captures (host, place);
    CREATE INDEX by_digest ON captures (digest) WHERE body NOT NULL;
"""
_PAGE, _TEXT, _REDIRECT = range(3)  # of several captures of one place, the lowest rank is taken


class Captures:
    """Of several captures of a page, `get` gives the one nearest to `when`.

    Only pages, redirects and robots.txt are kept: an error of long ago says nothing about a site.
    """

    def __init__(self, files: Sequence[str | os.PathLike[str]], when: float, page_bytes: int) -> None:
        self._files, self._when, self._page_bytes = files, when, page_bytes
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self._compress = zstandard.ZstdCompressor(-1).compress
        self._decompress = zstandard.ZstdDecompressor().decompress
        self._gathered: set[str] = set()
        self._met = bytearray(_HOST_FLAGS)  # by hash, the hosts of all records
        self.places = lru_cache(8)(self._places)

    def gather(self, hosts: Collection[str]) -> None:
        """Read the files, and keep what they hold for these hosts."""
        with progress_bar(desc="Reading", unit=" records", unit_scale=True) as bar:
            for record in (record for file in self._files for record in read_records(file)):
                host = host_of(record.url)
                self._met[hash(host) % _HOST_FLAGS] = 1
                if host and host in hosts:
                    self._add(record)
                bar.update()
        self._gathered.update(hosts)
        self.places.cache_clear()

    def passed_over(self, host: str) -> bool:
        """Whether the files seem to have records of a host that has not been gathered."""
        return host not in self._gathered and bool(self._met[hash(host) % _HOST_FLAGS])

    def hosts(self) -> list[str]:
        return [host for (host,) in self._db.execute("SELECT DISTINCT host FROM captures")]

    def __contains__(self, place: object) -> bool:
        return isinstance(place, Place) and place in self.places(place.host)

    def get(self, url: str) -> Response | None:
        query = """
            SELECT url, time, response FROM captures AS own JOIN bodies ON bodies.rowid = ifnull(own.body,
                (SELECT body FROM captures WHERE digest = own.digest AND body NOT NULL))
            WHERE host = ? AND place = ? ORDER BY rank, path != ?, distance, own.rowid LIMIT 1"""
        if row := self._db.execute(
            query, (host_key(url), _key(place_of(url)), path_and_query(url)[0])
        ).fetchone():
            response: Response = pickle.loads(self._decompress(row[2]))
            return response._replace(url=row[0], fetched_at=row[1])
        return None

    def pages_of(self, site: str) -> list[str]:
        """A site's pages where links do not tell them: in odpkit's own WARCs, and in text files (WET)."""
        if row := self._db.execute("SELECT urls FROM page_lists WHERE site = ?", (site,)).fetchone():
            return [url for line in row[0].split() if (url := web_url(line))]
        query = "SELECT DISTINCT url FROM captures WHERE host = ? AND rank = ?"
        scope, rows = scope_of(site), self._db.execute(query, (host_key(site), _TEXT))
        inside = sorted((url.count("/"), len(url), url) for (url,) in rows if covers(scope, place_of(url)))
        return [site, *(url for _, _, url in inside)]

    def close(self) -> None:
        self._db.close()

    def _places(self, host: str) -> frozenset[Place]:
        query = "SELECT url FROM captures WHERE host = ? AND place != '/robots.txt'"
        return frozenset(place_of(url) for (url,) in self._db.execute(query, (host,)))

    def _add(self, record: Record) -> None:
        if record.kind == "metadata":
            if record.field("Content-Type") == PAGE_LIST and (site := web_url(record.url)):
                urls = record.read(self._page_bytes + 2**20).decode(errors="replace")
                self._db.execute("REPLACE INTO page_lists VALUES (?, ?)", (site, urls))
                self._insert(site, _REDIRECT, None, None, None)  # so that its host is known
        elif response := record.response(self._page_bytes):
            place, body = place_of(response.url), None
            if response.location and place_of(response.location) != place:
                rank, digest = _REDIRECT, None
            elif response.status == 200 and (response.is_html or place.path == "/robots.txt"):
                rank, digest = (
                    _TEXT if FROM_TEXT in response.headers else _PAGE,
                    record.field("WARC-Payload-Digest"),
                )
            else:
                return
            if record.kind != "revisit" or rank == _REDIRECT:  # a revisit's body is that of an equal digest
                data = self._compress(pickle.dumps(response))
                body = self._db.execute("INSERT INTO bodies VALUES (?)", (data,)).lastrowid
            self._insert(response.url, rank, response.fetched_at, digest, body)

    def _insert(self, url: str, rank: int, time: int | None, digest: str | None, body: int | None) -> None:
        place = place_of(url)
        distance = abs((time or 0) - self._when)
        row = place.host, _key(place), path_and_query(url)[0], url, rank, distance, time, digest, body
        self._db.execute("INSERT INTO captures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def _key(place: Place) -> str:
    return "&".join([place.path, *sorted(place.parameters)])
