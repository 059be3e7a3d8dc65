"""Parsing HTML within limits. The standard's tree builder takes time in tags times depth."""

import re
from collections import defaultdict

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler import InputError

from .words import utf8

MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 2_000
_FEW_TAGS = 6_000  # parsed in a fraction of a second, however they nest

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+>", re.I | re.S
)
_VOID = frozenset(
    ["area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "wbr"]
)
_ENDED_BY_NAMESAKE = frozenset(["a", "dd", "dt", "li", "option", "p", "td", "th", "tr"])
_SCOPES = ("dl", "ol", "table", "ul")


def parse_html(html: str) -> LexborHTMLParser:
    """Parse as a browser with scripts turned off would; InputError if the page is too long or too deep."""
    if len(html) > MAX_CHARACTERS:
        raise InputError(f"A page has over {MAX_CHARACTERS:,} characters; split it into several.")
    data = utf8(html.removeprefix("\N{BYTE ORDER MARK}"))
    if np.count_nonzero(np.frombuffer(data, np.uint8) == ord("<")) > _FEW_TAGS and _too_deep(html):
        raise InputError(f"A page nests its elements over {MAX_DEPTH:,} deep; close its tags.")
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)


def _too_deep(html: str) -> bool:
    """Follow the stack of open elements, roughly and in linear time."""
    stack: list[str] = []
    depths: defaultdict[str, list[int]] = defaultdict(list)  # of the open elements of each name
    for _, closing, name in _TAG.findall(html):
        name = name.lower()
        if not name or name in _VOID:
            continue
        earlier = depths[name]
        if earlier and (
            closing
            or (name in _ENDED_BY_NAMESAKE and all(depths[each][-1:] < earlier[-1:] for each in _SCOPES))
        ):
            for _ in range(len(stack) - earlier[-1]):
                depths[stack.pop()].pop()
        if not closing:
            earlier.append(len(stack))
            stack.append(name)
            if len(stack) > MAX_DEPTH:
                return True
    return False
