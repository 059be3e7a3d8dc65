"""`categorize` and the object behind it, which keeps a directory open for many calls."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import crawler
import indexer
from crawler import BUILTIN, Store, batches_by_size
from indexer import Index

from ..corpora.settings import CorpusSettings
from ..features.encoders import Encoder, load_encoder
from .addresses import address_words
from .answers import Level, answers
from .fetching import Fetcher
from .inputs import Input, described, read_inputs
from .model.examples import MAX_CHARACTERS, catalog_of
from .model.storage import model_for
from .settings import FETCH_OPTIONS, CategorySettings

Record = dict[str, Any]
Location = str | os.PathLike[str]

INPUTS_A_CRAWL = 20_000  # the crawler needs thousands of sites at once to be fast
BYTES_AT_ONCE = 30_000_000
TEXTS_AT_ONCE = 500


def categorize(
    inputs: Any, kb: Location | Index = BUILTIN, *, encoder: Location | Encoder | None = None, **options: Any
) -> list[Record]:
    """A record for each input, in order, as `odpkit categorize --json` prints it.

    `inputs` is a list of texts, URLs and `Path`s, a data frame, or the path of a table, folder, web archive
    or crawled knowledge base. The options are those of `CategorySettings`, the columns of a table, and
    `allow_private` and the other options that say how a crawl fetches.
    """
    return [record for group in Categorizer(kb, encoder).stream(inputs, **options) for record in group]


class Categorizer:
    """Files texts and sites under a directory's topics. An index's first use learns from its listings."""

    def __init__(self, kb: Location | Index = BUILTIN, encoder: Location | Encoder | None = None) -> None:
        if kb == "none":
            raise crawler.InputError("The categories come from a directory; name one, or leave --kb out.")
        self.index = kb if isinstance(kb, Index) else Index.open(kb)
        self._model = model_for(self.index, None if encoder is None else load_encoder(encoder))

    def rank(self, texts: Sequence[str], **options: Any) -> list[list[Record]]:
        """The `categories` of each text. Nothing is fetched, even if a text is a URL."""
        return self._rank(texts, CategorySettings.of(**options))

    def stream(self, inputs: Any, **options: Any) -> Iterator[list[Record]]:
        """The records of `categorize`, in groups, each as soon as it is known."""
        fetching = {name: options.pop(name) for name in FETCH_OPTIONS if name in options}
        columns = CorpusSettings.take(options)
        settings = CategorySettings.of(**options)
        with Fetcher(pages=settings.pages, **fetching) as fetcher:
            for group in read_inputs(inputs, settings, **columns):
                for chunk in batches_by_size(group, _size, BYTES_AT_ONCE):
                    for batch in batches_by_size(fetcher.fetched(chunk), _size, BYTES_AT_ONCE):
                        yield self._records(batch, settings)

    def _records(self, inputs: list[Input], settings: CategorySettings) -> list[Record]:
        texts = [each.text for each in inputs]
        records: list[Record] = [{"id": each.id} for each in inputs]
        sites = {row: each for row, each in enumerate(inputs) if each.url or each.bundle}
        for row, text, listed in self._read_sites(sites) if sites else ():
            texts[row] = text
            cut = ("/".join(topic.split("/")[: (settings.depth or len(topic)) + 1]) for topic in listed)
            if url := sites[row].url:
                records[row] |= {"url": url, "outcome": sites[row].outcome, "listed": sorted({*cut})}
        return [
            each | {"categories": found}
            for each, found in zip(records, self._rank(texts, settings), strict=True)
        ]

    def _read_sites(self, sites: dict[int, Input]) -> Iterator[tuple[int, str, list[str]]]:
        """Each site's text, and the topics that list it. A dead site has only what is said about it."""
        listings: dict[int, list[crawler.KnownListing]] = {row: [] for row in sites}
        bundles = {row: site.bundle for row, site in sites.items()}
        with ExitStack() as stack:
            if kb := catalog_of(self.index):
                store = stack.enter_context(Store(kb))
                for row, site in sites.items():
                    listings[row] = crawler.listings_at(store, site.url) if site.url else []
                    if listings[row] and not site.bundle:
                        bundles[row] = crawler.read_pages(store, listings[row][0].site_id).bundle
        pages = indexer.site_texts(bundles.items(), MAX_CHARACTERS)
        for row, site in sites.items():
            parts = [*filter(None, dict.fromkeys([site.text, described(listings[row]), pages.get(row)]))]
            if parts or site.bundle:
                parts.insert(0, address_words(site.url or "", self._model.profiles.vocabulary))
            yield row, "\n".join(parts), [each.topic for each in listings[row]]

    def _rank(self, texts: Iterable[str], settings: CategorySettings) -> list[list[Record]]:
        ranked = []
        cut = (text[:MAX_CHARACTERS] for text in texts)
        for batch in batches_by_size(cut, lambda text: len(text) + 1000, 1000 * TEXTS_AT_ONCE):
            evidence, chances = self._model.judge(batch)
            found = answers(evidence.shortlist, chances, self._model.profiles.tree, settings)
            for text, known, answer in zip(batch, evidence.known, found, strict=True):
                answered = text.strip() and (known or settings.min_score == 0)
                ranked.append([self._category(text, each, settings) for each in answer] if answered else [])
        return ranked

    def _category(self, text: str, levels: list[Level], settings: CategorySettings) -> Record:
        named = [{"topic": self._model.profiles.tree.topic(node), "score": score} for node, score in levels]
        record: Record = {**named[-1], "levels": named}
        if identifier := self.index.identifiers.get(record["topic"]):
            record["identifier"] = identifier
        if settings.explain:
            record["words"] = self._model.explain(text, levels[-1].node)
        return record


def _size(each: Input) -> int:
    return len(each.text) + len(each.bundle) + BYTES_AT_ONCE // INPUTS_A_CRAWL
