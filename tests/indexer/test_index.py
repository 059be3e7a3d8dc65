import json
import pickle
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from crawler import InputError, StorageError
from indexer import Index, find_concepts, index_status
from tests.indexer.catalogs import FIVE_TOPICS, build, load, vectors


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    kb = load(tmp_path_factory.mktemp("five") / "kb", FIVE_TOPICS)
    build(kb, latent=300)
    return kb


@pytest.fixture(scope="module")
def index(kb):
    return Index.open(kb)


def best(index, text, **options):
    (record,) = find_concepts(index, [("1", text)], **options)
    return [found["concept"].removeprefix("Top/") for found in record["concepts"]]


@pytest.mark.parametrize(
    ("text", "concept"),
    [
        ("He putted onto the green", "Sports/Golf"),
        ("A galaxy through my telescope", "Science/Astronomy"),
        ("baking with salt", "Cooking"),
        ("astronomy", "Science/Astronomy"),
        ("sports", "Sports"),
    ],
)
def test_five_topics_give_sensible_answers(index, text, concept):
    assert best(index, text)[0] == concept


def test_the_concepts_are_a_forest_without_the_root(index):
    assert index.concepts[:3] == ["Top/Cooking", "Top/Science", "Top/Science/Astronomy"]
    assert index.parents.tolist() == [-1, -1, 1, 1, -1, 4, 4]
    assert len(index.latent) == len(index.terms)


def test_scores_are_cosines(index):
    texts = ["salt and water for the golfers", "", "qwerty"]
    expected = (index.vectorize(texts) @ index.postings).toarray()
    assert index.match(texts, k=100).toarray() == pytest.approx(expected)
    assert np.count_nonzero(expected, axis=1).tolist() == [5, 0, 0]


def test_under(index):
    assert best(index, "salt golfers", under="science") == ["Science/Chemistry", "Science"]
    assert set(best(index, "salt golfers", under=["Sports > Golf", "Cooking"])) == {"Sports/Golf", "Cooking"}
    assert best(index, "salt golfers", under="Top") == best(index, "salt golfers")
    with pytest.raises(InputError, match="did you mean Top/Sports"):
        best(index, "salt", under="Sport")
    with pytest.raises(InputError, match="-k must be at least 1"):
        best(index, "salt", k=0)


def test_an_explanation_shares_the_cosine_among_the_texts_own_words(index):
    text = "ovens ovens salted golfers"
    (oven, first), (salt, second) = index.explain(text, "Cooking")
    assert (oven, salt, first + second) == ("ovens", "salted", pytest.approx(1))
    part = index.vectorize([text])[0, index.term_ids(["oven"])[0]] * index.attributes(0)["oven"]
    assert first == pytest.approx(part / index.match([text])[0, 0])
    assert index.explain("", 0) == index.explain("golfers", 0) == []


def test_a_batch_is_explained_as_each_text_and_concept_would_be_by_hand(index):
    chance, words = random.Random(0), [*index.words, "ovens", "salted", "the", "zzz"]
    texts = [" ".join(chance.choices(words, k=chance.randrange(9))) for _ in range(60)]
    records = find_concepts(index, enumerate(texts), k=3, explain=True)
    for text, record in zip(texts, records, strict=True):
        query = index.vectorize([text]).toarray()[0]
        for found in record["concepts"]:
            parts = query * index.postings.toarray()[:, index.concepts.index(found["concept"])]
            terms = index.term_ids(index.analyzer.stem([*found["words"]]))
            assert set(found["words"]) <= set(text.split()) and sorted(terms) == [*np.flatnonzero(parts)]
            shares = [*found["words"].values()]
            assert (
                shares == sorted(shares, reverse=True) == pytest.approx(parts[terms] / parts.sum(), abs=1e-4)
            )


def test_attributes_are_as_exported_and_heaviest_first(kb, index):
    assert {path: index.attributes(path) for path in index.concepts} == vectors(kb)
    assert next(iter(index.attributes("Top/Sports/Tennis"))) == "tennis"


def test_an_index_needs_neither_its_database_nor_its_folder(kb, index, tmp_path):
    shutil.copytree(kb / "index", tmp_path / "kb/index")
    assert index_status(tmp_path / "kb")["stale"] is False
    opened = Index.open(tmp_path / "kb")
    shutil.rmtree(tmp_path / "kb")
    opened.copy_to(tmp_path / "copied")
    for other in (
        opened,
        pickle.loads(pickle.dumps(Index.open(tmp_path / "copied"))),
    ):
        assert other == index
        assert best(other, "oven") == ["Cooking"]
    with pytest.raises(StorageError, match="odpkit index"):
        Index.open(tmp_path / "kb")


def test_another_stemmer_is_refused(kb, monkeypatch):
    monkeypatch.setattr("indexer.text.analyzer.Analyzer.stem", lambda self, words: words)
    with pytest.raises(StorageError, match="another stemmer"):
        Index.open(kb)


def test_a_small_query_loads_nothing_slow(kb):
    script = f"import indexer, sys; indexer.Index.open({str(kb)!r}).match(['oven']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"numba", "sklearn", "aiohttp", "sqlite_utils"}.isdisjoint(loaded)


def test_the_commands(odpkit, tmp_path):
    kb = load(tmp_path / "kb", FIVE_TOPICS)
    assert "7 concepts" in odpkit("index", kb, "--latent", 0, "--select", "IG").stdout
    assert odpkit("concepts", kb, "an oven", "--explain").stdout.split()[1:] == [
        "Top/Cooking",
        "oven",
        "100%",
    ]

    (tmp_path / "texts.csv").write_text("id,body\na,planets\nb,qwerty\n")
    lines = odpkit(
        "concepts", kb, "--input", tmp_path / "texts.csv", "--text-column", "body", "-k", 1, "--json"
    )
    first, second = map(json.loads, lines.stdout.splitlines())
    assert (first["id"], [found["concept"] for found in first["concepts"]]) == (
        "a",
        ["Top/Science/Astronomy"],
    )
    assert second == {"id": "b", "concepts": []}

    piped = odpkit("concepts", kb, "--input", "-", "--json", input="oven\n\nfairway\n").stdout.splitlines()
    assert [len(json.loads(line)["concepts"]) for line in piped] == [1, 0, 2]
    assert "TEXT or --input" in odpkit("concepts", kb, fails=True).stderr
