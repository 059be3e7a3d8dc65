"""`export KB warc`: the stored pages as a WARC 1.1 file, with each record gzipped on its own."""

import io
import logging
import os
import re
import time
from importlib.metadata import version
from typing import IO

from ..common.errors import StorageError
from ..common.urls import web_url
from ..store.bundles import StoredPage
from ..store.pages import PageInfo, stored_sites
from ..store.store import Store
from .records import PAGE_LIST  # first, as it names the extra that brings warcio

from warcio import StatusAndHeaders, WARCWriter  # isort: skip

log = logging.getLogger(__name__)


def export_warc(kb: str | os.PathLike[str], output: IO[bytes]) -> None:
    """Write a response record for each page, and for each site a metadata record that lists its pages.

    A crawl stores a page's decoded body and few of its headers, so the responses are made from those.
    """
    Store(kb).close()  # so that nothing is written if there is no knowledge base
    writer = WARCWriter(output, gzip=True, warc_version="1.1")
    about = {"software": f"odpkit/{version('odpkit')}", "format": "WARC File Format 1.1"}
    writer.write_record(writer.create_warcinfo_record("", about))
    for listed, stored in stored_sites(kb):
        try:
            pages = stored.unpack()
        except StorageError:
            log.warning("Left out %s, whose stored pages are damaged.", listed)
            continue
        for info, page in pages:
            fields = {"WARC-Date": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(info.fetched_at))}
            record = writer.create_warc_record(
                page.url,
                "response",
                io.BytesIO(page.body),
                len(page.body),
                warc_headers_dict=fields | ({"WARC-Truncated": "length"} if info.cut else {}),
                http_headers=_http_headers(info, page),
            )
            writer.write_record(record)
        urls = "".join(f"{page.url}\r\n" for _, page in pages).encode()
        site = web_url(listed) or pages[0][1].url
        writer.write_record(
            writer.create_warc_record(site, "metadata", io.BytesIO(urls), len(urls), PAGE_LIST)
        )


def _http_headers(info: PageInfo, page: StoredPage) -> StatusAndHeaders:
    headers = {
        "Content-Type": page.content_type,
        "Content-Length": str(len(page.body)),
        "ETag": info.etag,
        "Last-Modified": info.last_modified,
    }
    plain = [(name, re.sub("[^ -~]", "?", value)) for name, value in headers.items() if value]
    return StatusAndHeaders("200 OK", plain, "HTTP/1.1")
