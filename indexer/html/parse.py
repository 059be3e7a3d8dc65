"""Parsing HTML within limits. The standard's tree builder takes time in tags times depth."""

import re
from codecs import BOM_UTF8
from collections import defaultdict

import numpy as np
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from crawler import InputError

from ..text.tokenizers import utf8

MAX_BYTES = 32_000_000
MAX_DEPTH = 2_000
_FEW_OPEN = 1000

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


def parse_html(html: str | bytes) -> LexborHTMLParser:
    """Parse text or UTF-8 as a browser with scripts turned off would. InputError if too long or too deep."""
    data = (utf8(html) if isinstance(html, str) else html).removeprefix(BOM_UTF8)
    if len(data) > MAX_BYTES:
        raise InputError(f"A page has over {MAX_BYTES:,} bytes; split it into several.")
    if not _plainly_shallow(data):
        # Unclosed formatting is copied into every later paragraph, but only three times over if it is alike.
        data = _FORMATTING.sub(rb"<\1>", data)
        if _too_deep(data):
            raise InputError(f"A page nests its elements over {MAX_DEPTH:,} deep; close its tags.")
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)


def _plainly_shallow(html: bytes) -> bool:
    """Whether few tags are open at any one time, and nearly all have an end tag of the same initial."""
    data = np.frombuffer(html, np.uint8)
    tags = np.flatnonzero(data[:-2] == ord("<"))
    if len(tags) <= _FEW_OPEN:
        return True
    closing = data[tags + 1] == ord("/")
    steps = np.where(closing, -1, 1)
    unclosed = np.bincount(data[tags + 1 + closing] | 32, steps).clip(0).sum()
    return bool(max(unclosed, steps.cumsum().max()) <= _FEW_OPEN)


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
