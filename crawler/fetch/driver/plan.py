"""Which sites a run visits, and in what order. Millions of them take seconds, and a few bytes each."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...catalog.topics import kept_branch, resolve_topic
from ...store import planning
from ...store.planning import SiteState
from ...store.store import Store
from ..settings import CrawlSettings, seconds_in

Ids = NDArray[np.int32]
Mask = NDArray[np.bool_]

_GOLDEN_RATIO = (5**0.5 - 1) / 2


@dataclass(frozen=True)
class Plan:
    sites: Ids  # by host, the hosts with most sites first
    bounds: Ids  # where each host's sites begin, and where the last one's end
    excluded: Ids  # pending sites that only dropped branches list
    included: Ids  # the reverse: excluded sites that are now wanted

    def hosts(self) -> Iterator[Ids]:
        for number in range(len(self.bounds) - 1):
            yield self.sites[self.bounds[number] : self.bounds[number + 1]]


def plan_run(store: Store, settings: CrawlSettings) -> Plan:
    host, state = planning.site_states(
        store,
        visited_before=-1 if settings.refresh is None else time.time() - seconds_in(settings.refresh),
        outcomes=settings.retry,
        pages=settings.pages,
        unrecorded_limit=store.recall("unrecorded_page_limit", CrawlSettings.pages),
    )
    kept_topic, chosen_topic = _topics(store, settings)
    listed, kept, chosen = (np.zeros(len(state), bool) for _ in range(3))
    sampled: list[NDArray[np.int64]] = []
    for site, topic, own in planning.listed_sites(store, len(state), len(chosen_topic)):
        listed[site] = True
        wanted = kept_topic[topic] | (own == 1)
        kept[site[wanted]] = True
        wanted &= chosen_topic[topic]
        chosen[site[wanted]] = True
        if settings.limit is not None:
            sampled.append(np.stack([site[wanted], topic[wanted]]))
    due = chosen & (state != SiteState.SETTLED)
    if sampled and settings.limit is not None:
        site, topic = np.hstack(sampled)
        order = _spread(store, site, topic)
        tried_first = order[np.argsort(state[order] < SiteState.DUE_AGAIN, kind="stable")]
        due[tried_first[settings.limit :]] = False
    excluded, included = listed & ~kept & (state == SiteState.PENDING), chosen & (state == SiteState.EXCLUDED)
    return Plan(*_by_host(_ids(due), host, state), _ids(excluded), _ids(included))


def _ids(mask: Mask) -> Ids:
    return np.flatnonzero(mask).astype(np.int32)


def _topics(store: Store, settings: CrawlSettings) -> tuple[Mask, Mask]:
    """By id: the topics of the Open Directory that are kept, and the topics under --under."""
    size = planning.topic_bound(store)
    under, include = (
        tuple(resolve_topic(each, (path for path, _ in planning.topics_below(store, size))) for each in typed)
        for typed in (settings.under, settings.include)
    )
    language, named = store.recall("language", "en"), under + include
    # To name a dropped branch is to ask for it; to name a branch above it is not.
    asked = tuple(path for path in named if not kept_branch(path, language=language))
    prefixes = tuple(path + "/" for path in under or ("Top",))
    kept, chosen = np.zeros(size, bool), np.zeros(size, bool)
    for path, topic in planning.topics_below(store, size):
        kept[topic] = kept_branch(path, language=language, include=asked)
        chosen[topic] = (path + "/").startswith(prefixes)
    return kept, chosen


def _spread(store: Store, site: NDArray[np.int64], topic: NDArray[np.int64]) -> NDArray[np.int64]:
    """Order sites so that every beginning is a fair sample: one from each topic, then a second, and so on.

    Within a round, multiples of the golden ratio scatter the topics evenly over the tree.
    """
    by_path = planning.topics_by_path(store)
    by_path = by_path[np.isin(by_path, topic)]
    scatter = np.zeros(topic.max(initial=0) + 1)
    scatter[by_path] = np.arange(len(by_path)) * _GOLDEN_RATIO % 1
    grouped = np.argsort(topic, kind="stable")
    site, topic = site[grouped], topic[grouped]
    rounds = np.arange(len(topic)) - np.searchsorted(topic, topic)
    site = site[np.argsort(rounds + scatter[topic])]
    distinct: NDArray[np.int64] = site[np.sort(np.unique(site, return_index=True)[1])]
    return distinct


def _by_host(due: Ids, host: Ids, state: NDArray[np.int8]) -> tuple[Ids, Ids]:
    """Group sites by host. Hosts with new sites go before those with only revisits, large before small."""
    sizes = np.bincount(host[due]).astype(np.int32)
    has_new = np.zeros(len(sizes), bool)
    has_new[host[due[state[due] < SiteState.DUE_AGAIN]]] = True
    ranked = np.argsort(-(sizes + has_new * np.int32(len(due))), kind="stable")[: np.count_nonzero(sizes)]
    rank = np.zeros(len(sizes), np.int32)
    rank[ranked] = np.arange(len(ranked))
    bounds = np.concatenate([[0], np.cumsum(sizes[ranked])]).astype(np.int32)
    return due[np.argsort(rank[host[due]], kind="stable")], bounds
