"""`crawl --from` beside FastWARC alone, where a tenth of an archive is wanted: python -m benchmarks.archives

The archive is laid out as Common Crawl's are: a request, a response and a metadata record for each page. A
site is ten real pages, of which the first links to the others. The peer only iterates over the records.
"""

import gzip
import random
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from crawler import import_catalog

from .harness import measure, odpkit, records, report, write_lines

PEER = "import sys, fastwarc; print(sum(1 for _ in fastwarc.ArchiveIterator(open(sys.argv[1], 'rb'))))"
MENU = "<nav>" + "".join(f'<a href="/{page}">Part {page}</a>' for page in range(1, 10)) + "</nav>"


def record(kind: str, url: str, content: bytes) -> bytes:
    media = "application/warc-fields" if kind == "metadata" else f"application/http; msgtype={kind}"
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Date: 2024-05-18T01:58:10Z\r\nWARC-Target-URI: {url}\r\n"
        f"Content-Type: {media}\r\nContent-Length: {len(content)}\r\n\r\n"
    )
    return gzip.compress(head.encode() + content + b"\r\n\r\n", 1)


def write_archive(path: Path, sites: int) -> None:
    pool = [each["html"] for each in (*records("web/articles"), *records("web/odp-html*"))]
    chance, unwanted = random.Random(0), []
    with path.open("wb") as file:
        for site in range(sites):
            if site % 10 and len(unwanted) >= 100:  # written again, to spare the time of compressing
                file.write(chance.choice(unwanted))
                continue
            parts = []
            for number, html in enumerate(chance.sample(pool, 10)):
                url = f"http://site{site}.test/{number or ''}"
                body = html.replace("</head>", "</head>" + MENU, 1).encode()
                parts += (
                    record("request", url, b"GET / HTTP/1.1\r\n\r\n"),
                    record("response", url, b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n" + body),
                    record("metadata", url, b"fetchTimeMs: 100\r\n"),
                )
            file.write(b"".join(parts))
            if site % 10:
                unwanted.append(b"".join(parts))


def main(folder: Path) -> None:
    rows = []
    for sites in map(int, sys.argv[1:] or (2500, 10_000)):
        write_archive(archive := folder / "pages.warc.gz", sites)
        wanted = ({"topic": "Sites", "url": f"http://site{site}.test/"} for site in range(0, sites, 10))
        import_catalog(kb := folder / f"kb{sites}", write_lines(folder / "sites.jsonl", wanted))
        theirs, ours = measure([sys.executable, "-c", PEER, archive]), odpkit("crawl", kb, "--from", archive)
        print(ours.stdout.strip())
        count = int(theirs.stdout)
        rates = (f"{count / run.cpu_seconds:,.0f}" for run in (ours, theirs))
        share = f"{theirs.cpu_seconds / ours.cpu_seconds:.2f}"
        rows.append(
            (f"{count:,}", f"{archive.stat().st_size / 1e6:,.0f}", *rates, share, f"{ours.peak_mb:.0f}")
        )
    report(rows, ("Records", "MB", "odpkit, records/CPU s", "FastWARC", "Share (target: .5)", "Peak MB"))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
