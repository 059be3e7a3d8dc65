import bz2
import hashlib
import io
import random
import tarfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from crawler import OdpkitError, export_listings, import_catalog
from odpkit import download, downloads
from odpkit.datasets import DATASETS, wikipedia

NAME = "curlie-rdf-all.tar.gz"


def edition(number):
    """A Curlie archive. All have one size and no checksum, so only the protocol can prevent a splice."""
    noise = random.Random(number).randbytes(20_000).hex()
    parts = {"s": "1\tArts\t1\t\t\t\n", "c": f"http://127.0.0.1/\t{number}\t{noise}\t1\n"}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for kind, text in parts.items():
            entry = tarfile.TarInfo(f"curlie-rdf/rdf-Top-{kind}.tsv")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server, body = self.server, self.server.body
        if self.path != "/file":
            self.send_response(302 if self.path == "/moved" else 404)
            self.send_header("Location", "/file")
            return self.end_headers()
        tag = f'"{hashlib.sha256(body).hexdigest()}"'
        partial = (
            "Range" in self.headers and server.ranges and (self.headers["If-Range"] == tag or server.careless)
        )
        start = int(self.headers["Range"][6:-1]) if partial else 0
        server.starts.append(start)
        self.send_response(416 if start >= len(body) else 206 if partial else 200)
        self.send_header("Content-Length", len(body) - start)
        if partial:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        if server.validator:
            self.send_header(server.validator, tag)
        self.end_headers()
        return self.wfile.write(body[start : server.cuts.pop(0) if server.cuts else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(monkeypatch):
    monkeypatch.setattr(downloads, "PAUSE", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        vars(server).update(
            body=edition(1), starts=[], cuts=[], validator="ETag", ranges=True, careless=False
        )
        server.url = f"http://127.0.0.1:{server.server_port}/moved"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def interrupt(mirror, folder):
    mirror.cuts = [9000] * 4
    with pytest.raises(OdpkitError, match="goes on from here"):
        download("curlie", folder, url=mirror.url)
    assert not (folder / NAME).exists()


def test_a_dropped_connection_is_resumed_within_the_run(mirror, tmp_path):
    mirror.cuts = [1000, 2000, 3000, 4000]
    assert download("curlie", tmp_path, url=mirror.url).read_bytes() == edition(1)
    assert mirror.starts == [0, 1000, 2000, 3000, 4000]


@pytest.mark.parametrize("validator", ["ETag", "Last-Modified"])
def test_a_later_run_resumes(mirror, tmp_path, validator):
    mirror.validator = validator
    interrupt(mirror, tmp_path)
    assert download("curlie", tmp_path, url=mirror.url).read_bytes() == edition(1)
    assert mirror.starts[-1] == 9000


@pytest.mark.parametrize(
    "server", [{}, {"careless": True}, {"ranges": False}, {"careless": True, "validator": None}]
)
def test_two_versions_are_never_spliced(mirror, tmp_path, server):
    vars(mirror).update(server)
    interrupt(mirror, tmp_path)
    mirror.body = edition(2)
    assert download("curlie", tmp_path, url=mirror.url).read_bytes() == edition(2)


def test_a_whole_file_is_replaced_only_by_a_whole_newer_one(mirror, tmp_path):
    path = download("curlie", tmp_path, url=mirror.url)
    assert path.stat().st_ino == download("curlie", tmp_path, url=mirror.url).stat().st_ino
    mirror.body = b"<html>Please log in</html>"
    with pytest.raises(OdpkitError, match="not a whole archive"):
        download("curlie", tmp_path, url=mirror.url)
    assert path.read_bytes() == edition(1)
    mirror.body = edition(2)
    assert download("curlie", tmp_path, url=mirror.url).read_bytes() == edition(2)


def test_a_published_checksum_is_held_to(mirror, tmp_path, monkeypatch):
    with pytest.raises(OdpkitError, match="published checksum"):
        download("movies", tmp_path, url=mirror.url)
    assert not list(tmp_path.glob("review*"))
    monkeypatch.setitem(
        DATASETS, "movies", replace(DATASETS["movies"], sha256=hashlib.sha256(mirror.body).hexdigest())
    )
    for _ in range(2):
        assert download("movies", tmp_path, url=mirror.url).read_bytes() == mirror.body
    assert len(mirror.starts) == 2


def test_refusals(mirror, tmp_path):
    with pytest.raises(OdpkitError, match="choose from curlie"):
        download("dmoz", tmp_path, url=mirror.url)
    with pytest.raises(OdpkitError, match="answered 404"):
        download("curlie", tmp_path, url=mirror.url + "-away")
    with pytest.raises(OdpkitError, match="a Wikipedia's code"):
        download("wikipedia", tmp_path, url=mirror.url, language="../de")
    with pytest.raises(OdpkitError, match="--language chooses a Wikipedia"):
        download("curlie", tmp_path, url=mirror.url, language="de")


@pytest.mark.parametrize("downloaded_before", [False, True])
@pytest.mark.parametrize("name", [NAME, f"{NAME}.part"])
def test_a_users_own_file_is_never_replaced(mirror, tmp_path, name, downloaded_before):
    if downloaded_before:
        download("curlie", tmp_path, url=mirror.url)
        mirror.body = edition(2)
    (tmp_path / name).write_text("mine")
    with pytest.raises(OdpkitError, match="did not download it"):
        download("curlie", tmp_path, url=mirror.url)
    assert (tmp_path / name).read_text() == "mine"


def test_from_download_to_import_with_curlies_credit(odpkit, mirror, tmp_path):
    result = odpkit("download", "curlie", tmp_path, "--url", mirror.url)
    assert "Curlie.org" in result.stderr
    assert "1 listings (new)" in odpkit("import", tmp_path / "kb", result.stdout.strip()).stdout


def wiki_dump():
    pages = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{text}</text></revision></page>"
        for title, text in [("Tea", "A hot [[drink]]. [[Category:Drinks]]"), ("Rye", "A grain for bread.")]
    )
    return f"<mediawiki>{pages}</mediawiki>\n".encode()


def test_from_download_to_import_of_wikipedia(odpkit, mirror, tmp_path):
    mirror.body, mirror.cuts, kb = bz2.compress(wiki_dump()), [50], tmp_path / "kb"
    result = odpkit("download", "wikipedia", tmp_path, "--url", mirror.url)
    assert result.stdout.strip() == str(tmp_path / "simplewiki-latest-pages-articles.xml.bz2")
    assert "CC BY-SA" in result.stderr
    import_catalog(kb, result.stdout.strip())
    assert [each["topic"] for each in export_listings(kb)] == ["Top/Drinks/Tea", "Top/Unfiled/Rye"]


@pytest.mark.parametrize(
    "body", [bz2.compress(wiki_dump())[:-4], bz2.compress(wiki_dump()[:-20]), b"<html>Please log in</html>"]
)
def test_a_dump_that_is_not_whole_is_not_kept(mirror, tmp_path, body):
    mirror.body = body
    with pytest.raises(OdpkitError, match="not a whole dump"):
        download("wikipedia", tmp_path, url=mirror.url, language="de")
    assert not list(tmp_path.glob("dewiki*"))


def test_the_address_of_a_languages_dump():
    assert wikipedia("zh-min-nan").url == (
        "https://dumps.wikimedia.org/zh_min_nanwiki/latest/zh_min_nanwiki-latest-pages-articles.xml.bz2"
    )
