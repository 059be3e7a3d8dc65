"""The text that a page keeps outside its blocks. An app's shell or a page of pictures has no other."""

import re
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from itertools import islice

import orjson

from crawler import InputError

from .outline import outline_of, squeezed

_JSON_LD_KEYS = frozenset(
    ["name", "headline", "description", "abstract", "articleBody", "text", "reviewBody", "recipeIngredient"]
)
_HINT = re.compile(rb"ld\+json|(?i:<textarea|\s(?:alt|srcdoc)=)")
_FORMATTING = re.compile(rb"<(?:a|b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/>]", re.IGNORECASE)
_MAX_TAGS = 5000
_MAX_NODES = 200_000  # the standard's tree builder may copy each formatting element after every tag


def embedded_text(html: bytes) -> list[str]:
    """The text of a page's JSON-LD, inline frames and text areas, and the descriptions of its pictures."""
    tags = html.count(b"<")
    if tags > _MAX_TAGS or not _HINT.search(html):
        return []
    if next(islice(_FORMATTING.finditer(html), _MAX_NODES // (tags + 1), None), None):
        return []
    from selectolax.lexbor import LexborHTMLParser

    tree = LexborHTMLParser(html)
    found: list[str] = []
    for script in tree.css('script[type="application/ld+json" i]'):
        with suppress(orjson.JSONDecodeError):
            found += _described(orjson.loads(script.text()))
    found += [frame.attributes["srcdoc"] or "" for frame in tree.css("iframe[srcdoc]")]
    blocks = [block for markup in found for block in _blocks(markup)]
    blocks += [area.text() for area in tree.css("textarea")]
    blocks += [picture.attributes["alt"] or "" for picture in tree.css("img[alt], area[alt]")]
    return [*dict.fromkeys(filter(None, map(squeezed, blocks)))]


def _blocks(markup: str) -> list[str]:
    with suppress(InputError):
        return outline_of(markup.encode(), job_size=0).blocks
    return []


def _described(data: object) -> Iterator[str]:
    """The strings under the keys with which schema.org describes a thing, at any depth."""
    pending = [("", data)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, dict):
            pending += reversed(value.items())
        elif isinstance(value, list):
            pending += [(key, each) for each in reversed(value)]
        elif isinstance(value, str) and key in _JSON_LD_KEYS:
            yield unescape(value)
