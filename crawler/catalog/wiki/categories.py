"""Makes a tree of subjects from a wiki's categories, whose graph has cycles and many that are no subject.

Each category goes under the parent that is nearest the main subjects. The graph is walked breadth first in
SQLite, because a large Wikipedia has millions of categories.
"""

import re
import sqlite3
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from ..topics import MAX_DEPTH, MAX_PATH_LENGTH, ROOT, topic_name

SCHEMA = """
    CREATE TABLE parents (parent TEXT, child TEXT, PRIMARY KEY (parent, child)) WITHOUT ROWID;
    CREATE TABLE hidden (name TEXT PRIMARY KEY) WITHOUT ROWID;
    -- The articles in a category, less its other pages: templates, files, user pages and so on.
    CREATE TABLE balance (name TEXT PRIMARY KEY, articles INTEGER) WITHOUT ROWID;
    -- The result. The path is NULL for a maintenance category.
    CREATE TABLE tree (name TEXT PRIMARY KEY, path TEXT, step INTEGER) WITHOUT ROWID;
    CREATE INDEX tree_by_step ON tree (step);
"""

# The category whose subcategories are the main subjects, in the largest Wikipedias. Elsewhere it is searched.
MAIN_CATEGORIES = (
    *("Main topic classifications", "Main topic articles", "Sachsystematik", "Enciclopedia", "Articles"),
    *("Article", "Artículos", "Статьи", "主要カテゴリ", "Contents"),
)
LARGE = 200  # categories. In a smaller wiki, one that holds all the others may well be a subject
_SAMPLE = 100

_TOPS_ABOVE = """
    WITH RECURSIVE above (name) AS (SELECT ? UNION SELECT parent FROM above JOIN parents ON child = name)
    SELECT name FROM above WHERE NOT EXISTS (SELECT 1 FROM parents WHERE child = name) ORDER BY name"""
_LARGEST_BRANCH = """
    SELECT substr(rest, 1, instr(rest || '/', '/') - 1) AS name, count(*)
    FROM (SELECT substr(path, length(?1) + 1) AS rest FROM tree WHERE instr(path, ?1) = 1)
    GROUP BY name ORDER BY 2 DESC, name LIMIT 1"""

_HIDDEN_PAGE = re.compile(
    r"__HIDDENCAT__|\{\{\s*(hidden ?cat|tracking cat|maintenance cat|wikipedia cat|stub cat|category redirect"
    r"|monthly clean|catégorie cachée|categoría oculta|categoria nascosta|wartungskategorie)",
    re.IGNORECASE,
)
_MAINTENANCE_NAME = re.compile(
    r"(^|\s)(stubs?|templates|redirects|disambiguation|wikiprojects?|wikipedians|wikidata)\b|^CS1\b"
    r"|^(all|good|very good|featured|hidden|tracking|maintenance) (\w+ )?(articles|pages|categories)\b"
    r"|\b(articles|pages) (with|without|needing|lacking|containing|using|that|to be|which|from)\b"
    r"|^use \w+ (dates|english)|^(maintenance|cleanup)$|^[vw]i(k|qu)ip[eéè]d",
    re.IGNORECASE,
)


def is_hidden(source: str) -> bool:
    """Whether a category's own page says that it is not for readers."""
    return bool(_HIDDEN_PAGE.search(source))


def _below(path: str | None, name: str) -> str | None:
    """A subcategory's path. Near the limits of a path it is its parent's, which leaves room for a title."""
    if path is None or path.count("/") >= MAX_DEPTH - 1 or len(path + name) > MAX_PATH_LENGTH - 300:
        return path
    return f"{path}/{topic_name(name)}"


class CategoryTree:
    """Fills the table `tree` from the other tables of SCHEMA."""

    def __init__(self, db: sqlite3.Connection, namespaces: Mapping[str, int]) -> None:
        self._db = db
        self._namespaces = namespaces
        self._step = 0
        db.create_function("is_maintenance", 1, self._has_maintenance_name, deterministic=True)
        db.create_function("below", 2, _below, deterministic=True)
        db.executescript("""
            CREATE INDEX parents_by_child ON parents (child);
            CREATE TABLE names (name TEXT PRIMARY KEY) WITHOUT ROWID;
            INSERT INTO names
            SELECT parent FROM parents UNION SELECT child FROM parents UNION SELECT name FROM balance;
        """)

    def build(self) -> None:
        containers = self._containers()
        self._db.executescript("""
            DELETE FROM tree;
            INSERT OR IGNORE INTO hidden SELECT name FROM names WHERE is_maintenance(name);
            INSERT OR IGNORE INTO hidden SELECT name FROM balance WHERE articles < -2;
        """)
        self._db.executemany("DELETE FROM hidden WHERE name = ?", zip(containers))
        self._db.executemany("INSERT INTO tree VALUES (?, ?, -1)", ((name, ROOT) for name in containers))
        for name in containers:
            self._walk_from("SELECT name, path FROM tree WHERE name = ?", name)
        self._walk_from_tops()

    def _has_maintenance_name(self, name: str) -> bool:
        """Such as "Help:Editing", "Wikipedia backlog" or "Articles with dead links"."""
        prefix, colon, _ = name.lower().partition(":")
        return bool((colon and prefix in self._namespaces) or _MAINTENANCE_NAME.search(name))

    def _containers(self) -> list[str]:
        """The categories that hold a whole wiki and so say nothing about a page, the innermost first."""
        run = self._db.execute
        known = [
            name
            for name in MAIN_CATEGORIES
            if run("SELECT 1 FROM parents WHERE parent = ?", [name]).fetchone()
        ]
        if not (root := self._root()):
            return known
        self._walk_from("SELECT ?1, below(?2, ?1)", root, ROOT)
        path, size = ROOT, 0
        while branch := run(_LARGEST_BRANCH, [f"{path}/"]).fetchone():
            if branch[1] < 2 / 3 * size:
                break
            path, size = f"{path}/{branch[0]}", branch[1]
        names = [name.replace("\N{DIVISION SLASH}", "/") for name in reversed(path.split("/")[1:])]
        return list(dict.fromkeys(known + (names[-1:] if known else names)))

    def _root(self) -> str | None:
        """The category with no parent that is above most of a sample, if it is above half."""
        run = self._db.execute
        size = run("SELECT count(*) FROM names").fetchone()[0]
        if size < LARGE:
            return None
        sample = list(islice(run("SELECT name FROM names"), 0, None, size // _SAMPLE))
        votes = Counter(top for name in sample for (top,) in run(_TOPS_ABOVE, name))
        return next((top for top, count in votes.most_common(1) if 2 * count > len(sample)), None)

    def _walk_from_tops(self) -> None:
        """Place what is left: below categories with no parent, below hidden ones, and then in cycles."""
        left = f"SELECT name, below('{ROOT}', name) FROM names"
        left += " WHERE name NOT IN (SELECT name FROM tree) AND name NOT IN hidden"
        self._walk_from(f"{left} AND NOT EXISTS (SELECT 1 FROM parents WHERE child = name)")
        self._walk_from("SELECT name, NULL FROM hidden")
        children = "(SELECT count(*) FROM parents WHERE parent = name)"
        for name, _ in self._db.execute(f"{left} ORDER BY {children} DESC, name").fetchall():
            if not self._db.execute("SELECT 1 FROM tree WHERE name = ?", [name]).fetchone():
                self._walk_from(f"{left} AND name = ?", self._top_of_cycle(name))

    def _top_of_cycle(self, name: str) -> str:
        """Climb until a category comes round again. Every one that is still unplaced has such a parent."""
        climbed = set()
        while name not in climbed:
            climbed.add(name)
            name = self._db.execute("SELECT min(parent) FROM parents WHERE child = ?", [name]).fetchone()[0]
        return name

    def _walk_from(self, query: str, *parameters: str) -> None:
        """Place the names of a query at its paths, and then, level by level, all that is below them."""
        self._step += 1
        run = self._db.execute
        run(f"REPLACE INTO tree SELECT *, {self._step} FROM ({query})", parameters)
        while run(
            """INSERT OR IGNORE INTO tree
            SELECT child, below(path, child), step + 1
            FROM tree CROSS JOIN parents ON parent = name
            WHERE step = ? AND child NOT IN hidden ORDER BY child, path""",
            [self._step],
        ).rowcount:
            self._step += 1
