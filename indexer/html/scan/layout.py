"""From a page's tokens to its blocks of text, and the elements around them.

It keeps a stack of open elements, as the HTML standard's tree builder does, but never looks far down that
stack, so its time is linear.
"""

import numpy as np
from numpy.typing import NDArray

from . import traits as t
from .characters import BREAK, NEWLINE, NO_GAP, SEAM, SPACE, STYLED_SEAM, write_text
from .lookup import Table

Rows = NDArray[np.int64]

MAX_DEPTH = 2000
MAX_UNCLOSED = 20_000  # formatting elements, each of which a browser would open again in every paragraph
_REACH = 40  # how far down the stack a tag looks for the element that it ends
_INHERITED = t.UNSEEN | t.CONTROL | t.HEADING | t.HEADLINE | t.CELL | t.COLUMN_HEAD | t.MAIN | t.ASIDE

SIZE, LINKED, LINKS, WITHIN = range(4)  # of a block: its bytes, those in controls, controls, inherited traits
FIRST, END, TRAITS = range(3)  # of an element: the span of its blocks, and its traits
NAME = END  # the stack has FIRST, NAME, TRAITS and WITHIN


def lay_out(
    html: bytes,
    tokens: Rows,
    entities: Table,
    stack: Rows,
    text: NDArray[np.uint8],
    blocks: Rows,
    elements: Rows,
    head: Rows,
) -> tuple[int, int, int]:
    """Fill the last four arrays. Returns the sizes of the first three of them, or -1 if the page is too deep.

    `text` gets a newline and then the text of each block, and `blocks` a row for it. `elements` gets a row
    for each element that has several blocks or may be boilerplate, inner ones first. `head` gets the spans
    of the title and the description.
    """
    stack[0, TRAITS] = stack[0, WITHIN] = 0
    size = block_count = element_count = depth = unclosed = last_run = last_traits = 0
    gap, link_depth = BREAK, -1

    for row in range(len(tokens) + 1):  # an imagined last token ends every element
        traits = int(tokens[row, 1]) if row < len(tokens) else t.END
        within = stack[depth, WITHIN]
        if traits & t.TEXT and not within & t.UNSEEN:
            start = size
            gap = gap if gap >= SPACE or last_run > 1 else NO_GAP  # a lone letter may be a drop capital
            size, gap = write_text(html, int(tokens[row, 2]), int(tokens[row, 3]), text, size, gap, entities)
            if size > start:
                if text[start] == NEWLINE:
                    blocks[block_count, SIZE], blocks[block_count, WITHIN] = -1, within
                    blocks[block_count, LINKED] = blocks[block_count, LINKS] = 0
                    block_count += 1
                last_run = size - start - int(text[start] <= 32)
                blocks[block_count - 1, SIZE] += size - start
                if link_depth >= 0 or within & t.CONTROL:
                    blocks[block_count - 1, LINKED] += last_run
                    blocks[block_count - 1, LINKS] += 1
        gap, last_traits = max(gap, _gap_before(traits, last_traits)), traits

        if traits & t.FORMATTING:
            unclosed += -1 if traits & t.END else 1
            if traits & t.ANCHOR:
                link_depth = depth if traits & (t.CONTROL | t.END) == t.CONTROL else -1
        elif traits & (t.TEXT | t.EMPTY | t.RAW):
            is_title = traits & (t.TITLE | t.END) == t.TITLE and not within & t.ASIDE  # not a drawing's
            which, is_wanted = int(not is_title), is_title or (traits & t.META and traits & t.DESCRIPTION)
            if is_wanted and head[which, 0] == head[which, 1]:
                head[which, 0], head[which, 1] = tokens[row, 2], tokens[row, 3]
        else:
            still_open = _still_open(stack, depth, tokens[row, 0], traits) if row < len(tokens) else 0
            while depth > still_open:
                ended, first = stack[depth, TRAITS], stack[depth, FIRST]
                gap = BREAK if ended & t.BLOCK else gap
                if block_count - first > (0 if ended & t.BOILERPLATE else 1):
                    elements[element_count, FIRST], elements[element_count, END] = first, block_count
                    elements[element_count, TRAITS] = ended
                    element_count += 1
                depth -= 1
            link_depth = link_depth if link_depth <= depth else -1
            if not traits & t.END:
                if depth == MAX_DEPTH:
                    return -1, -1, -1
                if traits & t.BOILERPLATE and not traits & t.BLOCK:  # in mid-sentence, a span is always text
                    traits = traits | t.BLOCK if gap == BREAK else traits & ~t.BOILERPLATE
                within = stack[depth, WITHIN] & ~(t.CELL if traits & t.LIST else 0) | traits & _INHERITED
                depth += 1
                stack[depth, NAME], stack[depth, TRAITS] = tokens[row, 0], traits
                stack[depth, WITHIN], stack[depth, FIRST] = within, block_count
    return (size, block_count, element_count) if unclosed <= MAX_UNCLOSED else (-1, -1, -1)


def _gap_before(traits: int, last_traits: int) -> int:
    if traits & (t.BLOCK | t.APART):
        return BREAK if traits & t.BLOCK else SPACE
    if traits & (t.END | t.TEXT) or not last_traits & t.END:
        return NO_GAP
    return SPACE if (traits | last_traits) & t.ANCHOR else STYLED_SEAM if traits & t.STYLED else SEAM


def _still_open(stack: Rows, depth: int, name: int, traits: int) -> int:
    """The depth of the stack once this tag has ended what it ends."""
    if traits & (t.END | t.ENDS_NAMESAKE):
        is_item = traits // t.RANK == t.BLOCK_RANK and not traits & t.END  # <li> ends none of an outer list
        for level in range(depth, max(0, depth - _REACH), -1):
            if stack[level, NAME] == name:
                return level - 1
            around = stack[level, TRAITS]
            if around // t.RANK > traits // t.RANK or (is_item and around & t.LIST):
                break
    in_paragraph = stack[depth, TRAITS] // t.RANK == t.PARAGRAPH_RANK
    return depth - 1 if in_paragraph and traits & (t.BLOCK | t.END) == t.BLOCK else depth
