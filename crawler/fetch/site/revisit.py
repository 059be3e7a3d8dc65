"""What a revisit keeps. A stored page gives way only to a real new version of itself, never to a stand-in.

A stand-in is what a server sends with status 200 while it cannot serve a page: "back soon", "too many
connections". It can say anything in any language, so it is known mostly by what it has lost.
"""

import re
from typing import NamedTuple

from ...common.html_scan import rough_text
from ...common.urls import web_url
from . import links
from .page import Page
from .scope import Place, place_of
from .state import SearchState

_SHORT = 150  # distinct words
_APOLOGY = re.compile(
    r"(?:down|closed|offline) for|(?:under(?:going)?|scheduled|planned) maintenance|maintenance mode"
    r"|under construction|be (?:right )?back (?:soon|shortly)|temporarily (?:un|down|offline)|try again later"
    r"|service unavailable|too many connections|database (?:connection|error)|(?:fatal|server) error"
)


class _Version(NamedTuple):
    words: set[str]  # outside links and menus
    apologises: bool
    has_links: bool  # to other pages of its host


def _read(page: Page) -> _Version:
    html, here = page.html(), place_of(page.info.url)
    prose = rough_text(html, ("a", "nav", "footer"))[:50_000]
    text = f"{page.title.decode(errors='replace')} {prose}".lower()
    urls = filter(None, (web_url(each, page.info.url) for each, _ in links.find_links(html)))
    has_links = any(
        each.host == here.host and each != here and each[1:] != ("", frozenset())
        for each in map(place_of, urls)
    )
    words = set(re.findall(r"[\u3040-\u9fff]|[^\W\d]+", text))
    return _Version(words, len(words) < _SHORT and bool(_APOLOGY.search(text)), has_links)


def merge(state: SearchState, *, lasting: bool) -> tuple[list[Page], list[Page]]:
    """The pages to store, and the stand-ins that were held back."""
    held_back = _stand_ins(state.pages, state.previous, lasting)
    if held_back and held_back[0] is state.pages[0]:
        return list(state.previous.values()), held_back  # while the home page is out, a 404 proves nothing
    pages = [
        state.previous[page.replaces] if page.replaces and page in held_back else page for page in state.pages
    ]
    accounted_for = state.gone | {page.replaces for page in state.pages}
    pages += (old for place, old in state.previous.items() if place not in accounted_for)
    distinct = {place_of(page.info.url): page for page in pages if page.keep and not page.duplicate}
    return list(distinct.values()), held_back


def _stand_ins(pages: list[Page], previous: dict[Place, Page], lasting: bool) -> list[Page]:
    """The pages of a revisit that are no true successors of those that they would replace.

    `lasting` says that the site has looked like this for over a week. A page that has merely lost its text
    or its links is then taken for what the site now is.
    """
    changed = [
        (page, _read(page), _read(old), old)
        for page in pages
        if page.replaces and (old := previous[page.replaces]).body.read() != page.body.read()
    ]
    rewritten = [new for _, new, was, _ in changed if _share(was.words, new.words) < 0.5][:20]
    nothing_new = all(page.replaces for page in pages)
    found = []
    for page, new, was, old in changed:
        unlike, short = _share(was.words, new.words) < 0.5, len(new.words) < _SHORT
        twins = (each for each in rewritten if each is not new)
        has_twin = page.repeats(pages) or (unlike and any(_alike(each.words, new.words) for each in twins))
        shared = page.duplicate or (has_twin and nothing_new and (unlike or not new.has_links))
        lost_links = was.has_links and not new.has_links and (short or len(pages) > 1)
        shrank = short and len(new.words) < len(was.words) / 2
        lost_text = shrank and ((page.title != old.title and nothing_new) or not new.has_links)
        certain = (new.apologises and not was.apologises) or (shared and short)
        if certain or (not lasting and (shared or (unlike and (lost_links or lost_text)))):
            found.append(page)
    return found


def _alike(a: set[str], b: set[str]) -> bool:
    return min(_share(a, b), _share(b, a)) > 0.8


def _share(words: set[str], within: set[str]) -> float:
    return len(words & within) / len(words) if words else 1.0
