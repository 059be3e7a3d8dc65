"""`crawl --from`: a catalog's sites, filled from archive files with no network."""

import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np

from ..common.errors import InputError
from ..common.urls import host_key
from ..fetch.driver.plan import plan_run
from ..fetch.driver.recorder import new_visit
from ..fetch.outcomes import DOUBTFUL, TEMPORARY, Outcome
from ..fetch.settings import CrawlSettings
from ..fetch.site.state import Visit
from ..readers.archives import is_pipe
from ..store import sites
from ..store.store import Store
from .captures import Captures
from .replay import DEAD, forget_junk, replay

log = logging.getLogger(__name__)

MAX_PASSES = 3  # over the files; each further one is for the hosts to which sites have moved


def visits_from_files(
    store: Store, settings: CrawlSettings, files: Sequence[str | os.PathLike[str]], when: float
) -> Iterator[Visit]:
    """The ended visits of the due or dead sites that the files hold. All files are read first."""
    if any(str(file) == "-" or is_pipe(file) for file in files):
        raise InputError("A web archive may have to be read twice, so it cannot be a pipe; give its path.")
    plan = plan_run(store, replace(settings, retry=(*settings.retry, *DEAD)))
    due = np.zeros(plan.sites.max(initial=0) + 2, bool)  # the last stands for any later site
    due[plan.sites] = True
    with closing(Captures(files, when, settings.page_bytes)) as captures:
        captures.gather(sites.host_names(store))
        archived = (site for host in captures.hosts() for site in sites.sites_of_host(store, host))
        waiting: Iterable[int] = (site for site in archived if due[min(site, len(due) - 1)])
        for passes in range(1, MAX_PASSES + 1):
            moved: dict[int, str] = {}
            for site in waiting:
                visit = new_visit(store, site, settings.pages)
                if visit.outcome or not _may_replace(visit, settings):
                    continue
                replay(visit, captures.get, captures, captures.pages_of(visit.url))
                if _is_news(visit):
                    visit.pack()
                    yield visit
                elif visit.outcome is None and captures.passed_over(host := host_key(visit.needs)):
                    moved[site] = host
            if not moved or passes == MAX_PASSES:
                break
            log.info("Reading the archives again, for %d sites that moved to other hosts.", len(moved))
            captures.gather(set(moved.values()))
            waiting = moved


def _may_replace(visit: Visit, settings: CrawlSettings) -> bool:
    """Pages from the live site give way to archived ones only when the user asks for a revisit."""
    forget_junk(visit)
    live = visit.previous and not all(page.source for page in visit.previous.infos)
    return not live or settings.refresh is not None or bool(settings.retry)


def _is_news(visit: Visit) -> bool:
    """An archive's word counts if it gives pages, or if it is certain and the site was never visited."""
    certain = visit.outcome and visit.outcome not in TEMPORARY and visit.outcome not in DOUBTFUL
    return visit.outcome is Outcome.DONE or bool(certain and visit.first)
