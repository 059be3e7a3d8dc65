"""What the commands do to users' files, pipes and terminals."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

from classify import Corpus, Document, Model, evaluate, load_corpus, read_documents, write_features
from classify.cache import open_cache, source_digest
from crawler import InputError
from odpkit import write_report
from tests.topical import documents, write_table

resource = pytest.importorskip("resource")

COMMAND = [sys.executable, "-m", "odpkit"]
CORPUS = Corpus("c", documents(24), documents(6, 1))
WORDS = ["--features", "words"]


def contents(folder):
    return {each.relative_to(folder): each.is_file() and each.read_bytes() for each in folder.rglob("*")}


@pytest.fixture
def table(tmp_path):
    return write_table(tmp_path / "c.jsonl", CORPUS.train)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    names = {"Finance": "=1+1", "Mining": "\x1b[2Jore", "Rivers": "-1"}
    train = [Document(each.text, labels=names[each.labels[0]]) for each in CORPUS.train]
    Model.train(Corpus("c", train), features="words").save(folder := tmp_path_factory.mktemp("model"))
    return folder


@pytest.mark.parametrize(
    "command",
    [
        "features c.jsonl -o c.jsonl",
        "features c.jsonl -o kb/crawl.db",
        "features c.jsonl --test news.test -o news",
        "features c.jsonl -o other",
        "evaluate c.jsonl --report c.jsonl",
        "experiment none c.jsonl --report other.labels",
        "train c.jsonl -o kb/index",
        "train c.jsonl -o .",
    ],
)
def test_no_command_replaces_what_it_did_not_write(odpkit, table, tmp_path, command):
    shutil.copy(table, tmp_path / "news.test")
    (tmp_path / "kb").mkdir()
    for name in ("other.labels", "kb/crawl.db"):
        (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    message = odpkit(*command.split(), cwd=tmp_path, fails=True).stderr
    assert any(
        cause in message for cause in ("is an input", "exists, and is not", "part of the knowledge base")
    )
    assert contents(tmp_path) == before


def test_an_output_replaces_its_own_files_until_the_user_edits_one(tmp_path):
    for _ in range(2):
        write_features(CORPUS, tmp_path / "f", features="words")
    (tmp_path / "f.labels").write_text("my notes")
    with pytest.raises(InputError, match=r"f\.labels exists"):
        write_features(CORPUS, tmp_path / "f", features="words")


@pytest.mark.parametrize("kind", ["report", "features", "model"])
def test_a_full_disk_leaves_the_old_output(tmp_path, model, kind):
    evaluation = evaluate(CORPUS, features="words") if kind == "report" else None
    write = {
        "report": lambda: write_report(evaluation, tmp_path / "out"),
        "features": lambda: write_features(CORPUS, tmp_path / "out", features="words"),
        "model": lambda: Model.load(model).save(tmp_path / "out"),
    }[kind]
    write()
    before, limits = contents(tmp_path), resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError):
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (200, limits[1]))
            write()
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == before
    write()


def test_sigterm_during_features_leaves_the_old_files(table, tmp_path):
    write_features(CORPUS, tmp_path / "f", features="words")
    before = contents(tmp_path)
    stop_at_a_side_file = (
        "import signal, sys; from odpkit.cli.main import main\n"
        "def stop(event, about):\n"
        "    if event == 'open' and '.odpkit-' in (name := str(about[0])) and name.endswith('.labels'):\n"
        "        signal.raise_signal(signal.SIGTERM)\n"
        "sys.addaudithook(stop); main()"
    )
    command = [sys.executable, "-c", stop_at_a_side_file, "features", table, *WORDS, "-o", tmp_path / "f"]
    assert subprocess.run(command).returncode == -signal.SIGTERM
    assert contents(tmp_path) == before


def test_a_user_who_can_write_nothing_but_the_output(table, tmp_path):
    # As nobody, who may still read an installation in root's home.
    nobody = "setpriv --reuid 65534 --regid 65534 --clear-groups"
    nobody += " --inh-caps +dac_read_search --ambient-caps +dac_read_search"
    if subprocess.run(f"{nobody} true", shell=True, capture_output=True).returncode:
        pytest.skip("only root on Linux can run a command as another user")
    (output := tmp_path / "out").mkdir()
    os.chown(output, 65534, 65534)
    tmp_path.chmod(0o755)
    command = [*nobody.split(), *COMMAND, "train", table, *WORDS, "-o", "out"]
    subprocess.run(command, check=True, cwd=tmp_path, env={"HOME": "/nonexistent", "PATH": os.defpath})
    assert Model.load(output).labels == ["Finance", "Mining", "Rivers"]


@pytest.mark.parametrize(
    ("header", "line"),
    [("", "{}\n"), ("text,label\n", "{},\n"), ("", '{{"text": "{}"}}\n')],
    ids=["lines", "csv", "json"],
)
@pytest.mark.timeout(60)
def test_predict_answers_a_pipe_line_for_line(model, header, line):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "predict", model, "-", "--json"], **pipes) as process:
        process.stdin.write(header)
        for number, text in enumerate(["ore", "", "river"], 1):
            process.stdin.write(line.format(text))
            process.stdin.flush()
            assert json.loads(process.stdout.readline())["id"] == str(number)
    assert process.returncode == 0


def test_a_pipe_is_answered_up_to_its_bad_row(odpkit, model):
    result = odpkit("predict", model, "-", input="text,label\n" + "ore,a\n" * 20_000 + "a,b,c\n", fails=True)
    assert [line.split("\t")[0] for line in result.stdout.splitlines()] == [str(n + 1) for n in range(20_000)]
    assert "line 20002" in result.stderr


def test_labels_and_ids_stay_text_in_terminals_and_spreadsheets(odpkit, model):
    texts = {each.labels[0]: each.text for each in CORPUS.train}
    ids = {"Finance": "@SUM(A1)", "Mining": "a\x1b]0;b\x07", "Rivers": "c\td"}
    rows = "".join(json.dumps({"id": id, "text": texts[label]}) + "\n" for label, id in ids.items())
    assert [
        line.split("\t")[:2] for line in odpkit("predict", model, "-", input=rows).stdout.splitlines()
    ] == [
        ["'@SUM(A1)", "'=1+1"],
        ["a\\x1b]0;b\\x07", "\\x1b[2Jore"],
        ["c d", "-1"],
    ]


def test_topics_and_messages_stay_text(odpkit, kb, tmp_path):
    row = json.dumps({"id": "\x1b]0;b\x07語", "text": "ore"})
    printed = odpkit("concepts", kb, "-", input=row, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).stdout
    assert printed.startswith("\\x1b]0;b\\x07\\u8a9e\n")
    (tmp_path / "t.csv").write_text("text,\x1b]0;b\x07\na,b\n")
    assert "\\x1b]0;b\\x07" in odpkit("evaluate", tmp_path / "t.csv", fails=True).stderr


def test_like_splits_labels_as_training_did(tmp_path):
    (tmp_path / "a.csv").write_text("text,label\nred,a\nblue,b\nred blue,a|b\n")
    (tmp_path / "b.csv").write_text("text,label\nred blue,a|b\n")
    write_features(load_corpus(tmp_path / "a.csv"), tmp_path / "a", features="words")
    write_features(list(read_documents(tmp_path / "b.csv")), tmp_path / "b", like=tmp_path / "a")
    assert (tmp_path / "b").read_text().split()[0] == "1,2"


def test_kept_trials_are_dropped_when_a_classifier_is_edited(tmp_path, monkeypatch):
    (source := tmp_path / "classify" / "learners" / "svm.py").parent.mkdir(parents=True)
    monkeypatch.setattr("classify.cache.__file__", str(tmp_path / "classify" / "cache.py"))
    found = []
    for code in ("C = 1", "C = 1", "C = 2"):
        source.write_text(code)
        with open_cache("edited", edition=source_digest()) as cache:
            found.append(cache.get("trial"))
            cache.put("trial", code)
    assert found == [None, "C = 1", None]
