"""Parsing HTML within limits. The standard's tree builder takes time in tags times depth."""

import re
from collections import defaultdict

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler import InputError

from .words import utf8

MAX_CHARACTERS = 32_000_000
MAX_DEPTH = 2_000
# A page with fewer tags, and fewer of them left open, parses quickly however they nest.
_FEW_TAGS = 12_000
_FEW_OPEN = 600

_TAG = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)|<(/?)([a-z][^\s/<>]*+)[^<>]*+>", re.I | re.S
)
_FORMATTING = re.compile(rb"<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^<>]*+>", re.I)
_NEVER_NESTED = frozenset(b"a area base br col embed hr img input link meta param wbr".split())
_ENDED_BY_NAMESAKE = frozenset(b"dd dt li option p td th tr".split())
_SCOPES = b"dl ol table ul".split()
_END_WHAT_THEY_HOLD = _ENDED_BY_NAMESAKE.union(
    _SCOPES,
    b"article aside blockquote center div footer h1 h2 h3 h4 header nav pre section select svg".split(),
)


def parse_html(html: str) -> LexborHTMLParser:
    """Parse as a browser with scripts turned off would; InputError if the page is too long or too deep."""
    if len(html) > MAX_CHARACTERS:
        raise InputError(f"A page has over {MAX_CHARACTERS:,} characters; split it into several.")
    data = utf8(html.removeprefix("\N{BYTE ORDER MARK}"))
    if not _plainly_harmless(data):
        # Unclosed formatting is copied into every later paragraph, but only three times over if it is alike.
        data = _FORMATTING.sub(rb"<\1>", data)
        if _too_deep(data):
            raise InputError(f"A page nests its elements over {MAX_DEPTH:,} deep; close its tags.")
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)


def _plainly_harmless(html: bytes) -> bool:
    data = np.frombuffer(html, np.uint8)
    seconds = data[1:][np.flatnonzero(data[:-1] == ord("<"))]
    closing = int(np.count_nonzero(seconds == ord("/")))
    return len(seconds) <= _FEW_TAGS and len(seconds) - 2 * closing <= _FEW_OPEN


def _too_deep(html: bytes) -> bool:
    """Follow the stack of open elements, roughly and in linear time."""
    stack: list[bytes] = []
    depths: defaultdict[bytes, list[int]] = defaultdict(list)  # of the open elements of each name
    for _, closing, name in _TAG.findall(html.lower()):
        if not name or name in _NEVER_NESTED:
            continue
        earlier = depths[name]
        if closing:
            ends = earlier and (stack[-1] == name or name in _END_WHAT_THEY_HOLD)
        else:
            ends = name in _ENDED_BY_NAMESAKE and all(depths[each][-1:] < earlier[-1:] for each in _SCOPES)
        if ends:
            for _ in range(len(stack) - earlier[-1]):
                depths[stack.pop()].pop()
        if not closing:
            earlier.append(len(stack))
            stack.append(name)
            if len(stack) > MAX_DEPTH:
                return True
    return False
