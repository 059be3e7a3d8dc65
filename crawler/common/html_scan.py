"""Reads the tags and the rough text of an HTML page with regular expressions, without building a tree.

A crawler's worker has thousands of sites on one event loop, so it cannot afford the quadratic cases of a tree
builder. No branch of these patterns can fail once it has begun, so every scan takes linear time.
"""

import re
from collections.abc import Iterator
from functools import cache
from html import unescape

_RAW_TEXT = ("script", "style", "textarea", "title", "template")  # what looks like a tag in these is none
_ATTRIBUTES = r"""(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+"""
_ATTRIBUTE = re.compile(r"""([^\s/=]++)\s*+(?:=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""", re.ASCII)
_REFERENCE = re.compile(r"&#?\w{1,32};")  # without its semicolon, "&copy=1" is a parameter
_INLINE_TAG = re.compile(rf"</?(?:[biuq]|em|strong|span|font|code)(?=[\s/>]){_ATTRIBUTES}>?", re.I)
_ANY_TAG = re.compile(rf"<[a-zA-Z/!?]{_ATTRIBUTES}>?")


def find_tags(html: str, *names: str) -> Iterator[tuple[str, str]]:
    """The lower-case name and the unparsed attributes of each such tag. "/p" asks for end tags."""
    for found in _scanner(names, _RAW_TEXT).finditer(html):
        if name := found["tag"]:
            yield name.lower(), found["attributes"]


def find_anchors(html: str) -> Iterator[tuple[str, str]]:
    """The unparsed attributes of each <a> and <area>, and the start of the text before the next tag."""
    for found in _scanner(("a", "area"), _RAW_TEXT).finditer(html):
        if found["tag"]:
            yield found["attributes"], html[found.end() : found.end() + 40].partition("<")[0]


def find_elements(html: str, *names: str) -> Iterator[tuple[str, str]]:
    """The lower-case name and the inner HTML of each such element, up to the first end tag of that name."""
    for found in _scanner((), (*names, *_RAW_TEXT)).finditer(html):
        if (name := (found["element"] or "").lower()) in names:
            yield name, found["inner"]


def parse_attributes(attributes: str) -> dict[str, str]:
    """The values of a tag's attributes by lower-case name. Of two with one name, the first counts."""
    found = reversed(_ATTRIBUTE.findall(attributes))
    return {name.lower(): _unescaped(a or b or c) for name, a, b, c in found}


def text_lines(html: str, without: tuple[str, ...] = ()) -> list[str]:
    """The text outside scripts, the title and the elements named `without`, with a line for each block."""
    shown = _INLINE_TAG.sub("", _scanner((), (*without, *_RAW_TEXT)).sub("<br>", html))
    lines = (" ".join(unescape(each).split()) for each in _ANY_TAG.split(shown) if each.strip())
    return [line for line in lines if line]


def rough_text(html: str, without: tuple[str, ...] = ()) -> str:
    """The same on one line: enough to tell whether a page has text, and whether two pages have the same."""
    return " ".join(unescape(_ANY_TAG.sub(" ", _scanner((), (*without, *_RAW_TEXT)).sub(" ", html))).split())


@cache
def _scanner(tags: tuple[str, ...], elements: tuple[str, ...]) -> re.Pattern[str]:
    """Matches a comment, one of `elements` with all that it holds, or one of `tags`."""
    starts = "|".join(sorted({name[: 1 + name.startswith("/")] for name in (*tags, *elements)}))
    return re.compile(
        rf"""<(?=!|{starts})(?: !--(?:-?>|.*?(?:--!?>|\Z))
        | (?P<element>{"|".join(elements)})(?=[\s/>]){_ATTRIBUTES}>?
          (?P<inner>[^<]*+(?:<(?!/(?P=element)[\s/>])[^<]*+)*+)(?:<[^>]*+>?)?
        | (?P<tag>{"|".join(tags) or "(?!)"})(?=[\s/>])(?P<attributes>{_ATTRIBUTES})>? )""",
        re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
    )


def _unescaped(value: str) -> str:
    return _REFERENCE.sub(lambda found: unescape(found[0]), value) if "&" in value else value
