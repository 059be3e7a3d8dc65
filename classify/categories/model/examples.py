"""The texts that a directory's topics are learned from."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from xxhash import xxh3_64_intdigest

import crawler
import indexer
from crawler import StorageError, Store
from indexer import Index

from .tree import Numbers, Tree
from .weights import Filing

MAX_CHARACTERS = 20_000  # of any one text
LISTING_CHARACTERS = 300_000_000  # of all listings together
SITE_CHARACTERS, MAX_SITES = 60_000_000, 40_000  # a larger crawl is sampled
ATTRIBUTES, MAX_REPEATS = 200, 8  # in the text that stands for a concept of a pack
SYNONYMS = "Top/Reference/Thesauri/"  # the built-in directory's lists of near-synonyms are no subjects


class Examples(NamedTuple):
    tree: Tree
    texts: list[str]
    filing: Filing

    @classmethod
    def of(cls, filed: Iterable[tuple[str, str]]) -> Self:
        """From pairs of topic and text.

        A text that is filed under several topics is one example, so that it is no counterexample to itself.
        """
        topics, texts, named = [], [], set()
        for topic, text in filed:
            named.add(topic)
            if text:
                topics.append(topic)
                texts.append(text)
        tree = Tree.of(named)
        hashes = np.fromiter((xxh3_64_intdigest(text.encode()) for text in texts), np.uint64)
        _, firsts, rows = np.unique(hashes, return_index=True, return_inverse=True)
        return cls(tree, [texts[at] for at in firsts.tolist()], Filing.of(rows, tree.leaves_of(topics)))


def catalog_of(index: Index) -> Path | None:
    """The knowledge base that an index was built in. A pack, or a copy of a build, has none."""
    kb = index.folder.parent.parent
    return (
        kb
        if index.folder.is_dir() and index.folder.parent.name == "index" and (kb / "crawl.db").is_file()
        else None
    )


def read_examples(index: Index, is_builtin: bool = False) -> Examples:
    kb = catalog_of(index)
    filed = _listings(kb, index) if kb else _attributes(index)
    examples = Examples.of(pair for pair in filed if not (is_builtin and pair[0].startswith(SYNONYMS)))
    if len(examples.tree) == 1:
        raise StorageError("The index has no topic with listings; run `odpkit import`, then `odpkit index`.")
    return examples


def _listings(kb: Path, index: Index) -> Iterator[tuple[str, str]]:
    """Each listing's concept, and its text together with the opening of its site's."""
    with Store(kb) as store:
        snapshot = crawler.read_snapshot(store)
        concepts = {id: found for id, path in snapshot.topics.items() if (found := index.concept_of(path))}
        listings = snapshot.listings[np.isin(snapshot.listings["topic"], [*concepts])]
        ids, topics, sites = (np.ascontiguousarray(listings[field]) for field in ("id", "topic", "site"))
        pages = _site_texts(store, snapshot.sites["id"][np.isin(snapshot.sites["id"], sites)])
        limit = min(MAX_CHARACTERS, max(200, LISTING_CHARACTERS // (1 + len(ids))))
        for id, text in indexer.listing_texts(store, ids, limit):
            at = ids.searchsorted(id)
            yield concepts[topics[at]], f"{text}\n{pages.get(sites[at], '')}".strip()


def _site_texts(store: Store, ids: Numbers) -> dict[int, str]:
    ids = ids[:: 1 + len(ids) // MAX_SITES]
    bundles = ((id, bundle) for id, _, _, bundle in crawler.site_bundles(store, ids))
    return indexer.site_texts(bundles, min(MAX_CHARACTERS, SITE_CHARACTERS // (1 + len(ids))))


def _attributes(index: Index) -> Iterator[tuple[str, str]]:
    """With no listings at hand, a concept's text is its heaviest attributes, the commoner ones repeated."""
    vectors = index.postings.tocsc()
    for concept, (start, end) in zip(index.concepts, pairwise(vectors.indptr), strict=True):
        if index.topics_of(concept):
            heaviest = start + np.argsort(-vectors.data[start:end])[:ATTRIBUTES]
            terms = vectors.indices[heaviest]
            frequencies = vectors.data[heaviest] / index.idf[terms].clip(1e-3)
            repeats = (frequencies / frequencies.min(initial=np.inf)).round().clip(1, MAX_REPEATS).astype(int)
            yield concept, ", ".join(map(index.words.__getitem__, terms.repeat(repeats).tolist()))
