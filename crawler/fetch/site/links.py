"""What a page tells a crawler: its links, frames, refresh and robots directives."""

import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote

from w3lib.encoding import html_encoding

from ...common.html_scan import find_anchors, find_elements, find_tags, parse_attributes, rough_text
from ...common.urls import web_url
from .robots import AGENT

_HARMLESS = r'(?: (?!href=|rel=)[a-z-]++="[^"]*+")*+'
_PLAIN_LINK = re.compile(rf'{_HARMLESS} href="([^"&]*+)"{_HARMLESS}')  # as most are, with no more to parse
_REFRESH = re.compile(r"""\s*+([\d.]*+)\s*+[;,]?\s*+(?:url\s*+=\s*+)?['"]?(.*)""", re.IGNORECASE | re.DOTALL)
_SCRIPT_REDIRECT = re.compile(
    r"""\blocation(?:(?:\.href)?\s*+=|\.(?:replace|assign)\()\s*+(["'])([^"'\n]{1,2000})\1(?!\s*+\+)"""
)
_HINT = re.compile(rb"<[MmFf](?i:eta[^<>]{0,300}?(?:no(?:index|follow|ne)|refresh)|rame[\s/])")
_BASE_HINT = re.compile("<(?:base|BASE|Base)")

SHORT_TEXT = 300  # characters; a page with fewer may be no more than a note that the site has moved
NO_TEXT = 10


class Directives(NamedTuple):
    robots: str = ""  # such as "noindex, nofollow"
    forward: str | None = None  # where the content is, if this page is only a refresh
    frames: tuple[str, ...] = ()
    script_forward: str | None = None  # the same, if it is only a script that goes elsewhere


def may_hold_directives(body: bytes) -> bool:
    """A quick test, which spares most pages their decoding and scanning."""
    maybe_a_stub = len(body) < 10_000 and (b"location" in body or b"<iframe" in body.lower())
    utf16 = b"\0" in body[:8]
    return maybe_a_stub or utf16 or bool(_HINT.search(body))


def read_directives(html: str, url: str, refresh_header: str = "") -> Directives:
    robots: list[str] = []
    frames: dict[str, list[str]] = {"frame": [], "iframe": []}
    refresh, in_noscript = (refresh_header, False) if refresh_header else None, False
    for name, unparsed in find_tags(html, "meta", "frame", "iframe", "noscript", "/noscript"):
        attributes = parse_attributes(unparsed)
        if name.endswith("noscript"):
            in_noscript = name == "noscript"
        elif name in frames:
            frames[name].append(attributes.get("src", ""))
        elif attributes.get("name", "").strip().lower() in ("robots", AGENT):
            robots.append(attributes.get("content", ""))
        elif attributes.get("http-equiv", "").strip().lower() == "refresh" and not refresh:
            refresh = attributes.get("content", ""), in_noscript
    sources = frames["frame"]
    if not sources and frames["iframe"] and len(rough_text(html)) < NO_TEXT:
        sources = frames["iframe"]
    base = base_of(html, url)
    framed = tuple(found for each in sources[:20] if each.strip() and (found := web_url(each, base)))
    forward = _forward(html, url if refresh_header else base, *refresh) if refresh else None
    return Directives(",".join(robots), forward, framed, None if framed else _script_forward(html, base))


def _forward(html: str, base: str, content: str, in_noscript: bool) -> str | None:
    found = _REFRESH.match(content)
    if not found or not (reference := found[2].strip().rstrip("'\"")):
        return None
    seconds = int(found[1].partition(".")[0][:6] or 0)
    if in_noscript:
        stub = len(rough_text(html, ("noscript",))) < NO_TEXT
    else:
        stub = seconds == 0 or len(rough_text(html)) < (SHORT_TEXT if seconds <= 30 else NO_TEXT)
    return web_url(reference, base) if stub else None


def _script_forward(html: str, base: str) -> str | None:
    """Scripts are not run, so a redirect counts only on a page that has next to nothing else."""
    if len(html) > 10_000 or "location" not in html:
        return None
    scripts = [inner for _, inner in find_elements(html, "script")]
    scripts += [parse_attributes(each).get("onload", "") for _, each in find_tags(html, "body")]
    found = _SCRIPT_REDIRECT.search("\n".join(scripts))
    if not found or not (url := web_url(found[2].replace("\\/", "/"), base)):
        return None
    leads_elsewhere = any(web_url(reference, base) != url for reference, _ in find_links(html))
    text = rough_text(html, ("noscript",))
    is_note = len(text) < NO_TEXT or (
        len(text) < SHORT_TEXT and re.search("(?i)redirect|moved|loading|wait", text)
    )
    return url if is_note and not leads_elsewhere else None


def find_links(html: str) -> Iterator[tuple[str, str]]:
    """The distinct links that may be followed, in document order, less their fragments, with their text."""
    seen = {""}
    for unparsed, text in find_anchors(html):
        plain = _PLAIN_LINK.fullmatch(unparsed)
        attributes = {"href": plain[1]} if plain else parse_attributes(unparsed)
        reference = attributes.get("href", "").partition("#")[0].strip()
        if reference not in seen and "nofollow" not in attributes.get("rel", "").lower():
            seen.add(reference)
            yield reference, text


def base_of(html: str, url: str) -> str:
    """What a page's links resolve against."""
    tags = find_tags(html, "base") if _BASE_HINT.search(html) else ()
    bases = (parse_attributes(each).get("href") for _, each in tags)
    return next((web_url(each, url) or url for each in bases if each is not None), url)


def with_query_encoded(reference: str, body: bytes, content_type: str) -> str:
    """A browser sends a link's query in the encoding of the page, and only its path in UTF-8."""
    path, mark, query = reference.partition("?")
    if query.isascii() or (encoding := html_encoding(content_type, body + b" ")).startswith("utf"):
        return reference
    return path + mark + quote(query.encode(encoding, "replace"), safe=bytes(range(32, 127)))
