"""The main text of an HTML page, block by block."""

import re
from dataclasses import dataclass
from itertools import compress
from math import inf

from ..text.tokenizers import utf8
from .embedded import embedded_text
from .outline import Outline, outline_of

_DESCRIPTION_WORDS = 30
THIN = 150  # characters; a page with fewer may keep its text elsewhere

_NOTICE = re.compile(
    r"(?:this|our) (?:web ?)?site (?:also )?(?:uses|stores) (?:\w+ ){0,2}cookies|use of cookies"
    r"|\bwe (?:also )?(?:use|store) (?:\w+ ){0,2}cookies.*(?:site|experience|content|traffic|privacy|policy)"
    r"|^.{0,80}all rights reserved|^(?:copyright (?:©|\(c\)|\d{4})|©)"
    r"|(?:enable|turn on|(?:site|page|app|show|feature) requires) javascript"
    r"|javascript (?:is |must be )?(?:required|disabled|enabled)"
    r"|your (?:web )?browser (?:does not|doesn.t) support",
    re.I,
)
_NOTICE_HINTS = "ookies", "ights ", "opyright", "©", "avaScript", "avascript", "rowser do"


@dataclass(frozen=True)
class PageText:
    """A page's title, and the text of its description, paragraphs, headings, list items and table cells."""

    title: str
    blocks: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)


def extract_text(html: str | bytes, *, job_size: float | None = None) -> PageText:
    """A page without its menus, banners and footers. Bytes are UTF-8. InputError if it is past a limit.

    `job_size` is the bytes of all the pages that will be read, by default of 500 like this one. A small job
    is spared the loading of numba.
    """
    data = utf8(html) if isinstance(html, str) else html
    return main_text(data, outline_of(data, 500 * len(data) if job_size is None else job_size))


def visible_text(html: str | bytes) -> PageText:
    """All of a page's text, boilerplate included."""
    page = outline_of(utf8(html) if isinstance(html, str) else html, inf)
    return PageText(page.title, page.blocks)


def main_text(html: bytes, page: Outline) -> PageText:
    blocks = _without_notices([*compress(page.blocks, page.is_content)])
    if sum(map(len, blocks)) < THIN:
        blocks = blocks or _without_notices(page.blocks)
        blocks += [each for each in embedded_text(html) if each not in (page.title, page.description)]
    if _says_more(page.description, blocks):
        blocks.insert(0, page.description)
    return PageText(page.title, blocks)


def _says_more(description: str, blocks: list[str]) -> bool:
    """Most articles are described by their own first lines, which need not count twice."""
    text = "\n".join(blocks)
    words = description.split()[:_DESCRIPTION_WORDS]
    return 4 * sum(word.strip(".,…") not in text for word in words) > len(words)


def _without_notices(blocks: list[str]) -> list[str]:
    """Without notices of cookies, copyright and missing JavaScript. Few blocks need the pattern."""
    text = "\n".join(blocks)
    for hint in _NOTICE_HINTS:
        if hint in text:
            blocks = [
                each for each in blocks if not (hint in each and len(each) < 400 and _NOTICE.search(each))
            ]
    return blocks
