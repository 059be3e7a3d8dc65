"""One HTTP/1.1 connection, to an address that the guard has passed.

It drives aiohttp's protocol and parser directly. A crawler must handle redirects, cookies, retries, DNS and
inflation itself, and with those turned off, ClientSession would still double the cost of a request.
"""

import asyncio
import ssl
from base64 import b64encode
from functools import cache
from urllib.parse import unquote, urlsplit

from aiohttp import StreamReader
from aiohttp.client_proto import ResponseHandler
from aiohttp.http import RawResponseMessage

from ..outcomes import FetchError, Outcome, OwnTroubleError

_HEADER_BYTES = 64 * 1024
_PORTS = {"http": 80, "https": 443}


@cache
def _verifying() -> ssl.SSLContext:
    return ssl.create_default_context()


class Connection(ResponseHandler):
    proxy_headers: str | None = None  # set if requests go to a proxy, and not through its tunnel
    _wants_head = False

    def data_received(self, data: bytes) -> None:
        # Given both at once, the parser would drop a good response for the stray bytes that follow it.
        if self._wants_head and (end := data.find(b"\r\n\r\n") + 4) >= 4:
            self._wants_head = False
            super().data_received(data[:end])
            data = data[end:]
        super().data_received(data)

    async def ask(self, line: str, headers: str) -> tuple[RawResponseMessage, StreamReader]:
        """Send a request line and headers; return the response's head, and its body as it comes."""
        self.set_response_params(
            skip_payload=line.startswith("CONNECT"),
            read_until_eof=True,
            auto_decompress=False,
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
        )
        if self.transport:  # otherwise the read below says what became of it
            self.transport.write(f"{line} HTTP/1.1\r\n{headers}\r\n".encode())
        self._wants_head = True
        while (answer := await self.read())[0].code < 200:
            pass  # such as 103 Early Hints
        return answer


async def connect(origin: str, address: str, proxy: str | None) -> Connection:
    site, loop = urlsplit(origin), asyncio.get_running_loop()
    port = site.port or _PORTS[site.scheme]
    if proxy is None:
        _, connection = await loop.create_connection(lambda: Connection(loop), address, port)
    else:
        connection = await _connect_to_proxy(proxy)
    try:
        if site.scheme == "https":
            if proxy:
                await _tunnel(connection, f"[{address}]:{port}" if ":" in address else f"{address}:{port}")
            await _secure(connection, site.hostname or "")
    except BaseException:
        connection.abort()
        raise
    return connection


async def _connect_to_proxy(url: str) -> Connection:
    proxy, loop = urlsplit(url), asyncio.get_running_loop()
    try:
        _, connection = await loop.create_connection(
            lambda: Connection(loop), proxy.hostname or "", proxy.port or 80
        )
    except OSError as error:
        raise OwnTroubleError("the proxy cannot be reached") from error
    secret = b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    connection.proxy_headers = f"Proxy-Authorization: Basic {secret}\r\n" if proxy.username else ""
    return connection


async def _tunnel(connection: Connection, endpoint: str) -> None:
    head, _ = await connection.ask(f"CONNECT {endpoint}", f"Host: {endpoint}\r\n{connection.proxy_headers}")
    check_proxy_status(head.code)
    if head.code >= 300:
        raise FetchError(Outcome.UNREACHABLE, f"the proxy answered {head.code}")
    connection.proxy_headers = None


def check_proxy_status(status: int) -> None:
    if status == 407:
        raise OwnTroubleError("the proxy wants a user and password")


async def _secure(connection: Connection, name: str) -> None:
    if connection.transport is None:
        raise ConnectionResetError("closed before the TLS handshake")
    try:
        connection.transport = await asyncio.get_running_loop().start_tls(
            connection.transport, connection, _verifying(), server_hostname=name.rstrip(".")
        )
    except (ssl.SSLError, ConnectionResetError) as error:  # an old server just hangs up
        raise FetchError(Outcome.TLS_ERROR, str(error) or "the server ended the handshake") from error
