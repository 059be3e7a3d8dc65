"""A page as a reader sees it: blocks of text, and the elements that hold them."""

from codecs import BOM_UTF8
from dataclasses import dataclass
from html import unescape
from typing import Any

import numpy as np
from numpy.typing import NDArray

from crawler import InputError

from .scan import layout, tokenizer
from .scan.vocabulary import ATTRIBUTES, ENTITIES, TAGS, WORDS

Column = NDArray[np.int64]

MAX_BYTES = 32_000_000
COMPILED_FROM_BYTES = 1_000_000  # of HTML, which plain Python reads in the time that numba takes to load


@dataclass(frozen=True)
class Outline:
    """Sizes are in bytes of UTF-8, and traits are the bits of `scan.traits`."""

    title: str
    description: str
    text: str  # a line for each block
    size: Column  # of each block
    linked: Column  # how much of that is in links, buttons and labels
    links: Column  # and in how many
    within: Column  # the traits of the elements around it
    first: Column  # block of each element, inner elements first
    end: Column
    traits: Column

    @property
    def blocks(self) -> list[str]:
        return self.text.split("\n") if self.text else []

    def has(self, traits: int) -> NDArray[np.bool_]:
        """Which blocks are within an element that has one of these traits."""
        return (self.within & traits).astype(bool)

    def totals(self, values: NDArray[np.integer | np.bool_]) -> Column:
        """For each element, the sum of the values of its blocks."""
        sums = np.zeros(len(values) + 1, np.int64)
        np.add.accumulate(values, out=sums[1:], dtype=np.int64)
        return sums[self.end] - sums[self.first]

    def inside(self, elements: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Which blocks lie in any of these elements."""
        room = len(self.size) + 1
        opened = np.bincount(self.first[elements], None, room) - np.bincount(self.end[elements], None, room)
        return opened.cumsum()[:-1] > 0


def outline_of(html: bytes, compiled: bool = True) -> Outline:
    """Read a page in UTF-8. InputError if it is past a limit."""
    if len(html) > MAX_BYTES:
        raise InputError(f"A page has over {MAX_BYTES:,} bytes; split it into several.")
    html = html.removeprefix(BOM_UTF8)
    data: Any = html
    tokenize, lay_out = tokenizer.tokenize, layout.lay_out
    if compiled:
        from ..kernels import html_scan

        data, tokenize, lay_out = np.frombuffer(html, np.uint8), html_scan.tokenize, html_scan.lay_out

    tokens = np.empty((2 * np.count_nonzero(np.frombuffer(html, np.uint8) == ord("<")) + 1, 4), np.int64)
    count = tokenize(data, TAGS, ATTRIBUTES, WORDS, tokens)
    if count < 0:
        raise InputError(f"A page has a tag with over {tokenizer.MAX_ATTRIBUTES:,} attributes; remove some.")
    text, head = np.empty(len(html) + count, np.uint8), np.zeros((2, 2), np.int64)
    blocks, elements = np.empty((count, 4), np.int64), np.empty((count, 3), np.int64)
    size, block_count, element_count = lay_out(data, tokens[:count], ENTITIES, text, blocks, elements, head)
    if size < 0:
        raise InputError(f"A page nests its elements over {layout.MAX_DEPTH:,} deep; close its tags.")
    title, description = (squeezed(unescape(html[a:b].decode(errors="replace"))) for a, b in head.tolist())
    columns = *blocks[:block_count].T.copy(), *elements[:element_count].T.copy()
    return Outline(title, description, str(text[1:size].data, "utf-8", "replace"), *columns)


def squeezed(text: str) -> str:
    """With one space between words, and none at the ends."""
    return " ".join(text.split())
