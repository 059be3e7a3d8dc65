"""A page as a reader sees it: blocks of text, and which of them are its content."""

from codecs import BOM_UTF8
from html import unescape
from typing import Any, NamedTuple

import numpy as np

from crawler import InputError

from . import boilerplate
from .scan import layout, tokenizer
from .scan.vocabulary import ATTRIBUTES, ENTITIES, TAGS, WORDS

MAX_BYTES = 32_000_000
COMPILED_FROM_BYTES = 1_000_000  # of HTML, which plain Python reads in the time that numba takes to load


class Outline(NamedTuple):
    title: str
    description: str
    blocks: list[str]  # paragraphs, headings, list items, table cells
    is_content: list[int]  # for each block
    has_plain_text: list[bool]  # outside links, buttons and labels


def outline_of(html: bytes, job_size: float) -> Outline:
    """Read a page in UTF-8, one of a job of `job_size` bytes. InputError if it is past a limit."""
    if len(html) > MAX_BYTES:
        raise InputError(f"A page has over {MAX_BYTES:,} bytes; split it into several.")
    html = html.removeprefix(BOM_UTF8)
    array = np.frombuffer(html, np.uint8)
    data: Any = html
    tokenize, lay_out, mark_content = tokenizer.tokenize, layout.lay_out, boilerplate.mark_content
    if max(len(html), job_size) >= COMPILED_FROM_BYTES:
        from ..kernels import html_scan

        data, (tokenize, lay_out, mark_content) = array, html_scan.STEPS

    tokens = np.empty((2 * np.count_nonzero(array == ord("<")) + 1, 4), np.int64)
    count = tokenize(data, TAGS, ATTRIBUTES, WORDS, tokens)
    if count < 0:
        raise InputError(f"A page has a tag with over {tokenizer.MAX_ATTRIBUTES:,} attributes; remove some.")

    text, head = np.empty(len(html) + count, np.uint8), np.zeros((2, 2), np.int64)
    blocks, elements = np.empty((count, 4), np.int64), np.empty((count, 3), np.int64)
    stack = np.empty((layout.MAX_DEPTH + 1, 4), np.int64)
    size, block_count, element_count = lay_out(
        data, tokens[:count], ENTITIES, stack, text, blocks, elements, head
    )
    if size < 0:
        raise InputError(f"A page nests its elements over {layout.MAX_DEPTH:,} deep; close its tags.")

    blocks, notes = blocks[:block_count], np.zeros((block_count + 1, len(boilerplate.NOTES)), np.int64)
    mark_content(blocks, elements[:element_count], notes)
    title, description = (squeezed(unescape(html[a:b].decode(errors="replace"))) for a, b in head.tolist())
    return Outline(
        title,
        description,
        str(text[:size].data, "utf-8", "replace").split("\n")[1:],
        (notes[:-1, boilerplate.MARKS] & boilerplate.KEPT).tolist(),
        (blocks[:, layout.LINKED] < blocks[:, layout.SIZE]).tolist(),
    )


def squeezed(text: str) -> str:
    """With one space between words, and none at the ends."""
    return " ".join(text.split())
