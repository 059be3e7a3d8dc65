import signal
import subprocess
import sys

import pytest

from crawler import (
    InputError,
    cache_folder,
    check_output_folder,
    marked_with,
    output_file,
    output_files,
    publish,
)

OURS = marked_with(b"ours")


def write(path, content="ours, new", inputs=()):
    with output_file(path, OURS, inputs) as draft:
        draft.write_text(content)


def contents(folder):
    return {str(each.relative_to(folder)): each.read_text() for each in folder.rglob("*") if each.is_file()}


def test_an_earlier_output_is_replaced_through_a_link_and_keeps_its_mode(tmp_path):
    write(tmp_path / "out", "ours, old")
    (tmp_path / "out").chmod(0o600)
    (tmp_path / "link").symlink_to("out")
    write(tmp_path / "link")
    assert contents(tmp_path) == {"out": "ours, new", "link": "ours, new"}
    assert (tmp_path / "link").is_symlink() and (tmp_path / "out").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("notes.txt", "not an earlier output"),
        ("input", "an input"),
        ("kb/../alias", "an input"),
        ("kb", "not a plain file"),
        ("nowhere/out", "no folder"),
        ("kb/crawl.db", "knowledge base"),
        ("kb/crawl.db-wal", "knowledge base"),
        ("kb/index", "knowledge base"),
        ("model/CURRENT.lock", "model"),
        ("model/{build}/new", "model"),
    ],
)
def test_nothing_else_is_replaced(tmp_path, name, message):
    (tmp_path / "kb").mkdir()
    for path, text in {"notes.txt": "mine", "input": "ours", "kb/crawl.db": "ours"}.items():
        (tmp_path / path).write_text(text)
    (tmp_path / "alias").hardlink_to(tmp_path / "input")
    with publish(tmp_path / "model") as build:
        pass
    before = contents(tmp_path)
    with pytest.raises(InputError, match=message):
        write(tmp_path / name.format(build=build.name), inputs=[None, "-", tmp_path / "input"])
    assert contents(tmp_path) == before


def test_a_folder_may_hold_only_an_earlier_build_of_the_same_kind(tmp_path):
    with publish(tmp_path / "model"):
        pass
    check_output_folder(tmp_path / "model", lambda build: True)
    check_output_folder(tmp_path / "new" / "deep", lambda build: False)
    for home, ours in [(tmp_path / "model", False), (tmp_path, True)]:
        with pytest.raises(InputError, match="not an earlier output"):
            check_output_folder(home, lambda build, ours=ours: ours)


def test_a_failure_replaces_none_of_several_files(tmp_path):
    write(tmp_path / "a", "ours, old")
    with pytest.raises(OSError, match="full"), output_files([tmp_path / "a", tmp_path / "b"], OURS) as drafts:
        drafts[0].write_text("ours, new")
        raise OSError("the disk is full")
    assert [each.name for each in tmp_path.iterdir()] == ["a"] and contents(tmp_path) == {"a": "ours, old"}


@pytest.mark.parametrize("writer", ["output_file('out', lambda path: True)", "publish(Path())"])
def test_sigterm_leaves_the_old_output_and_nothing_else(tmp_path, writer):
    write(tmp_path / "out", "ours, old")
    script = (
        "import time\nfrom pathlib import Path\nfrom crawler import output_file, publish\n"
        # Short sleeps: Python holds a signal that comes just before a blocking call until that call ends.
        f"with {writer}: print(flush=True); [time.sleep(0.01) for _ in range(6000)]"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, **pipes) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert {each.name for each in tmp_path.iterdir()} <= {"out", "CURRENT.lock"}
    assert (tmp_path / "out").read_text() == "ours, old"


def test_there_is_no_cache_folder_where_none_can_be_made(tmp_path, monkeypatch):
    monkeypatch.setenv("ODPKIT_CACHE", str(tmp_path / "a" / "b"))
    assert cache_folder() == tmp_path / "a" / "b" and cache_folder().is_dir()
    (tmp_path / "file").touch()
    monkeypatch.setenv("ODPKIT_CACHE", str(tmp_path / "file" / "b"))
    assert cache_folder() is None
