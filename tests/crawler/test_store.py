import os
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

import crawler
from tests.web import make_kb


@given(st.lists(st.tuples(st.text(), st.text(), st.binary())))
def test_a_bundle_gives_back_its_pages(pages):
    assert crawler.read_bundle(crawler.pack_bundle(pages)) == pages


def run_sql(path, sql):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "holds no knowledge base"),
        (lambda path: path.write_text("Not a database. " * 100), "not an odpkit database"),
        (lambda path: run_sql(path, "PRAGMA application_id = 7"), "not an odpkit database"),
        (lambda path: run_sql(path, "PRAGMA user_version = 99"), "newer odpkit"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
    ],
)
@pytest.mark.parametrize("use", [crawler.crawl, crawler.crawl_status])
def test_a_bad_database_is_explained_and_left_alone(tmp_path, damage, message, use):
    kb = make_kb(tmp_path, ["ftp://a.test/"])
    damage(kb / "crawl.db")
    before = [path.read_bytes() for path in kb.glob("crawl.db")]
    with pytest.raises(crawler.StorageError, match=message):
        use(kb)
    assert [path.read_bytes() for path in kb.glob("crawl.db")] == before


def test_a_read_only_folder_can_be_read_but_not_crawled(tmp_path, monkeypatch):
    kb = make_kb(tmp_path / "an odd?name#", ["ftp://a.test/"])
    kb.chmod(0o555)
    if os.access(kb, os.W_OK):  # as it is for root
        monkeypatch.setattr(os, "access", lambda *_, **__: False)
    try:
        assert crawler.crawl_status(kb)["listings"] == 1
        with pytest.raises(crawler.StorageError, match="cannot be written"):
            crawler.crawl(kb)
    finally:
        kb.chmod(0o755)


def test_a_reader_without_locks_is_told_when_the_owner_writes(tmp_path, monkeypatch):
    kb = make_kb(tmp_path, [f"ftp://site{number}.test/" for number in range(2500)])
    with monkeypatch.context() as reader:
        reader.setattr(os, "access", lambda *_, **__: False)
        listings = crawler.export_listings(kb)
        next(listings)
    run_sql(kb / "crawl.db", "DELETE FROM listings WHERE id > 100; VACUUM")
    with pytest.raises(crawler.StorageError, match="was changed while it was being read"):
        list(listings)


@pytest.mark.parametrize(
    ("file_system", "journal"), [("nfs4", "delete"), ("cifs", "delete"), ("ext4", "wal")]
)
def test_a_network_file_system_gets_no_write_ahead_log(tmp_path, monkeypatch, file_system, journal):
    mounts = [
        SimpleNamespace(mountpoint="/", fstype="xfs"),
        SimpleNamespace(mountpoint=str(tmp_path), fstype=file_system),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with crawler.Store(make_kb(tmp_path / "kb", ["ftp://a.test/"])) as store:
        assert store.scalar("PRAGMA journal_mode") == journal
        assert store.scalar("SELECT count(*) FROM listings") == 1
