import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
import zstandard

from crawler import InputError, decode_text, members
from crawler.readers import archives, compression

PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstandard.compress}
FILES = {"a/one.txt": b"one", "a/two.txt": b"two" * 400, "b/three.txt": b""}


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def zip_of(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.fixture
def read(tmp_path):
    def contents(data):
        (tmp_path / "file").write_bytes(data)
        return {str(each.path): each.read() for each in members(tmp_path / "file")}

    return contents


@pytest.mark.parametrize("pack", PACKERS.values(), ids=PACKERS)
def test_compression_is_recognised_by_content(read, pack):
    assert read(pack(b"first ") + pack(b"second")) == {"file": b"first second"}
    assert read(pack(tar_of(FILES))) == FILES


@pytest.mark.parametrize("pack", [*PACKERS.values(), lambda _: zip_of(FILES)], ids=[*PACKERS, "zip"])
def test_a_cut_anywhere_is_reported(read, pack):
    whole = pack(tar_of(FILES))
    for size in range(12, len(whole), 7):
        with pytest.raises(InputError, match="truncated or damaged"):
            read(whole[:size])


@pytest.mark.parametrize("size", [600, 1024, 1100, 3072])
def test_a_plain_tar_cut_even_between_files_is_reported(read, size):
    with pytest.raises(InputError, match="truncated or damaged"):
        read(tar_of(FILES)[:size])


@pytest.mark.parametrize("pack", [tar_of, zip_of])
def test_names_cannot_lead_out_and_nothing_is_written(read, pack, tmp_path):
    files = {"../up.txt": b"1", "/root.txt": b"2", "./a/.DS_Store": b"3", "__MACOSX/a": b"4"}
    assert read(pack(files)) == {"up.txt": b"1", "root.txt": b"2"}
    assert [each.name for each in tmp_path.iterdir()] == ["file"]
    assert not (tmp_path.parent / "up.txt").exists()


def test_a_link_in_a_tar_is_not_followed(tmp_path, caplog):
    (tmp_path / "secret").write_text("secret")
    with tarfile.open(tmp_path / "links.tar", "w") as archive:
        link = tarfile.TarInfo("link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "secret")
        archive.addfile(link)
    assert list(members(tmp_path / "links.tar")) == []
    assert "link.txt" in caplog.text


def test_a_folder_is_walked_in_order_through_links_and_zips(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b" / "x.txt.gz").write_bytes(gzip.compress(b"x"))
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    (tmp_path / "a.zip").write_bytes(zip_of({"y.txt": b"y"}))
    assert [(str(each.path), each.read()) for each in members(tmp_path)] == [
        ("a/y.txt", b"y"),
        ("b/x.txt", b"x"),
    ]


@pytest.mark.parametrize(
    "pack", [*PACKERS.values(), lambda data: zip_of({"zeros": data})], ids=[*PACKERS, "zip"]
)
def test_a_bomb_is_refused(read, pack, monkeypatch):
    monkeypatch.setattr(compression, "FREE_BYTES", 1 << 20)
    with pytest.raises(InputError, match="inflates"):
        read(pack(bytes(8 << 20)))


def test_documents_and_lines_have_a_limit(read, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_DOCUMENT_BYTES", 100)
    with pytest.raises(InputError, match="the limit"):
        read(b"x" * 101)
    with pytest.raises(InputError, match="a line of over"):
        [list(each.lines()) for each in members(tmp_path / "file")]


def test_plain_text_is_not_ruled_by_the_html_that_it_quotes():
    text = 'Write <meta charset="koi8-r"> in the café'
    assert decode_text(text.encode()) == decode_text(text.encode("utf-16")) == text
