"""From a page's bytes to its tags and runs of text, as the HTML standard's tokenizer reads them."""

import numpy as np
from numpy.typing import NDArray

from . import traits as t
from .lookup import Table, byte_at, find, hashed, is_letter, look_up

MAX_ATTRIBUTES = 1000

_IS_SPACE = np.isin(np.arange(256), [*b" \t\n\f\r"])
_ENDS_NAME = _IS_SPACE | np.isin(np.arange(256), [*b"/>"])
_LT, _GT, _SLASH, _EQUALS, _BANG, _QUERY, _DASH, _QUOTE, _APOSTROPHE, _SEMICOLON = b"<>/=!?-\"';"


def tokenize(html: bytes, tags: Table, attributes: Table, words: Table, tokens: NDArray[np.int64]) -> int:
    """Fill `tokens` with rows of (name, traits, start, end), and count them; -1 for too many attributes.

    The span is that of a TEXT, of what a RAW element holds, or of a tag's content attribute.
    """
    count = text = at = 0
    while text < len(html):
        tag = at if byte_at(html, at) == _LT else find(html, _LT, at)
        first, at = byte_at(html, tag + 1), tag + 1
        if tag < len(html) and not (is_letter(first) or first in (_SLASH, _BANG, _QUERY)):
            continue
        if tag > text:
            count = _append(tokens, count, 0, t.TEXT, text, tag)
        is_end = first == _SLASH
        if not is_letter(byte_at(html, at + is_end)):
            text = at = _end_of_comment(html, at)
            continue

        name, at = _read_name(html, at + is_end, _GT)
        known = look_up(tags, name)
        traits = known % t.EXTRA if known else _unknown_tag_traits(html, tag, at)
        start = end = 0
        if byte_at(html, at) != _GT:
            traits, start, end, at = _read_attributes(html, at, traits, attributes, words)
            if at < 0:
                return -1
        if byte_at(html, at - 1) == _SLASH and (not known or traits & (t.RAW | t.UNSEEN | t.ASIDE)):
            traits = traits & ~t.RAW | t.EMPTY  # as in <svg/> and <path/>, and as <script/> is meant
        at += 1
        if is_end:
            traits |= t.END
        elif traits & t.RAW:
            start = at
            end = at = _end_of_raw_text(html, at, name, traits & t.SCRIPT != 0)
        count, text = _append(tokens, count, known // t.EXTRA or name, traits, start, end), at
    return count


def _append(tokens: NDArray[np.int64], count: int, name: int, traits: int, start: int, end: int) -> int:
    tokens[count, 0], tokens[count, 1], tokens[count, 2], tokens[count, 3] = name, traits, start, end
    return count + 1


def _unknown_tag_traits(html: bytes, start: int, end: int) -> int:
    """A custom element, which has a dash in its name, is most often styled as a block."""
    while start < end and byte_at(html, start) != _DASH:
        start += 1
    return t.BLOCK | t.BLOCK_RANK * t.RANK if start < end else t.APART


def _read_name(html: bytes, at: int, also_ends: int) -> tuple[int, int]:
    """The hash of a name in lower case, and where it ends."""
    key = 0
    while True:
        byte = byte_at(html, at)
        if _ENDS_NAME[byte] or byte == also_ends:
            return key, at
        key, at = hashed(key, byte | 32), at + 1


def _end_of_comment(html: bytes, at: int) -> int:
    """Past a comment, or past a declaration such as <!DOCTYPE html>. `at` follows the "<"."""
    end = find(html, _GT, at)
    if byte_at(html, at) == _BANG and byte_at(html, at + 1) == byte_at(html, at + 2) == _DASH:
        while end < len(html):
            last = end - 1 - (html[end - 1] == _BANG and end > at + 5)
            if html[last] == html[last - 1] == _DASH:
                break
            end = find(html, _GT, end + 1)
    return end + 1


def _end_of_raw_text(html: bytes, at: int, name: int, is_script: bool) -> int:
    """Where the element's end tag starts. Between "<!--" and "-->", a script can write a whole script."""
    comment_end, is_writing = 0, False
    at = find(html, _LT, at)
    while at < len(html):
        is_end = byte_at(html, at + 1) == _SLASH
        if (is_end or at < comment_end) and _read_name(html, at + 1 + is_end, _LT)[0] == name:
            if is_end and not (is_writing and at < comment_end):
                break
            is_writing = not is_end
        elif is_script and at >= comment_end and byte_at(html, at + 1) == _BANG:
            comment_end, is_writing = _end_of_comment(html, at + 1), False
        at = find(html, _LT, at + 1)
    return at


def _read_attributes(
    html: bytes, at: int, traits: int, attributes: Table, words: Table
) -> tuple[int, int, int, int]:
    """A tag's traits, the span of its content attribute, and the place of its ">"; -1 if that is too far."""
    content_start = content_end = 0
    for _ in range(MAX_ATTRIBUTES + 1):
        while byte_at(html, at) != _GT and (_ENDS_NAME[html[at]] or html[at] == _EQUALS):
            at += 1
        if byte_at(html, at) == _GT:
            return traits, content_start, content_end, at
        name, at = _read_name(html, at, _EQUALS)
        start, end, at = _read_value(html, at)
        known = look_up(attributes, name)
        kind = known // t.EXTRA
        if kind == t.FLAG:
            traits |= known % t.EXTRA if traits & t.ANCHOR or not known & t.CONTROL else 0
        elif kind == t.CONTENT:
            content_start, content_end = start, end
        elif kind in (t.KEYWORD, t.STYLE):
            traits |= _keyword_traits(html, start, end, name, attributes) | t.STYLED * (kind == t.STYLE)
        elif kind and not traits & (t.EMPTY | t.RAW | t.FORMATTING):
            named = _name_traits(html, start, end, words)
            traits |= named | (t.STYLED if kind == t.CLASS else t.BY_ID * (named & ~traits != 0))
    return traits, 0, 0, -1


def _read_value(html: bytes, at: int) -> tuple[int, int, int]:
    """The span of the value that follows an attribute's name, and where the attribute ends."""
    while _IS_SPACE[byte_at(html, at)]:
        at += 1
    if byte_at(html, at) != _EQUALS:
        return at, at, at
    start = at + 1
    while _IS_SPACE[byte_at(html, start)]:
        start += 1
    quote, end = byte_at(html, start), start
    if quote in (_QUOTE, _APOSTROPHE):
        end = find(html, quote, start + 1)
        return start + 1, end, end + 1
    while byte_at(html, end) != _GT and not _IS_SPACE[html[end]]:
        end += 1
    return start, end, end


def _keyword_traits(html: bytes, start: int, end: int, attribute: int, table: Table) -> int:
    """What the table has for "attribute=value", without spaces; in a style, for each declaration."""
    traits, key = 0, hashed(attribute, _EQUALS)
    for at in range(start, end + 1):
        byte = byte_at(html, at) if at < end else _SEMICOLON
        if byte in (_SEMICOLON, _BANG):
            traits, key = traits | look_up(table, key), hashed(attribute, _EQUALS)
        elif byte > 32:
            key = hashed(key, byte | 32)
    return traits


def _name_traits(html: bytes, start: int, end: int, words: Table) -> int:
    """What a list of class names says of its element.

    A name such as "siteFooter-inner" is cut into words, and each is looked up alone and joined to the one
    before. Its last word, LAYOUT words aside, tells what it is: "social-links" is boilerplate, while
    "social-insects" is at most a MENU. A name with a STATE word, like "has-sidebar", says nothing.
    """
    traits = said = word = pair = before = 0
    for at in range(start, end + 1):
        byte = byte_at(html, at) if at < end else 32
        if word and (not is_letter(byte) or byte < 97 <= before):
            meaning = look_up(words, pair) or look_up(words, word)
            if meaning & (t.BOILERPLATE | t.STATE):
                said = said | meaning if meaning & (t.MENU | t.STATE) else said & t.STATE | meaning
            elif said & t.BOILERPLATE and not meaning:
                said = said & t.STATE | t.MENU
            elif not said:
                traits |= meaning & (t.BLOCK | t.SHOWN)
            word, pair = 0, word
        if is_letter(byte):
            word, pair = hashed(word, byte | 32), hashed(pair, byte | 32)
        elif byte <= 32:
            traits |= 0 if said & t.STATE else said & t.BOILERPLATE
            said = pair = 0
        before = byte
    return traits
