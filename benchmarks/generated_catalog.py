"""A made-up directory with the ODP's shape, and its crawl, written straight into a knowledge base.

As in the ODP of 2004, there are seven listings to a topic, most topics are small, and their median depth is
about 7. Words follow Zipf's law over five million, led by real stop words; one in five belongs to the topic.
"""

import sqlite3
from pathlib import Path

import numpy as np
from xxhash import xxh32_intdigest

from crawler import Store, StoredPage, import_catalog, pack_bundle
from indexer import stop_words

VOCABULARY = 5_000_000
STOP_WORDS = sorted(stop_words("en"), key=lambda word: (len(word), word))[4:150]
WORDS_A_SITE = 1850
PAGES_A_SITE = 3
SITES_A_STEP = 1000


class Writer:
    """Draws text. A word is a row of 16 bytes, ended by a space and padded with zeros."""

    def __init__(self, seed):
        rng = np.random.default_rng(0)
        consonants, vowels = np.frombuffer(b"bcdfghklmnprstvw", np.uint8), np.frombuffer(b"aeiou", np.uint8)
        words = np.empty((VOCABULARY, 16), np.uint8)
        words[:, 0::2] = consonants[rng.integers(16, size=(VOCABULARY, 8), dtype=np.uint8)]
        words[:, 1::2] = vowels[rng.integers(5, size=(VOCABULARY, 8), dtype=np.uint8)]
        lengths = (3 + np.log10(1 + np.arange(VOCABULARY)) + rng.integers(3, size=VOCABULARY)).astype(
            np.uint8
        )
        words[np.arange(16) > lengths[:, None]] = 0
        words[np.arange(VOCABULARY), lengths] = ord(" ")
        self.words = words.view("S16").ravel()
        self.words[: len(STOP_WORDS)] = [f"{word} " for word in STOP_WORDS]
        self.rng = np.random.default_rng(seed)

    def texts(self, topics, sizes):
        """A text of that many words for each topic."""
        ranks = self._zipf(sizes.sum(), VOCABULARY)
        topical = np.flatnonzero(self.rng.random(len(ranks), np.float32) < 0.2)
        offsets = np.repeat(topics * 7919 % 200_000 + 1000, sizes)
        ranks[topical] = offsets[topical] + self._zipf(len(topical), 2000)
        rows = np.split(self.words[ranks], np.cumsum(sizes)[:-1])
        return [row.tobytes().translate(None, b"\0") for row in rows]

    def _zipf(self, count, ranks, exponent=1.1):
        """By the inverse of the distribution function."""
        low, high = 1.0, ranks ** (1 - exponent)
        return ((low + (high - low) * self.rng.random(count)) ** (1 / (1 - exponent))).astype(np.int64) - 1


def generate(kb: Path, sites: int) -> int:
    """Make the knowledge base, and return how many bytes of text its sites hold."""
    writer = Writer(seed=1)
    paths = _tree(sites // 7, writer.rng)
    shares = writer.rng.lognormal(0, 1.2, len(paths))
    topics = np.sort(writer.rng.choice(len(paths), sites, p=shares / shares.sum()))
    titles, descriptions = (writer.texts(topics, np.full(sites, words)) for words in (3, 15))
    table = kb.with_suffix(".tsv")
    with table.open("w") as file:
        file.write("topic\turl\ttitle\tdescription\n")
        for site, topic in enumerate(topics):
            cells = paths[topic], f"http://{site}.test/", titles[site].decode(), descriptions[site].decode()
            file.write("\t".join(cells) + "\n")
    import_catalog(kb, table)
    with Store(kb) as store:
        store.connection.execute("UPDATE sources SET kind = 'odp'")
    return _crawl(kb, writer, np.arange(1, sites + 1))


def refresh(kb: Path, share: float) -> None:
    """Give new pages to a random share of the sites."""
    writer = Writer(seed=2)
    with Store(kb) as store:
        sites = store.scalar("SELECT count(*) FROM sites")
    _crawl(kb, writer, 1 + np.sort(writer.rng.choice(sites, round(share * sites), replace=False)))


def save_pages(db: sqlite3.Connection, site: int, pages: list[bytes]) -> None:
    """What a crawl stores for the index."""
    bundle = pack_bundle(
        StoredPage(f"http://{site}.test/{i}", "text/html", page) for i, page in enumerate(pages)
    )
    db.execute("REPLACE INTO bundles VALUES (?, ?)", (site, bundle))
    update = "UPDATE sites SET outcome = 'done', pages = ?, content_hash = ? WHERE id = ?"
    db.execute(update, (len(pages), xxh32_intdigest(bundle), site))


def _tree(size, rng):
    """Each topic hangs from a random earlier one that is under 13 deep."""
    paths = [f"Top/branch{number}" for number in range(min(size, 14))]
    while len(paths) < size:
        if (parent := paths[int(len(paths) * rng.random() ** 0.8)]).count("/") < 13:
            paths.append(f"{parent}/topic{len(paths)}")
    return sorted(paths)


def _crawl(kb, writer, sites):
    total = 0
    with Store(kb) as store:
        topic_of = dict(store.connection.execute("SELECT site_id, topic_id FROM listings"))
        for step in np.array_split(sites, 1 + len(sites) // SITES_A_STEP):
            words = writer.rng.gamma(3, WORDS_A_SITE / 3, len(step)).clip(30, 7000).astype(int)
            topics = np.repeat([topic_of[site] for site in step], PAGES_A_SITE)
            texts = writer.texts(topics, np.repeat(words // PAGES_A_SITE, PAGES_A_SITE))
            total += sum(map(len, texts))
            pages = [b"<!doctype html><meta charset=utf-8><p>%b</p>" % text for text in texts]
            with store.transaction() as db:
                for i, site in enumerate(step.tolist()):
                    save_pages(db, site, pages[i * PAGES_A_SITE : (i + 1) * PAGES_A_SITE])
                store.mark_changed()
    return total
