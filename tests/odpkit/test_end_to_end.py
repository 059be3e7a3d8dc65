"""The commands on real input, from import to answers."""

import json
import lzma
import os
import resource
import shutil

import pytest

from benchmarks import loopback
from tests import topical


def test_sites_of_real_html_go_through_to_an_index(odpkit):
    installed = shutil.which("nginx") and all(each.exists() for each in loopback.MANUALS.values())
    if not installed and not os.environ.get("CI"):
        pytest.skip("needs nginx-light, postgresql-doc-15 and python3.11-doc")
    with loopback.serve(distinct=500, manuals=tuple(loopback.MANUALS)) as web:
        kb = web.knowledge_base("kb", [web.url(number) for number in range(500)])
        odpkit("crawl", kb, "--allow-private", "--delay", 0)
        odpkit("index", kb, "--latent", 0)
        status = json.loads(odpkit("status", kb, "--json").stdout)
        assert (status["sites"]["done"], status["pages"], status["index"]["stale"]) == (500, 5000, False)
        assert "/textsearch" in odpkit("concepts", kb, "stemming dictionaries for a tsquery", "-k", 1).stdout
        pages = [json.loads(line)["site"] for line in odpkit("export", kb, "pages").stdout.splitlines()]
        sites = [json.loads(line)["url"] for line in odpkit("export", kb, "sites").stdout.splitlines()]
        assert pages == [site for site in sites for _ in range(10)]


def test_reuters_reaches_the_published_baseline(odpkit, shared_data):
    corpus = shared_data / "corpora" / "reuters21578.tar.xz"
    (words,) = json.loads(odpkit("evaluate", corpus, "--features", "words", "--json").stdout)["results"]
    assert words["micro_bep"] >= 0.87


PAST_A_LIMIT = {
    "line.csv": lambda: b"topic,text\nA," + b"x" * 70_000_000,
    "quote.csv": lambda: b'topic,text\nA,"' + b"words\n" * 12_000_000,
    "deep.csv": lambda: b"topic,text\n" + b"a/" * 100_000 + b",words",
    "deep.jsonl": lambda: b'{"topic": "A", "text": ' + b"[" * 1_000_000,
    "bomb.csv.xz": lambda: (
        lzma.compress(b"topic,text\n") + lzma.compress(b"A,%b\n" % (b"x" * 9_000_000)) * 999
    ),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_little_memory_and_time(odpkit, tmp_path, name):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    (tmp_path / name).write_bytes(PAST_A_LIMIT[name]())
    refusal = odpkit("import", tmp_path / "kb", tmp_path / name, fails=True, preexec_fn=capped)
    assert refusal.returncode == 1 and refusal.stderr.count("\n") == 1 and "Error: " in refusal.stderr
    assert not (tmp_path / "kb").exists()


def test_a_mistyped_option_takes_one_line(odpkit):
    (line,) = odpkit("export", "kb", "everything", fails=True).stderr.splitlines()
    assert "'listings'" in line and "odpkit export --help" in line


@pytest.mark.parametrize("command", ["features", "train"])
def test_a_full_disk_leaves_the_old_output(odpkit, tmp_path, command):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    arguments = (
        command,
        topical.write_table(tmp_path / "c.jsonl", topical.documents(60)),
        "-o",
        tmp_path / "out",
    )
    odpkit(*arguments)
    before = files()
    assert "free disk" in odpkit(*arguments, fails=True, preexec_fn=small_disk).stderr
    assert files() == before
