"""MediaWiki's XML dumps, such as Wikipedia's: each article is a topic under one of its categories.

Pages come in any order, so they wait in a temporary database until the redirects and categories are known.
"""

import json
import logging
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from compression import zstd
from contextlib import closing
from pathlib import Path

from ...common.errors import InputError
from ...common.progress import progress_bar
from ...readers.archives import Member
from ...readers.encoding import tidy
from ..entries import Entry, Language, Listing, Reading, Topic
from ..topics import ROOT, child_path, topic_name
from ..wiki import categories
from ..wiki.pages import Wiki, WikiPage, wiki_pages
from ..wiki.wikitext import ARTICLE, CATEGORY, page_title, parse_wikitext
from .xml_records import root_tag

log = logging.getLogger(__name__)

UNFILED = f"{ROOT}/Unfiled"  # for articles in no category that is a subject
_HELD_LINKS = 100_000  # titles whose counts are kept in memory
_LEAD = 600  # characters
_DISAMBIGUATION = re.compile(
    r"\{\{\s*(disambig\w*|dab|hndis|geodis|begriffsklärung|homonymie|desambiguación)\s*[|}]", re.IGNORECASE
)
_SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA page_size = 16384;
    PRAGMA cache_size = -30000;
    CREATE TABLE articles (title TEXT PRIMARY KEY, size INTEGER, categories TEXT, text BLOB);
    CREATE TABLE redirects (target TEXT, title TEXT, PRIMARY KEY (target, title)) WITHOUT ROWID;
    CREATE TABLE links (title TEXT PRIMARY KEY, count INTEGER) WITHOUT ROWID;
"""
_MOST_LINKED = """
    SELECT rowid FROM articles AS a ORDER BY ifnull((SELECT count FROM links WHERE title = a.title), 0)
        + (SELECT total(count) FROM redirects JOIN links USING (title) WHERE target = a.title) DESC,
    size DESC, title LIMIT ?"""
_ARTICLES = f"""
    SELECT title, text, (SELECT json_group_array(title) FROM redirects WHERE target = articles.title), (
        SELECT json_array(name, tree.path) FROM json_each(categories) AS each JOIN tree ON name = each.value
        WHERE tree.path != '{ROOT}' ORDER BY each.key
    ) FROM articles"""


def recognises(file: Member) -> bool:
    return root_tag(file).rpartition("}")[2] == "mediawiki"


def read(files: Iterable[Member], reading: Reading) -> Iterator[Entry]:
    with closing(sqlite3.connect("")) as db:
        dump = _Dump(db, reading.settings.limit)
        for file in files:
            pages = wiki_pages(file, dump.wiki)
            for page in progress_bar(pages, file.path.name, unit=" pages"):
                dump.add(page)
        if dump.disambiguations:
            log.info("%s: left out %d disambiguation page(s).", reading.path, dump.disambiguations)
        yield from dump.entries(reading.path)


class _Dump:
    """The pages that have been read. With a `limit`, links are counted too."""

    def __init__(self, db: sqlite3.Connection, limit: int | None) -> None:
        db.executescript(_SCHEMA + categories.SCHEMA)
        self.wiki = Wiki()
        self.disambiguations = 0
        self._db, self._limit = db, limit
        self._links: Counter[str] = Counter()

    def add(self, page: WikiPage) -> None:
        run, run_each = self._db.execute, self._db.executemany
        if page.redirect is not None:
            if page.namespace == ARTICLE:
                run("INSERT OR IGNORE INTO redirects VALUES (?, ?)", (page.redirect, page.title))
            return
        text, links, filed = parse_wikitext(page.source, self.wiki.namespaces)
        if page.namespace == CATEGORY:
            run_each("INSERT OR IGNORE INTO parents VALUES (?, ?)", [(each, page.title) for each in filed])
            if categories.is_hidden(page.source):
                run("INSERT OR IGNORE INTO hidden VALUES (?)", [page.title])
            return
        run_each(
            "INSERT INTO balance VALUES (?1, ?2) ON CONFLICT DO UPDATE SET articles = articles + ?2",
            [(each, 1 if page.namespace == ARTICLE else -1) for each in filed],
        )
        if page.namespace != ARTICLE or not text:
            return
        if "__DISAMBIG__" in page.source or _DISAMBIGUATION.search(page.source):
            self.disambiguations += 1
            return
        filed.sort(key=lambda each: _fitness(each, page.title, text[:_LEAD].lower()), reverse=True)
        row = page.title, len(text), json.dumps(filed), zstd.compress(tidy(text).encode(), level=-1)
        run("REPLACE INTO articles VALUES (?, ?, ?, ?)", row)
        if self._limit:
            self._links.update(set(map(page_title, set(links))) - {page.title})
            if len(self._links) > _HELD_LINKS:
                self._save_links()

    def _save_links(self) -> None:
        self._db.executemany(
            "INSERT INTO links VALUES (?1, ?2) ON CONFLICT DO UPDATE SET count = count + ?2",
            sorted(self._links.items()),
        )
        self._links.clear()

    def entries(self, path: Path) -> Iterator[Entry]:
        """The articles. A dump of categories alone gives their tree."""
        run = self._db.execute
        self._save_links()
        categories.CategoryTree(self._db, self.wiki.namespaces).build()
        yield Language(self.wiki.language)
        if not run("SELECT 1 FROM articles").fetchone():
            if not run("SELECT 1 FROM tree WHERE path != ?", [ROOT]).fetchone():
                raise InputError(f"{path} has no article with text; get the wiki's pages-articles dump.")
            log.warning("%s has no article with text, so only its categories are imported.", path)
            yield from (Topic(each) for (each,) in run("SELECT path FROM tree WHERE path NOT NULL"))
        rows = (
            run(f"{_ARTICLES} WHERE rowid IN ({_MOST_LINKED})", [self._limit])
            if self._limit
            else run(_ARTICLES)
        )
        for title, text, redirects, home in rows:
            category, above = json.loads(home) if home else ("", UNFILED)
            topic = above if category == title else child_path(above, topic_name(title))
            yield Topic(topic, self.wiki.url_of(title))
            others = "; ".join(sorted(json.loads(redirects)))
            yield Listing(topic, title=title, description=others, text=zstd.decompress(text).decode())


def _fitness(category: str, title: str, lead: str) -> tuple[bool, bool, float]:
    """How well a category says what an article is about.

    Best is one of the article's own name, and worst are those like "1879 births". Between them counts the
    share of the category's words that the article's opening has, compared by their first five letters.
    """
    words = category.lower().split()
    incidental = category == "Living people" or any(map(str.isdigit, category))
    return category == title, not incidental, sum(word[:5] in lead for word in words) / len(words)
