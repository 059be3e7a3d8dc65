"""The main text of an HTML page, block by block."""

import re
from dataclasses import dataclass
from itertools import accumulate
from math import inf

from selectolax.lexbor import LexborHTMLParser

from .blocks import Outline, outline_of, squeezed
from .boilerplate import boilerplate_test
from .parse import parse_html

_MOSTLY_LINKS = 0.6  # of a block's characters
_PHRASE = 25  # characters; the labels of a menu are shorter
_ARTICLE = 600  # characters of prose
_NEARLY_ALL = 0.9
_THIN = 150  # characters; with less, the names of elements may have misled us

_NOTICE = re.compile(
    r"\b(?:we|(?:this|our) (?:web ?)?site) (?:also )?(?:uses?|stores?) (?:\w+ ){0,2}cookies|use of cookies"
    r"|all rights reserved|^(?:copyright (?:©|\(c\)|\d{4})|©)",
    re.I,
)


@dataclass(frozen=True)
class PageText:
    """A page's title, and the text of its paragraphs, headings, list items and table cells."""

    title: str
    blocks: list[str]

    @property
    def text(self) -> str:
        return "\n".join(self.blocks)


def extract_text(html: str | bytes, enough: float = inf) -> PageText:
    """A page without its menus, banners and footers, up to about `enough` characters. Bytes are UTF-8.

    InputError if it is past the parser's limits.
    """
    tree = parse_html(html)
    blocks = _main_blocks(outline_of(tree, boilerplate_test(tree, trusting=True), enough))
    if sum(map(len, blocks)) < _THIN:
        outline = outline_of(tree, boilerplate_test(tree, trusting=False))
        more = _main_blocks(outline)
        if not blocks or sum(map(len, more)) > 3 * _THIN:
            blocks = more or [text for text, _, _ in outline.blocks] or _main_blocks(_everything(tree))
    return PageText(_title(tree), blocks)


def visible_text(html: str | bytes) -> PageText:
    """All of a page's text, boilerplate included."""
    tree = parse_html(html)
    return PageText(_title(tree), [text for text, _, _ in _everything(tree).blocks])


def _everything(tree: LexborHTMLParser) -> Outline:
    return outline_of(tree, lambda _: False)


def _title(tree: LexborHTMLParser) -> str:
    """Stray markup can push the title into the body, but one inside a drawing is not the page's."""
    title = (tree.head and tree.head.css_first("title")) or tree.css_first("title:not(svg *)")
    return squeezed(title.text()) if title else ""


def _main_blocks(outline: Outline) -> list[str]:
    """An article with its headline; or, on any other page, all but the labels of links."""
    blocks = outline.blocks
    prose = [linked < _MOSTLY_LINKS * len(text) for text, linked, _ in blocks]
    if article := _article(outline, prose):
        headline = [at for at in outline.headlines if at < article.start][-1:]
        kept = [blocks[at][0] for at in (*headline, *article) if prose[at]]
    else:
        kept = [
            text
            for (text, linked, links), is_prose in zip(blocks, prose, strict=True)
            if is_prose or linked >= _PHRASE * links
        ]
    return [text for text in kept if not _is_notice(text)]


def _article(outline: Outline, prose: list[bool]) -> range | None:
    """The innermost element that is worth nearly as much as the best one: prose adds, and links take away."""
    worth = [
        max(0, len(text) - linked - 20) if is_prose else -min(linked, 50)
        for (text, linked, _), is_prose in zip(outline.blocks, prose, strict=True)
    ]
    before = [0, *accumulate(worth)]
    sections = [*outline.sections, (0, len(worth))]
    values = [before[end] - before[start] for start, end in sections]
    best = max(values)
    if best < max(_ARTICLE, sum(each for each in worth if each > 0) / 2):
        return None
    return next(
        range(*each) for each, value in zip(sections, values, strict=True) if value >= _NEARLY_ALL * best
    )


def _is_notice(text: str) -> bool:
    """A cookie or copyright notice. The plain tests spare most blocks the pattern."""
    if len(text) > 400 or not ("ookies" in text or "ight" in text or "©" in text):
        return False
    return _NOTICE.search(text) is not None
