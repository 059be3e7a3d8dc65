import io
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from warcio import StatusAndHeaders, WARCWriter


@pytest.fixture
def warc(tmp_path):
    """Write a WARC of (url, body, date) records. A body may be a status with its headers and content."""

    def write(*records, name="pages.warc.gz"):
        with (tmp_path / name).open("wb") as file:
            writer = WARCWriter(file, gzip=name.endswith(".gz"))
            for url, body, *date in records:
                status, headers, body = body if isinstance(body, tuple) else (200, {}, body)
                body = body.encode() if isinstance(body, str) else body
                head = StatusAndHeaders(
                    f"{status} X", [*{"Content-Type": "text/html", **headers}.items()], "HTTP/1.1"
                )
                fields = {"WARC-Date": f"{date[0] if date else 2015}-01-01T00:00:00Z"}
                record = writer.create_warc_record(
                    url, "response", io.BytesIO(body), len(body), warc_headers_dict=fields, http_headers=head
                )
                writer.write_record(record)
        return tmp_path / name

    return write


@pytest.fixture
def pywb(tmp_path):
    """Serve a WARC with a real pywb on loopback, and return its collection's address."""
    programs = Path(sys.prefix, "pywb", "bin")
    if not programs.exists() and not os.environ.get("CI"):
        pytest.skip("pywb is not installed; .ci/run shows how")
    servers = []

    def serve(archive):
        for arguments in ["init", "old"], ["add", "old", archive]:
            subprocess.run(
                [programs / "wb-manager", *arguments], cwd=tmp_path, check=True, capture_output=True
            )
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        command = [programs / "wayback", "--bind", address[0], "--port", str(address[1])]
        servers.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
        while servers[-1].poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(address) == 0:
                    break
            time.sleep(0.1)
        return "http://{}:{}/old/".format(*address)

    yield serve
    for server in servers:
        server.kill()
        server.wait()
