"""Brings the cache of counts up to date with the catalog: the only step of a build that reads text."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

from crawler import Crashed, Executor, Store, fan_out, read_bundle

from .analysis import CRASHED, Counted, Source, count_sources
from .analyzer import Analyzer
from .batches import batches_by_size
from .cache import CountCache
from .catalog import Catalog, source_size

BATCH_BYTES = 12_000_000
BATCH_SECONDS = 120


def refresh_counts(
    cache: CountCache,
    store: Store,
    catalog: Catalog,
    wanted: NDArray[np.int64],
    executor: Executor,
    analyzer: Analyzer,
    filtered: bool,
) -> int:
    """Forget the parts that are gone or changed, and count the `wanted` ones that are then missing.

    Parts of a dropped branch stay, for the day that it is included again. Returns how many were counted.
    """
    cache.load_words()
    keys, hashes = catalog.hashes()
    cached = cache.parts()
    place = np.searchsorted(keys, cached["key"]).clip(max=len(keys) - 1)
    valid = (keys[place] == cached["key"]) & (hashes[place] == cached["content_hash"])
    cache.forget(cached["key"][~valid])
    missing = np.isin(keys, wanted, kind="sort")
    missing[place[valid]] = False

    batches = batches_by_size(catalog.sources(store, keys[missing]), source_size, BATCH_BYTES)
    with tqdm(total=int(missing.sum()), desc="Analyzing", unit=" parts", disable=None, leave=False) as bar:
        for sources, counted in _count(batches, executor, analyzer, filtered):
            cache.add(sources, counted)
            bar.update(len(sources))
    cache.filled()
    return int(missing.sum())


def _count(
    batches: Iterable[list[Source]], executor: Executor, analyzer: Analyzer, filtered: bool
) -> Iterator[tuple[list[Source], Counted]]:
    """Count on the workers. A site that crashes them is counted without the pages that do so alone."""
    task = partial(count_sources, analyzer=analyzer, filtered=filtered)
    run = partial(fan_out, executor, task, timeout=BATCH_SECONDS)
    crashed: list[Source] = []
    for sources, counted in run(batches):
        if isinstance(counted, Crashed):
            crashed += sources
        else:
            yield sources, counted
    for source in crashed:
        urls = [page.url for page in read_bundle(source.bundle)] if source.bundle else []
        every = frozenset(range(len(urls)))
        trials = run([source._replace(skip=every - {page})] for page in every)
        guilty = [every - trial.skip for (trial,), result in trials if isinstance(result, Crashed)]
        ((_, counted),) = run([[source._replace(skip=frozenset().union(*guilty))]])
        if isinstance(counted, Crashed):
            nothing = task([Source(source.key, source.content_hash)])
            counted = nothing._replace(left_out=[[(url, CRASHED) for url in urls or [""]]])
        yield [source], counted
