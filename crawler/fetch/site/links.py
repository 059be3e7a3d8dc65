"""What a page tells a crawler: its links, frames, refresh and robots directives.

The tags are scanned, not built into a tree. A worker has thousands of sites on one event loop, so it cannot
afford a tree builder's quadratic cases; the scan is linear, and stops when the site has links enough.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from ...common.urls import web_url
from .robots import AGENT

# No branch can fail once it has begun, so nothing is read twice.
_TAG = re.compile(
    r"""<(?=[!abfimnst]|/n)(?: !--.*?(?:-->|\Z)
           | (?P<raw>script|style|textarea|title|template)(?=[\s/>]).*?(?:</(?P=raw)[^>]*+>?|\Z)
           | (?P<name>a|area|base|meta|i?frame|/?noscript)(?=[\s/>])
             (?P<attributes>(?:[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))*+)>? )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s/=]++)\s*+(?:=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""", re.ASCII)
_HARMLESS = r'(?: (?!href=|rel=)[a-z-]++="[^"]*+")*+'
_PLAIN_LINK = re.compile(rf'{_HARMLESS} href="([^"&]*+)"{_HARMLESS}')  # as most are, with no more to parse
_REFERENCE = re.compile(r"&#?\w{1,32};")  # without its semicolon, "&copy=1" is a parameter
_REFRESH = re.compile(r"""\s*+([\d.]*+)\s*+[;,]?\s*+(?:url\s*+=\s*+)?['"]?(.*)""", re.IGNORECASE | re.DOTALL)
_HINT = re.compile(rb"<[MmFf](?i:eta[^<>]{0,300}?(?:no(?:index|follow|ne)|refresh)|rame[\s/])")
_MARKUP = re.compile(r"<[^<>]*+>|&nbsp;")

SHORT_TEXT = 300  # characters; a page with fewer may be no more than a note that the site has moved
NO_TEXT = 10


class Directives(NamedTuple):
    robots: str = ""  # such as "noindex, nofollow"
    forward: str | None = None  # where the content is, if this page is only a refresh
    frames: tuple[str, ...] = ()


def may_hold_directives(body: bytes) -> bool:
    """A quick test, which spares most pages their decoding and scanning."""
    only_an_iframe = len(body) < 10_000 and b"<iframe" in body.lower()
    utf16 = b"\0" in body[:8]
    return only_an_iframe or utf16 or bool(_HINT.search(body))


def read_directives(html: str, url: str) -> Directives:
    robots: list[str] = []
    frames: dict[str, list[str]] = {"frame": [], "iframe": []}
    refresh, in_noscript = None, False
    for name, attributes in _tags(html, "meta", "frame", "iframe", "noscript", "/noscript"):
        if name.endswith("noscript"):
            in_noscript = name == "noscript"
        elif name in frames:
            frames[name].append(attributes.get("src", ""))
        elif attributes.get("name", "").strip().lower() in ("robots", AGENT):
            robots.append(attributes.get("content", ""))
        elif attributes.get("http-equiv", "").strip().lower() == "refresh" and not refresh:
            refresh = attributes.get("content", ""), in_noscript
    sources = frames["frame"]
    if not sources and frames["iframe"] and len(visible_text(html)) < NO_TEXT:
        sources = frames["iframe"]
    base = base_of(html, url) if sources or refresh else url
    framed = tuple(found for each in sources[:20] if each.strip() and (found := web_url(each, base)))
    return Directives(",".join(robots), _forward(html, base, *refresh) if refresh else None, framed)


def _forward(html: str, base: str, content: str, in_noscript: bool) -> str | None:
    found = _REFRESH.match(content)
    if not found or not (reference := found[2].strip().rstrip("'\"")):
        return None
    seconds = int(found[1].partition(".")[0][:6] or 0)
    if in_noscript:
        stub = len(visible_text(re.sub(r"(?is)<noscript.*?(?:</noscript>|\Z)", "", html))) < NO_TEXT
    else:
        stub = seconds == 0 or len(visible_text(html)) < (SHORT_TEXT if seconds <= 30 else NO_TEXT)
    return web_url(reference, base) if stub else None


def references(html: str) -> Iterator[str]:
    """The distinct links that may be followed, in document order, as written but for their fragments."""
    seen = {""}
    for tag in _TAG.finditer(html):
        if tag["name"] not in ("a", "A") and (tag["name"] or "").lower() != "area":
            continue
        plain = _PLAIN_LINK.fullmatch(tag["attributes"])
        attributes = {"href": plain[1]} if plain else _attributes(tag)
        reference = attributes.get("href", "").partition("#")[0].strip()
        if reference not in seen and "nofollow" not in attributes.get("rel", "").lower():
            seen.add(reference)
            yield reference


def base_of(html: str, url: str) -> str:
    """What a page's links resolve against."""
    hinted = "<base" in html[: html.find("<body")].lower()
    bases = (each["href"] for _, each in _tags(html, "base") if "href" in each) if hinted else ()
    return next((web_url(each, url) or url for each in bases), url)


def visible_text(html: str) -> str:
    """Rough, but enough to tell whether a page has text, and whether two pages have the same."""
    return " ".join(_MARKUP.sub("", _TAG.sub("", html)).split())


def _tags(html: str, *wanted: str) -> Iterator[tuple[str, dict[str, str]]]:
    for tag in _TAG.finditer(html):
        if tag["name"] and (name := tag["name"].lower()) in wanted:
            yield name, _attributes(tag)


def _attributes(tag: re.Match[str]) -> dict[str, str]:
    found = reversed(_ATTRIBUTE.findall(tag["attributes"]))  # the first of two wins
    return {key.lower(): _unescaped(a or b or c) for key, a, b, c in found}


def _unescaped(value: str) -> str:
    return _REFERENCE.sub(lambda found: unescape(found[0]), value) if "&" in value else value
