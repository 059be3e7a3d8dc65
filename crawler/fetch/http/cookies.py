"""A visit's cookies, in aiohttp's jar: some sites redirect until theirs comes back."""

from aiohttp import CookieJar
from yarl import URL

_MAX_COOKIES = 30
_MAX_LENGTH = 4096


class Cookies:
    """A jar cannot travel between workers, so the visit carries the Set-Cookie headers that filled it."""

    def __init__(self, received: list[tuple[str, str]]) -> None:
        self._received = received  # URL and header
        self._jar: CookieJar | None = None
        for url, line in received:
            self._put(url, line)

    def keep(self, url: str, set_cookie: str) -> None:
        for line in set_cookie.split("\n")[:_MAX_COOKIES]:
            if len(line) <= _MAX_LENGTH and line.isprintable():
                self._received.append((url, line))
                self._put(url, line)
        del self._received[:-_MAX_COOKIES]

    def _put(self, url: str, line: str) -> None:
        if self._jar is None:
            self._jar = CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" allows hosts that are addresses
        self._jar.update_cookies_from_headers([line], URL(url, encoded=True))

    def header_for(self, url: str) -> str:
        if self._jar is None:
            return ""
        cookies = self._jar.filter_cookies(URL(url, encoded=True))
        header = "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())
        return header if header.isprintable() else ""
