"""What each released format stored must open, whole, for ever.

Each archive in released/ is the demo's model-written knowledge base, a model, and the answers that they gave.
For a new format, add one with `python -m tests.test_released NAME`; never change an old one.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from scipy.sparse import load_npz

import crawler
import indexer
from classify import Model, load_corpus, train_from_labels, write_features
from odpkit import run_demo

RELEASED = Path(__file__).with_name("released")
TEXTS = ["A birdie won her the trophy", "The soprano sang an aria", "Error E404 at the bank"]


def stored(kb):
    with crawler.Store(kb) as store:
        bundles = store.connection.execute("SELECT data FROM bundles ORDER BY site_id")
        pages = [[page.url, page.body.decode()] for (data,) in bundles for page in crawler.read_bundle(data)]
    return [
        pages,
        *map(list, (crawler.export_listings(kb), crawler.export_sites(kb), indexer.export_concepts(kb))),
    ]


def scores(folder):
    predictions = Model.load(folder / "model").classify(TEXTS)
    matches = indexer.Index.open(folder / "kb").match(TEXTS).toarray().ravel().tolist()
    return matches + [score for each in predictions for score in each.scores.values()]


def later_answers(folder):
    """Of what format 2 added to the archive: more kinds of model, a pack and a feature space."""
    models = [Model.load(folder / name) for name in ("careful", "paper", "from-labels")]
    answers = [score for model in models for each in model.classify(TEXTS) for score in each.scores.values()]
    answers += [model.min_score for model in models]
    packed = indexer.Index.open(folder / "kb.odpkit")
    answers += [*packed.match(TEXTS).toarray().ravel().tolist(), *packed.latent[0].tolist()]
    write_features(folder / "test.csv", folder / "test.npz", folder / "kb", like=folder / "train.npz")
    return answers + load_npz(folder / "test.npz").sum(axis=1).A1.tolist()


@pytest.mark.parametrize("archive", sorted(RELEASED.glob("*.tar.xz")), ids=lambda path: path.name)
def test_a_released_format_opens_whole_and_can_be_built_on(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path, filter="data")
    expected = json.loads((tmp_path / "expected.json").read_text())
    assert stored(tmp_path / "kb") == expected["stored"]
    assert scores(tmp_path) == pytest.approx(expected["scores"], abs=1e-4)
    if archive.name != "format-1.tar.xz":
        assert later_answers(tmp_path) == pytest.approx(expected["later"], abs=1e-4)
    indexer.build_index(tmp_path / "kb", workers=1)
    assert indexer.Index.open(tmp_path / "kb").analyzer == indexer.Analyzer()
    assert scores(tmp_path)[-3:] == pytest.approx(expected["scores"][-3:], abs=1e-4)  # the model's
    assert indexer.build_index(tmp_path / "kb", attributes=20, workers=1).concepts == 25


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        run_demo(folder := Path(scratch))
        corpus, kb = load_corpus(folder / "train.csv"), folder / "kb"
        own = {"under": ("Top",)}  # without the built-in directory, which would make the archive large
        Model.train(corpus, kb, **own).save(folder / "model")
        Model.train(corpus, kb, precision=0.9, **own).save(folder / "careful")
        Model.train(corpus, kb, features="paper").save(folder / "paper")
        train_from_labels(["sports", "music"], kb, **own).save(folder / "from-labels")
        write_features(corpus, folder / "train.npz", kb, **own)
        indexer.pack_index(kb, folder / "kb.odpkit")
        with crawler.Store(folder / "kb") as store:
            store.connection.executescript("UPDATE sources SET location = ''; VACUUM")
        expected = {"stored": stored(folder / "kb"), "scores": scores(folder), "later": later_answers(folder)}
        for spare in [*folder.glob("test.npz*"), folder / "train.npz", folder / "train.npz.names"]:
            spare.unlink()
        (folder / "expected.json").write_text(json.dumps(expected))
        shutil.make_archive(RELEASED / sys.argv[1], "xztar", folder)
