"""Whole builds, against the paper's definition in a few obvious lines, and against each other."""

from collections import Counter
from math import hypot, log

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler import InputError
from indexer import CRITERIA, Analyzer, Index
from indexer.build import passes, reading
from tests.indexer.catalogs import build, load, store_site, vectors

WORDS = "golf golfs tennis planet planets acid oven bread salt star river piano violin".split()  # noqa: SIM905
TOPICS = ["Arts", "Arts/Music", "Arts/Music/Jazz", "Arts-Crafts", "Arts/Film", "Sports/Golf", "Sports/Polo"]
URLS = [f"http://site{n}.test/" for n in range(4)]

text = st.lists(st.sampled_from(WORDS), max_size=12).map(" ".join)
row = st.fixed_dictionaries(
    {
        "topic": st.sampled_from(TOPICS),
        "url": st.sampled_from(["", *URLS]),
        "title": text,
        "description": text,
        "text": text.map(lambda words: f"{words} the " * 5),
        "priority": st.integers(0, 1),
    }
)
options = st.fixed_dictionaries(
    {
        "attributes": st.integers(1, 12),
        "select": st.sampled_from([*CRITERIA]),
        "min_documents": st.integers(1, 3),
    }
)


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(reading, "BATCH_BYTES", 600)
    monkeypatch.setattr(passes, "ENTRIES_A_READ", 20)


def by_definition(rows, pages, attributes, select, min_documents):
    terms = Analyzer().terms
    docs = []
    for listing in rows:
        site = terms(pages.get(listing["url"], ""))
        stems = 3 * terms(listing["title"]) + terms(f"{listing['description']} {listing['text']}")
        stems += site if len(set(site)) >= 5 else []
        docs.append((f"Top/{listing['topic']}/", Counter(stems * (2 if listing["priority"] else 1))))
    df = Counter(stem for _, counts in docs for stem in counts)
    result = {}
    for concept in {path[:i] for path, _ in docs for i in range(4, len(path)) if path[i] == "/"}:
        inside = [counts for path, counts in docs if path.startswith(f"{concept}/")]
        tf, hits = sum(inside, Counter()), Counter(stem for counts in inside for stem in counts)
        ranked = sorted(
            (-CRITERIA[select](hits[stem], df[stem], len(inside), len(docs)), -tf[stem], stem)
            for stem in tf
            if min_documents <= df[stem] < len(docs)
        )
        weights = {stem: (1 + log(tf[stem])) * log(len(docs) / df[stem]) for *_, stem in ranked[:attributes]}
        result[concept] = {stem: weight / hypot(*weights.values()) for stem, weight in weights.items()}
    return result


@settings(max_examples=40)
@given(
    st.lists(row, min_size=4, max_size=10, unique_by=lambda row: (row["topic"], row["url"])),
    st.dictionaries(st.sampled_from(URLS), text),
    options,
)
def test_vectors_follow_the_definition(tmp_path_factory, rows, pages, options):
    kb = load(tmp_path_factory.mktemp("case") / "kb", rows, odp=True)
    for url, words in pages.items():
        store_site(kb, url, f"<p>{words}</p>")
    expected = by_definition(rows, pages, **options)
    if len(expected) < 2 or not any(expected.values()):
        with pytest.raises(InputError):
            build(kb, min_listings=1, **options)
        return
    build(kb, min_listings=1, **options)
    stem = Analyzer().stem
    found = {path: dict(zip(stem([*row]), row.values(), strict=True)) for path, row in vectors(kb).items()}
    assert found == {path: pytest.approx(row, rel=1e-5) for path, row in expected.items()}


ANCHORS = [{"topic": "Home", "text": "sofa"}, {"topic": "Games", "text": "chess"}]
step = st.one_of(
    st.tuples(st.just("add"), row),
    st.tuples(st.just("remove"), st.integers(0, 9)),
    st.tuples(st.just("move"), st.tuples(st.integers(0, 9), st.sampled_from(TOPICS))),
    st.tuples(st.just("crawl"), st.tuples(st.sampled_from(URLS), st.lists(text, max_size=2))),
    st.tuples(st.just("options"), options.map(lambda each: each | {"min_documents": 1})),
    st.tuples(st.just("options"), st.fixed_dictionaries({"max_depth": st.integers(1, 3)})),
)


@settings(max_examples=25)
@given(
    st.lists(row, min_size=3, max_size=6),
    st.lists(st.lists(step, min_size=1, max_size=4), min_size=2, max_size=4),
)
def test_any_history_gives_the_index_of_a_full_build(tmp_path_factory, rows, history):
    kb = load(tmp_path_factory.mktemp("history") / "kb", ANCHORS + rows)
    for steps in history:
        chosen = {}
        for kind, value in steps:
            if kind == "add":
                rows = [*rows, value]
            elif kind == "remove":
                rows = rows[:value] + rows[value + 1 :]
            elif kind == "move":
                rows = [{**row, "topic": value[1]} if i == value[0] else row for i, row in enumerate(rows)]
            elif kind == "crawl":
                store_site(kb, value[0], *(f"<p>{words}</p>" for words in value[1]))
            else:
                chosen |= value
            load(kb, ANCHORS + rows)
        build(kb, **chosen)
    incremental, before = Index.open(kb), vectors(kb)
    assert build(kb, full=True).rebuilt
    assert vectors(kb) == before
    assert Index.open(kb).build_id == incremental.build_id
