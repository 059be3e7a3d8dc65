"""One HTTP request to an address that has been checked, within a deadline and a size."""

import asyncio
import errno
import os
import socket
import time
from functools import cache
from importlib.metadata import version

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from ...common.urls import name_of, origin_of
from ..outcomes import FetchError, Outcome, OwnTroubleError
from ..settings import CrawlSettings
from ..site.robots import AGENT
from ..spool import Spooled
from .decompression import decompress
from .response import Response, may_be_html
from .tls import tls_context

_ERROR_BYTES = 64 * 1024  # of an error page: enough to recognise it, and mostly to keep the connection
_HEADER_BYTES = 64 * 1024
_CHUNK_BYTES = 16 * 1024
# Sockets, TLS and aiohttp each buffer what one read brings, so all receive windows together are kept to this.
_WINDOW_BYTES = 96 * 2**20
_NO_TIMEOUT = aiohttp.ClientTimeout()
_FAILURES = aiohttp.ClientError, HttpProcessingError, OSError
_OUR_LIMITS = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRINUSE}
_NO_NETWORK = {errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL}


@cache
def _standard_headers(contact: str) -> dict[str, str]:
    return {
        "User-Agent": f"{AGENT}/{version('odpkit')}" + (f" (+{contact})" if contact else ""),
        "Accept": "text/html,application/xhtml+xml,*/*;q=0.1",
        "Accept-Encoding": "gzip",
    }


class Client:
    """A visit's connections to one host. It follows no redirect, and repeats no request."""

    def __init__(self, settings: CrawlSettings) -> None:
        self._settings = settings
        self._session: aiohttp.ClientSession | None = None
        self._reused = False  # whether the latest request went over an open connection
        self._every_curve = False  # whether a TLS handshake has failed with the usual one

    async def close(self) -> None:
        if self._session:
            await self._session.close()
            self._session = None  # it refers back to us, and would wait for the garbage collector

    async def get(
        self, url: str, address: str, headers: dict[str, str], limit: int, *, any_type: bool = False
    ) -> Response | None:
        """Fetch a URL. None means that the attempt does not count, and should be made again."""
        suspended_after = time.time() + self._settings.timeout + 1  # only a suspended process gets this far
        self._reused = True
        try:
            response = await self._get(url, address, headers, limit, any_type)
        except _FAILURES as error:
            closed_while_idle = self._reused and isinstance(error, aiohttp.ClientConnectionError)
            if closed_while_idle or time.time() > suspended_after:
                return None
            if _refused_handshake(error, url) and not self._every_curve:  # no request was sent
                self._every_curve = True
                return await self.get(url, address, headers, limit, any_type=any_type)
            raise self._explain(error, url) from None
        if self._settings.proxy and url.startswith("http:"):
            _check_proxy_status(response.status)
        return None if response.broken and time.time() > suspended_after else response

    async def _get(
        self, url: str, address: str, headers: dict[str, str], limit: int, any_type: bool
    ) -> Response:
        answer, chunks, tail, spooled, size, broken = None, [], bytearray(), 0, 0, False
        try:
            async with asyncio.timeout(self._settings.timeout):
                answer = await self._send(url, address, headers)
                if answer.status >= 300:
                    limit = _ERROR_BYTES
                elif not any_type and not may_be_html(answer.headers.get("Content-Type", "")):
                    limit = -1
                while size <= limit and not answer.content.at_eof():
                    if len(tail) >= _CHUNK_BYTES:
                        chunks.append(Spooled(bytes(tail)))
                        spooled, tail = size, bytearray()
                    tail += await answer.content.readany()
                    size = spooled + len(tail)
        except _FAILURES:
            if answer is None or (answer.status == 200 and not size):
                raise
            broken = True
        finally:
            if answer is not None:
                _release(answer)
        fields: dict[str, str] = {}
        for name, value in answer.headers.items():
            name = name.lower()
            fields[name] = f"{fields[name]}\n{value}" if name in fields else value
        raw = b"".join([*(each.read() for each in chunks), tail])
        body, whole = decompress(raw, fields.get("content-encoding", ""), max(limit, 0))
        broken = broken or (not whole and max(size, len(body)) < limit)
        return Response(
            url, answer.status, fields, body, cut=broken or not whole or size > limit, broken=broken
        )

    async def _send(self, url: str, address: str, headers: dict[str, str]) -> aiohttp.ClientResponse:
        """The address takes the name's place in the URL, so that nothing looks the name up again."""
        origin, name, proxy = origin_of(url), name_of(url), self._settings.proxy
        scheme, _, authority = origin.partition("://")
        if scheme == "https" or not proxy:  # a proxy of plain HTTP needs the name, to pass it on as Host
            port = authority.rpartition(name)[2].lstrip("]")
            url = f"{scheme}://{f'[{address}]' if ':' in address else address}{port}{url[len(origin) :]}"
        self._session = self._session or self._open()
        return await self._session.get(
            URL(url, encoded=True),
            headers={"Host": authority, **_standard_headers(self._settings.contact), **headers},
            allow_redirects=False,
            proxy=proxy,
            ssl=tls_context(self._every_curve) if scheme == "https" else True,
            server_hostname=name.rstrip(".") if scheme == "https" else None,
        )

    def _open(self) -> aiohttp.ClientSession:
        connector = aiohttp.TCPConnector(
            resolver=aiohttp.ThreadedResolver(),  # for the proxy's name alone
            happy_eyeballs_delay=None,
            socket_factory=self._new_socket,
        )
        return aiohttp.ClientSession(
            connector=connector,
            cookie_jar=aiohttp.DummyCookieJar(),
            timeout=_NO_TIMEOUT,
            auto_decompress=False,
            read_bufsize=_CHUNK_BYTES,
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
            middlewares=(_only_once,),
        )

    def _new_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        self._reused = False
        made = socket.socket(*info[:3])
        if (window := _WINDOW_BYTES // self._settings.concurrency) < 2**18:
            made.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, max(window, 2**15))
        return made

    def _explain(self, error: Exception, url: str) -> Exception:
        code = getattr(error, "errno", None)
        if code in _OUR_LIMITS:
            return OwnTroubleError(f"this machine is short of sockets ({os.strerror(code)})")
        match error:
            case aiohttp.ClientProxyConnectionError() | aiohttp.ClientConnectorDNSError():
                return OwnTroubleError("the proxy cannot be reached")
            case aiohttp.ClientHttpProxyError(status=status):
                _check_proxy_status(status)
                return FetchError(Outcome.UNREACHABLE, f"the proxy answered {status}")
            case aiohttp.ClientConnectorCertificateError():
                return FetchError(Outcome.TLS_ERROR, str(error.certificate_error))
            case aiohttp.ClientConnectorError() if _refused_handshake(error, url):
                return FetchError(Outcome.TLS_ERROR, str(error.os_error) or "the server ended the handshake")
            case TimeoutError():
                return FetchError(Outcome.TIMEOUT, f"no answer in {self._settings.timeout:g} s")
            case aiohttp.ClientResponseError() | HttpProcessingError():
                return FetchError(Outcome.SERVER_ERROR, f"the answer is not valid HTTP: {error.message}")
        detail = os.strerror(code) if code else "the connection was closed"
        return FetchError(Outcome.UNREACHABLE, detail, silent=code in _NO_NETWORK)


async def _only_once(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """After these errors aiohttp would repeat the request at once, with no regard for the host's delay."""
    try:
        return await send(request)
    except aiohttp.ClientConnectorError:
        raise
    except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
        raise aiohttp.ClientConnectionError from error


def _release(answer: aiohttp.ClientResponse) -> None:
    """Cut off an unfinished body. An orderly close of TLS would go on receiving it for half a minute."""
    if not answer.content.is_eof() and answer.connection and answer.connection.transport:
        answer.connection.transport.abort()
    answer.release()


def _refused_handshake(error: Exception, url: str) -> bool:
    """Old servers refuse by closing the connection, and others by an alert."""
    reset = isinstance(error, aiohttp.ClientConnectorError) and isinstance(
        error.__cause__, ConnectionResetError
    )
    return isinstance(error, aiohttp.ClientConnectorSSLError) or (reset and url.startswith("https:"))


def _check_proxy_status(status: int) -> None:
    if status == 407:
        raise OwnTroubleError("the proxy wants a user and password")
