"""A client of a web archive's server, by the Memento protocol (RFC 7089): one request at a time."""

import asyncio
import re
import time
from email.utils import formatdate, parsedate_to_datetime

from ..common.errors import InputError, OdpkitError
from ..common.urls import host_key, is_address, name_of, web_url
from ..fetch.http.client import Client
from ..fetch.http.dns import Resolver
from ..fetch.http.response import Response
from ..fetch.messages import MAX_WAIT
from ..fetch.outcomes import FetchError, OwnTroubleError
from ..fetch.settings import CrawlSettings
from ..fetch.site.scope import place_of

ATTEMPTS = 4
MAX_REDIRECTS = 5
_REPLAY_PREFIX = re.compile(r"^.*?/\d{4,14}(?:[a-z]{2}_)?/(?=https?:)")
_ORIGINAL = re.compile(r'<([^<>]+)>\s*;\s*rel="?original')


def replay_address(url: str) -> str:
    """Where a server replays pages, given that or its CDX address: pywb's, or the Internet Archive's."""
    if not (valid := web_url(url)):
        raise InputError(f"--wayback takes an address such as https://web.archive.org/web/, not {url!r}.")
    base = valid.partition("?")[0].rstrip("/*")
    return re.sub(r"/cdx/search/cdx$|(?<=//web\.archive\.org)$", "/web", base).removesuffix("/cdx") + "/"


class MementoClient:
    """The user has named this server, so it may be at a private address. Nothing else is ever asked."""

    def __init__(self, base: str, settings: CrawlSettings) -> None:
        self.base, self._settings = base, settings
        self._runner, self._client = asyncio.Runner(), Client(settings)
        self._address: str | None = None
        self._ready_at = 0.0
        # Wayback servers give a page unchanged under "id_". Others are asked as a plain TimeGate.
        self._forms = ["{date}id_/{url}", "{url}"]

    def get(self, url: str, when: float) -> Response | None:
        """The capture of a URL that is nearest to `when`, if the archive has one."""
        date = time.strftime("%Y%m%d%H%M%S", time.gmtime(when))
        for form in self._forms:
            answer = self._runner.run(self._follow(self.base + form.format(date=date, url=url), when))
            if "memento-datetime" in answer.headers:
                self._forms = [form]
                return self._as_original(answer, url)
        return None

    @property
    def has_answered(self) -> bool:
        """Whether the server has given any capture yet."""
        return len(self._forms) == 1

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._client.close())

    def _as_original(self, answer: Response, url: str) -> Response:
        headers = {name: answer.headers[name] for name in ("content-type",) if name in answer.headers}
        if "location" in answer.headers:
            headers["location"] = _REPLAY_PREFIX.sub("", answer.headers["location"])
        named = _ORIGINAL.search(answer.headers.get("link", ""))
        if named and (original := web_url(named[1])) and place_of(original) == place_of(url):
            url = original
        try:
            captured = int(parsedate_to_datetime(answer.headers["memento-datetime"]).timestamp())
        except ValueError:
            captured = None
        return answer._replace(url=url, headers=headers, source=self.base, fetched_at=captured)

    async def _follow(self, url: str, when: float) -> Response:
        """Follow the server's own redirects, but not those that it has archived."""
        for _ in range(MAX_REDIRECTS):
            answer = await self._request(url, {"Accept-Datetime": formatdate(when, usegmt=True)})
            target = None if "memento-datetime" in answer.headers else answer.location
            if not target or name_of(target) != name_of(self.base):
                break
            url = target
        return answer

    async def _request(self, url: str, headers: dict[str, str]) -> Response:
        settings, trouble = self._settings, "the connection was closed"
        for attempt in range(ATTEMPTS):
            await asyncio.sleep(self._ready_at - time.monotonic())
            wait = 2.0**attempt
            try:
                self._address = self._address or await self._look_up()
                answer = await self._client.get(
                    url, self._address, headers, settings.page_bytes, any_type=True
                )
            except (FetchError, OwnTroubleError) as error:
                trouble = error.detail if isinstance(error, FetchError) else str(error)
            else:
                if answer and (
                    "memento-datetime" in answer.headers or answer.status not in (429, 502, 503, 504)
                ):
                    self._ready_at = time.monotonic() + settings.delay
                    return answer
                if answer:
                    trouble, wait = f"HTTP {answer.status}", answer.retry_after or wait
            if wait > MAX_WAIT:
                trouble = f"it asks to wait {wait:.0f} s"
                break
            self._ready_at = time.monotonic() + max(wait, settings.delay)
        raise OdpkitError(f"{host_key(self.base)} does not serve ({trouble}); run the command again later.")

    async def _look_up(self) -> str:
        if is_address(name := name_of(self.base)):
            return name
        resolver = Resolver(self._settings)
        try:
            return min(await resolver.look_up(name), key=lambda address: ":" in address)
        finally:
            await resolver.close()
