"""Small knowledge bases for the indexer's tests."""

import json

from xxhash import xxh32_intdigest

from crawler import Executor, Store, StoredPage, import_catalog, pack_bundle
from indexer import build_index, export_concepts

FIVE_TOPICS = [
    {"topic": "Sports/Golf", "text": "Golfers putt on the green after a long drive down the fairway."},
    {"topic": "Sports/Tennis", "text": "A tennis player serves, and volleys the ball over the net."},
    {"topic": "Science/Astronomy", "text": "Telescopes show planets, stars and distant galaxies."},
    {"topic": "Science/Chemistry", "text": "Acids react with bases. The reaction gives salt and water."},
    {"topic": "Cooking", "text": "Bake the bread in a hot oven, with flour, salt and water."},
]


class Recording(Executor):
    """Runs tasks in this process, as a cluster would get them, and notes every source that it is given."""

    remote = True

    def __init__(self):
        super().__init__()
        self.sources = []

    def workers(self):
        return ["only"]

    def run(self, worker, task, argument, timeout):
        self.sources += argument
        return task(argument)


def load(kb, rows, *, name="catalog", odp=False, **options):
    """Import these rows as one source, or bring that source up to them."""
    table = kb.parent / f"{name}.jsonl"
    table.write_text("".join(json.dumps(row) + "\n" for row in rows))
    import_catalog(kb, table, replace=True, **options)
    if odp:
        with Store(kb) as store:
            store.connection.execute("UPDATE sources SET kind = 'odp' WHERE name = ?", [table.name])
    return kb


def store_site(kb, url, *pages):
    """Store pages of HTML for a listed site as a crawl does; with none, remove those that it has."""
    bundle = pack_bundle(
        StoredPage(f"{url}{i}", "text/html; charset=utf-8", page.encode()) for i, page in enumerate(pages)
    )
    with Store(kb) as store, store.transaction() as db:
        if site := store.scalar("SELECT id FROM sites WHERE url = ?", url):
            db.execute("REPLACE INTO bundles VALUES (?, ?)", (site, bundle))
            content_hash = xxh32_intdigest(bundle) if pages else None
            db.execute("UPDATE sites SET content_hash = ? WHERE id = ?", (content_hash, site))
            store.mark_changed()


def build(kb, **options):
    with Recording() as executor:
        return build_index(kb, **{"latent": 0, "executor": executor, **options})


def vectors(kb):
    return {record["concept"]: record["attributes"] for record in export_concepts(kb)}
