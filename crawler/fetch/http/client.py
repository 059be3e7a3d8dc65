"""One HTTP request, within a deadline and a size."""

import asyncio
import errno
import os
import time
from functools import cache
from importlib.metadata import version

from aiohttp import ClientError
from aiohttp.http import HttpProcessingError

from ...common.urls import origin_of
from ..outcomes import FetchError, Outcome, OwnTroubleError
from ..settings import CrawlSettings
from ..site.robots import AGENT
from .connection import Connection, check_proxy_status, connect
from .response import Response, inflate, may_be_html

_ERROR_BYTES = 32 * 1024  # of an error page: enough to recognise it, and mostly to keep the connection
_FAILURES = ClientError, HttpProcessingError, OSError
_OUR_LIMITS = {errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENOMEM, errno.EADDRINUSE}
_NO_NETWORK = {errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL}


@cache
def _standard_headers(contact: str) -> str:
    agent = f"{AGENT}/{version('odpkit')}" + (f" (+{contact})" if contact else "")
    accepted = "text/html,application/xhtml+xml,*/*;q=0.1"
    return f"User-Agent: {agent}\r\nAccept: {accepted}\r\nAccept-Encoding: gzip\r\n"


class Client:
    """A visit's requests to one address. It follows no redirect, and repeats no request."""

    def __init__(self, address: str, settings: CrawlSettings) -> None:
        self._address, self._settings = address, settings
        self._connection: Connection | None = None
        self._origin = ""

    def close(self) -> None:
        if self._connection is not None:
            self._connection.abort()
        self._connection = None

    async def get(self, url: str, headers: dict[str, str], limit: int, *, any_type: bool) -> Response | None:
        """Fetch a URL. None means that the attempt does not count, and should be made again."""
        if self._connection is not None and (self._connection.should_close or self._origin != origin_of(url)):
            self.close()
        self._origin, reused = origin_of(url), self._connection is not None
        overslept = time.time() + self._settings.timeout + 1  # only a suspended process gets this far
        try:
            response = await self._get(url, headers, limit, any_type)
        except _FAILURES as error:
            self.close()
            stale = reused and not isinstance(error, TimeoutError | HttpProcessingError)  # closed while idle
            if stale or time.time() > overslept:
                return None
            raise self._explain(error) from None
        if self._settings.proxy and url.startswith("http:"):
            check_proxy_status(response.status)
        return None if response.cut and time.time() > overslept else response

    async def _get(self, url: str, extra: dict[str, str], limit: int, any_type: bool) -> Response:
        sent = f"Host: {self._origin.partition('//')[2]}\r\n{_standard_headers(self._settings.contact)}"
        for name, value in extra.items():
            sent += f"{name}: {value}\r\n"
        stream, chunks, size, whole = None, [], 0, False
        try:
            async with asyncio.timeout(self._settings.timeout):
                if self._connection is None:
                    self._connection = await connect(self._origin, self._address, self._settings.proxy)
                for_proxy = self._connection.proxy_headers
                target = url[len(self._origin) :] if for_proxy is None else url
                head, stream = await self._connection.ask(f"GET {target}", sent + (for_proxy or ""))
                if head.code >= 300:
                    limit = _ERROR_BYTES
                elif not any_type and not may_be_html(head.headers.get("Content-Type", "")):
                    limit = -1
                while size <= limit and not (whole := stream.at_eof()):
                    chunks.append(await stream.readany())
                    size += len(chunks[-1])
        except _FAILURES:
            if stream is None:
                raise
            chunks += stream._buffer  # what came just before the break; reading it would raise
            whole = stream.is_eof()
            if head.code == 200 and not any(chunks):
                raise
        if not whole:
            self.close()
        headers: dict[str, str] = {}
        for name, value in head.headers.items():
            name = name.lower()
            headers[name] = f"{headers[name]}\n{value}" if name in headers else value
        body, complete = inflate(b"".join(chunks), headers.get("content-encoding", "").lower(), max(limit, 0))
        return Response(url, head.code, headers, body, cut=not (whole and complete))

    def _explain(self, error: Exception) -> Exception:
        code = getattr(error, "errno", None)
        if code in _OUR_LIMITS:
            return OwnTroubleError(f"this machine is short of sockets ({os.strerror(code)})")
        if isinstance(error, TimeoutError):
            return FetchError(Outcome.TIMEOUT, f"no answer in {self._settings.timeout:g} s")
        if isinstance(error, HttpProcessingError):
            return FetchError(Outcome.SERVER_ERROR, "the answer is not HTTP")
        detail = getattr(error, "strerror", None) or "the connection was closed"
        return FetchError(Outcome.UNREACHABLE, detail, silent=code in _NO_NETWORK)
