"""One HTTP request, to an address that the guard has passed, within a deadline and a size."""

import asyncio
import errno
import socket
import ssl
import time
from functools import cache
from importlib.metadata import version

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from ..urls import origin_of
from .outcomes import FetchError, Outcome, OwnTroubleError
from .responses import Response, inflate, may_be_html
from .robots import AGENT
from .settings import CrawlSettings

_HEADER_BYTES = 64 * 1024
_ERROR_BYTES = 32 * 1024  # of an error page: enough to recognise it, and mostly to keep the connection
_NO_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=None)
_FAILURES = aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError
_OUR_LIMITS = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRINUSE}
_NO_NETWORK = {errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL}


@cache
def _standard_headers(contact: str) -> dict[str, str]:
    return {
        "User-Agent": f"{AGENT}/{version('odpkit')}" + (f" (+{contact})" if contact else ""),
        "Accept": "text/html,application/xhtml+xml,*/*;q=0.1",
        "Accept-Encoding": "gzip",
    }


class _Pinned(AbstractResolver):
    """Gives the one address that was checked and leased, so that DNS cannot change its mind."""

    def __init__(self, address: str) -> None:
        self._address = address

    async def resolve(self, host: str, port: int = 0, family: int = 0) -> list[ResolveResult]:
        family = socket.AF_INET6 if ":" in self._address else socket.AF_INET
        flags = socket.AI_NUMERICHOST
        return [
            ResolveResult(hostname=host, host=self._address, port=port, family=family, proto=0, flags=flags)
        ]

    async def close(self) -> None:
        pass


class Client:
    """A visit's connection to one address. It follows no redirect and repeats no request by itself."""

    def __init__(self, address: str, settings: CrawlSettings) -> None:
        self._address, self._settings = address, settings
        self._session: aiohttp.ClientSession | None = None
        self._origin = ""
        self._reused = False

    async def close(self) -> None:
        session, self._session, self._reused = self._session, None, False
        if session:
            await session.close()

    def _open(self) -> aiohttp.ClientSession:
        resolver = aiohttp.ThreadedResolver() if self._settings.proxy else _Pinned(self._address)
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=resolver, use_dns_cache=False, limit=0, happy_eyeballs_delay=None
            ),
            headers=_standard_headers(self._settings.contact),
            proxy=self._settings.proxy,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=_NO_TIMEOUT,
            auto_decompress=False,
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
        )
        session._retry_connection = False  # its instant second try would break the gap
        return session

    async def get(self, url: str, headers: dict[str, str], limit: int, *, any_type: bool) -> Response | None:
        """Fetch a URL. None means that the attempt does not count, and should be made again."""
        if self._origin != origin_of(url):
            await self.close()
        self._origin, self._session = origin_of(url), self._session or self._open()
        reused, self._reused = self._reused, False
        deadline = time.time() + self._settings.timeout
        try:
            response = await self._get(self._session, url, headers, limit, any_type)
        except (*_FAILURES, ValueError) as error:
            stale = reused and isinstance(error, aiohttp.ServerDisconnectedError | ConnectionResetError)
            stale |= (
                reused and type(error) is aiohttp.ClientOSError
            )  # the server had closed an idle connection
            if stale or time.time() > deadline + 1:  # or it was this process that slept
                return None
            raise self._explain(error) from None
        if response.status == 407 and self._settings.proxy:
            raise OwnTroubleError("the proxy wants a user and password")
        self._reused = True
        return None if response.cut and time.time() > deadline + 1 else response

    async def _get(
        self, session: aiohttp.ClientSession, url: str, sent: dict[str, str], limit: int, any_type: bool
    ) -> Response:
        response, chunks, size, whole = None, [], 0, False
        try:
            async with asyncio.timeout(self._settings.timeout):
                response = await session.get(URL(url, encoded=True), headers=sent, allow_redirects=False)
                if response.status >= 300:
                    limit = _ERROR_BYTES
                elif not any_type and not may_be_html(response.headers.get("Content-Type", "")):
                    limit = -1
                while size <= limit and not (whole := response.content.at_eof()):
                    chunks.append(await response.content.readany())
                    size += len(chunks[-1])
        except _FAILURES:
            if response is None:
                raise
            chunks += response.content._buffer  # what came just before the break; reading it would raise
            if response.status == 200 and not any(chunks):
                raise
        finally:
            if response is not None:
                response.release() if whole else response.close()
        headers: dict[str, str] = {}
        for name, value in response.headers.items():
            name = name.lower()
            headers[name] = f"{headers[name]}\n{value}" if name in headers else value
        body, complete = inflate(b"".join(chunks), headers.get("content-encoding", "").lower(), max(limit, 0))
        return Response(url, response.status, headers, body, cut=not (whole and complete))

    def _explain(self, error: Exception) -> Exception:
        code, detail = getattr(error, "errno", None), " ".join(str(error).split())
        # An old server answers a modern handshake by hanging up.
        hung_up = (
            isinstance(error, aiohttp.ClientConnectorError) and type(error.os_error) is ConnectionResetError
        )
        if isinstance(error, aiohttp.ClientSSLError | ssl.SSLError) or (hung_up and "https:" in self._origin):
            return FetchError(Outcome.TLS_ERROR, detail)
        if code in _OUR_LIMITS:
            return OwnTroubleError(f"this machine is short of sockets ({errno.errorcode[code]})")
        if isinstance(error, aiohttp.ClientHttpProxyError):  # whose text would show the proxy's password
            if error.status == 407:
                return OwnTroubleError("the proxy wants a user and password")
            return FetchError(Outcome.UNREACHABLE, f"the proxy answered {error.status}")
        if self._settings.proxy and isinstance(
            error, aiohttp.ClientProxyConnectionError | aiohttp.ClientConnectorDNSError
        ):
            return OwnTroubleError("the proxy cannot be reached")
        if isinstance(error, TimeoutError):
            return FetchError(Outcome.TIMEOUT, f"no answer in {self._settings.timeout:g} s")
        if isinstance(error, aiohttp.InvalidURL):
            return FetchError(Outcome.INVALID_URL, detail)
        if isinstance(error, aiohttp.ClientResponseError):
            return FetchError(Outcome.SERVER_ERROR, "the answer is not HTTP")
        return FetchError(Outcome.UNREACHABLE, detail, silent=code in _NO_NETWORK)
