"""A worker's ear for trouble on our side: many hosts in a row that fail, or that give the same answer."""

from dataclasses import dataclass, field

import xxhash

from ...common.urls import host_key
from ..http.response import Response
from ..messages import Alarm
from ..site.state import Mark

_LONG = 100  # so many unknown names in a row are the resolver's doing, whatever it says


def _fingerprint(response: Response, location: str | None) -> int:
    if response.status == 511:  # Network Authentication Required
        return 511
    said = location.partition("?")[0].encode() if location else response.body
    return xxhash.xxh3_64_intdigest(said, seed=response.status)


def mark_of(response: Response) -> Mark:
    location = response.location
    kind = response.status, response.is_html, host_key(location) if location else ""
    return Mark(response.url, kind, _fingerprint(response, location))


@dataclass
class Streaks:
    """Each streak weighs its hosts: 1 each, or 2 for one that had answered a moment ago."""

    lookups: dict[str, int] = field(default_factory=dict)
    requests: dict[str, int] = field(default_factory=dict)
    echoes: dict[str, int] = field(default_factory=dict)
    first_urls: dict[str, str] = field(default_factory=dict)
    echo: int | None = None
    silent: bool = True

    def failed(self, streak: dict[str, int], host: str, *, had_answered: bool, silent: bool) -> None:
        self.silent = silent and (self.silent or not (self.lookups or self.requests))
        if len(streak) < _LONG:
            streak[host] = 1 + had_answered

    def answered(self, host: str, response: Response) -> None:
        self.requests.clear()
        if response.status in (304, 404, 410) or "retry-after" in response.headers:
            echo, elsewhere = None, False  # rightly the same on many hosts
        else:
            location = response.location
            echo, elsewhere = _fingerprint(response, location), bool(location and host_key(location) != host)
        if echo != self.echo:
            self.echo, self.echoes, self.first_urls = echo, {}, {}
        if echo is not None and len(self.echoes) < _LONG:
            # A portal gives one answer whatever is asked; sites that merely share a template do not.
            another_url = self.first_urls.setdefault(host, response.url) != response.url
            if elsewhere or another_url:
                self.echoes[host] = 1

    def clear(self) -> None:
        self.lookups.clear()
        self.requests.clear()
        self.echoes.clear()

    def alarm(self) -> Alarm:
        failures = max(sum(self.lookups.values()), sum(self.requests.values()))
        if len(self.echoes) > failures:
            return Alarm(len(self.echoes), False, self.echo)
        return Alarm(failures, self.silent or len(self.lookups) >= _LONG, None if failures else self.echo)
