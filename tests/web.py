"""A small web on loopback, whose servers can misbehave down to the byte, and which logs every request."""

import asyncio
import itertools
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

import crawler


def page(title, *links, head="", text=None):
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    text = f"All about {title}, at some length." if text is None else text
    return f"<html><head><title>{title}</title>{head}</head><body><p>{text}</p>{anchors}</body></html>"


def small_site(name, pages=3):
    paths = [f"/{number}.html" for number in range(1, pages)]
    return {"/": page(name, *paths), **{path: page(f"{name} {path}") for path in paths}}


def reply(body=b"", status=200, **headers):
    """A whole response. Header names are written with underscores; None leaves one out."""
    body = body.encode() if isinstance(body, str) else body
    headers = {"content_type": "text/html", "content_length": len(body), **headers}
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items() if value is not None]
    return "\r\n".join([f"HTTP/1.1 {status} X", *lines, "", ""]).encode("latin-1") + body


def redirect(location, **headers):
    return reply(status=302, location=location, **headers)


def in_turn(*answers):
    """Give these answers one by one, and the last for ever."""
    turns = itertools.chain(answers, itertools.repeat(answers[-1]))
    return lambda request: next(turns)


def then_close(data):
    async def send(request):
        request.writer.write(data)
        request.writer.close()

    return send


async def stall(request):
    await request.reader.read()


@dataclass
class Request:
    path: str
    headers: dict
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    start: float = field(default_factory=time.time)
    end: float = float("inf")


class Site:
    """Routes map a path, or "*", to HTML, to a whole response, or to a function of the request."""

    def __init__(self, routes, latency):
        self.routes, self.latency, self.log, self.url, self.port = routes, latency, [], None, None

    @property
    def paths(self):
        return [request.path for request in self.log]

    async def serve(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while not writer.is_closing():
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
                headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
                self.log.append(request := Request(first.split()[1], headers, reader, writer))
                await asyncio.sleep(self.latency)
                answer = self.routes.get(request.path, self.routes.get("*", reply("Not here", 404)))
                while callable(answer):
                    answer = answer(request)
                    answer = await answer if asyncio.iscoroutine(answer) else answer
                request.end = time.time()
                if answer is not None:
                    writer.write(reply(answer) if isinstance(answer, str) else answer)
        writer.close()


class NameServer(asyncio.DatagramProtocol):
    """Answers from `names`, which maps a name to its IPv4 address."""

    def __init__(self):
        self.names, self.address, self.ttl = {}, None, 0
        self.failing = self.silent = False

    def connection_made(self, transport):
        self.transport, self.address = transport, "{}:{}".format(*transport.get_extra_info("sockname"))

    def datagram_received(self, query, client):
        if self.silent:
            return
        labels, at = [], 12
        while query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]].decode().lower())
            at += 1 + query[at]
        address = self.names.get(".".join(labels))
        code = 2 if self.failing else 0 if address else 3
        record = b""
        if code == 0 and query[at + 2] == 1:
            record = b"\xc0\x0c" + struct.pack(">HHIH", 1, 1, self.ttl, 4) + socket.inet_aton(address)
        header = query[:2] + struct.pack(">5H", 0x8180 | code, 1, bool(record), 0, 0)
        self.transport.sendto(header + query[12 : at + 5] + record, client)


class Web:
    def __init__(self, dns_port=0):
        self.loop, self.servers = asyncio.new_event_loop(), []
        self.thread = threading.Thread(target=self.loop.run_forever, daemon=True)
        self.thread.start()
        self.addresses = (f"127.77.{number // 250}.{number % 250 + 1}" for number in itertools.count())
        endpoint = self.loop.create_datagram_endpoint(NameServer, ("127.0.0.1", dns_port))
        transport, self.dns = self._run(endpoint)
        self.servers.append(transport)

    def _run(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result()

    def site(self, routes, *, address=None, name=None, latency=0, tls=None):
        site, address = Site(routes, latency), address or next(self.addresses)
        self.servers.append(self._run(asyncio.start_server(site.serve, address, 0, ssl=tls)))
        site.port = self.servers[-1].sockets[0].getsockname()[1]
        site.url = f"{'https' if tls else 'http'}://{name or address}:{site.port}"
        if name:
            self.dns.names[name] = self.dns.names["www." + name] = address
        return site

    def dead_url(self):
        """Of a port that is ours, but on which nothing listens."""
        self.servers.append(socket.socket())
        self.servers[-1].bind((next(self.addresses), 0))
        return "http://{}:{}/".format(*self.servers[-1].getsockname())

    async def _close(self):
        for server in self.servers:
            server.close()
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._run(self._close())
        self.loop.call_soon_threadsafe(self.loop.stop)
        self.thread.join()
        self.loop.close()


def make_kb(folder, listings):
    """A knowledge base that lists these sites, URLs, or pairs of topic and URL."""
    pairs = (each if isinstance(each, tuple) else ("Things", getattr(each, "url", each)) for each in listings)
    folder.mkdir(exist_ok=True)
    (folder / "sites.tsv").write_text("topic\turl\n" + "".join(f"{topic}\t{url}\n" for topic, url in pairs))
    crawler.import_catalog(folder / "kb", folder / "sites.tsv")
    return folder / "kb"


def outcomes(kb):
    return {site["url"]: site["outcome"] for site in crawler.export_sites(kb)}


def stored(kb):
    """Each listed URL's pages."""
    with crawler.Store(kb) as store:
        rows = store.connection.execute("SELECT url, data FROM sites LEFT JOIN bundles ON site_id = id")
        return {url: crawler.read_bundle(data) if data else [] for url, data in rows}


def gaps(requests):
    ordered = sorted(requests, key=lambda request: request.start)
    return [later.start - earlier.end for earlier, later in itertools.pairwise(ordered)]


def most_at_once(requests):
    return max(sum(other.start <= each.start < other.end for other in requests) for each in requests)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
