"""A response, and what its headers and body mean."""

import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import NamedTuple
from urllib.parse import quote

from ...common.urls import web_url

_HTML_TYPES = ("text/html", "application/xhtml+xml")
_LOOKS_LIKE_HTML = re.compile(
    rb"<(?:!doctype html|html|head|body|title|frameset|h1|p|a|div)\b", re.IGNORECASE
)
# How the vendors of bot tests mark them: a header, and a pattern for its value.
_CHALLENGE_HEADERS = {
    "cf-mitigated": "challenge",  # Cloudflare
    "x-amzn-waf-action": "challenge|captcha",
    "x-vercel-mitigated": "challenge",
    "sg-captcha": "challenge",  # SiteGround
}
# These vendors mark ordinary responses too, so the mark counts only on a refusal.
_GUARD_HEADERS = {"x-datadome", "x-dd-b", "x-iinfo", "x-kpsdk-ct", "x-sucuri-block", "x-px-block"}
_GUARD_SERVERS = ("akamaighost", "ddos-guard")


class Response(NamedTuple):
    url: str
    status: int
    headers: Mapping[str, str]  # by lower-case name; repeated headers are joined by line breaks
    body: bytes
    cut: bool  # the body is incomplete
    source: str | None = None  # the web archive that it comes from
    fetched_at: int | None = None  # when that archive got it
    broken: bool = False  # it was cut by a failure, and not by our limit on size

    @property
    def content_type(self) -> str:
        return self.headers.get("content-type", "").rpartition("\n")[2]

    @property
    def is_html(self) -> bool:
        if declared := self.content_type:
            return may_be_html(declared)
        return bool(_LOOKS_LIKE_HTML.search(self.body, 0, 1024))

    @property
    def location(self) -> str | None:
        """Where a redirect leads, if to a valid URL."""
        if self.status not in (301, 302, 303, 307, 308) or "location" not in self.headers:
            return None
        return web_url(self.escaped("location"), self.url)

    def escaped(self, name: str) -> str:
        """A header that holds a URL, with its raw bytes escaped as a browser escapes them."""
        raw = self.headers.get(name, "").partition("\n")[0].encode(errors="surrogateescape")
        return quote(raw, safe=bytes(range(32, 127)))

    @property
    def is_challenge(self) -> bool:
        """Whether the headers say that this is a test for bots."""
        headers = self.headers
        if any(
            re.search(_CHALLENGE_HEADERS[name], headers[name], re.I)
            for name in _CHALLENGE_HEADERS.keys() & headers
        ):
            return True
        return self.status in (401, 403, 405) and (
            not _GUARD_HEADERS.isdisjoint(headers) or headers.get("server", "").lower() in _GUARD_SERVERS
        )

    @property
    def retry_after(self) -> float | None:
        """The seconds for which the server asks to be left alone."""
        value = self.headers.get("retry-after", "").partition("\n")[0].strip()
        if not value or not (self.status in (413, 429) or self.status >= 500):
            return None
        if re.fullmatch(r"[0-9]+(\.[0-9]*)?", value):
            return float(value)
        # A date is on the server's clock, which may not be ours.
        until, now = _time_of(value), _time_of(self.headers.get("date", "")) or time.time()
        return None if until is None else max(0, until - now)

    def validator(self, name: str) -> str | None:
        value = self.headers.get(name, "")
        return value if 0 < len(value) <= 200 and value.isascii() and value.isprintable() else None


def _time_of(date: str) -> float | None:
    try:
        parts = parsedate_tz(date)
        return parts and mktime_tz(parts)
    except ValueError, OverflowError:
        return None


def may_be_html(content_type: str) -> bool:
    return not content_type or content_type.lstrip().lower().startswith(_HTML_TYPES)
