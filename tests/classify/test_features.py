import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.preprocessing import normalize

from classify import Document, FeatureSettings, sentence_spans
from classify.corpora.corpus import label_matrix, label_names
from classify.features.auto import SHARES
from classify.features.extractors import Concepts, paragraphs
from classify.features.featurizer import Featurizer
from classify.features.knowledge import Knowledge
from classify.features.matrices import largest_in_rows
from classify.features.paper import rank_features
from classify.features.space import Block
from classify.features.validation import average_precision
from crawler import InputError
from indexer import Index
from tests.topical import FILLER, TOPICS, documents

WORDS = " ".join([*TOPICS.values(), FILLER]).split()
SENTENCE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(
    lambda w: " ".join(w).capitalize() + "."
)
TEXT = st.lists(st.lists(SENTENCE, min_size=1, max_size=3).map(" ".join), max_size=3).map("\n\n".join)


def fit(name, kb, rows, **options):
    labels = label_matrix(rows, label_names(rows))
    return Featurizer.fit(name, kb, FeatureSettings(**options), rows, labels)


def named(featurizer, document):
    vector = featurizer.transform([document])
    return {featurizer.space.names[j]: value for j, value in zip(vector.indices, vector.data, strict=True)}


@given(st.text('ab A.!?"\n', max_size=60))
def test_sentences_and_paragraphs_lose_nothing_but_space(text):
    spans = sentence_spans(text)
    assert spans == sorted(spans) and all(start < end for start, end in spans)
    for pieces in ([text[start:end] for start, end in spans], paragraphs(text)):
        assert "".join("".join(pieces).split()) == "".join(text.split())


@given(st.lists(st.tuples(TEXT, st.just("") | SENTENCE), min_size=1, max_size=3), st.integers(1, 3))
def test_feature_generation_is_figure_2(kb, rows, k):
    index = Index.open(kb)
    contexts = ("words", "windows", "sentences", "paragraphs", "document")
    found = Concepts(Knowledge.of(index), contexts, window=2, k=k)(
        [Document(*row) for row in rows]
    ).counts.toarray()
    for (text, title), row in zip(rows, found, strict=True):
        parts = [title, title, *paragraphs(text)]
        words = [index.analyzer.words(part) for part in parts]
        windows = [" ".join(each[i : i + 2]) for each in words for i in range(0, len(each), 2)]
        pieces = [piece for part in parts for piece in index.analyzer.sentences(part)]
        every = [*(word for each in words for word in each), *windows, *pieces, *parts, " ".join(parts)]
        scores = dict(zip(index.concepts, index.match(every, k).toarray().sum(axis=0), strict=True))
        expected = [sum(v for c, v in scores.items() if f"{c}/".startswith(f"{top}/")) for top in scores]
        assert row == pytest.approx(expected, abs=1e-4)


def test_words_are_ltc_with_titles_twice_and_rare_words_gone():
    rows = [Document(text, labels=("a",)) for text in ["copper bank"] * 3 + ["copper river"] + ["loan"] * 4]
    featurizer, _ = fit("words", None, rows)
    copper, bank = (1 + math.log(2)) * math.log(8 / 4), math.log(8 / 3)
    length = math.hypot(copper, bank)
    expected = {"word:copper": copper / length, "word:bank": bank / length}
    assert named(featurizer, Document("the banks, a river and 42 E404", "Copper")) == pytest.approx(expected)


def test_a_tiny_training_set_keeps_its_rare_words():
    featurizer, _ = fit("words", None, [Document("copper", labels=("a",)), Document("bank", labels=("b",))])
    assert featurizer.space.names == ["word:bank", "word:copper"]


def test_words_is_paper_without_the_concepts(kb):
    rows = documents(30)
    words, paper = fit("words", kb, rows), fit("paper", kb, rows, share=0)
    assert words[0].space.names == paper[0].space.names and (words[1] != paper[1]).nnz == 0
    assert set(fit("paper", kb, rows, share=1)[0].space.names) > set(words[0].space.names)


def test_information_gain_puts_the_telling_feature_first():
    counts = sparse.csr_array(np.array([[1, 1, 1], [1, 0, 1], [1, 1, 0], [1, 1, 0]], np.float32))
    labels = np.array([[True], [True], [False], [False]])
    assert rank_features(Block(["all", "some", "exact"], counts), np.arange(3), labels, "ig").tolist() == [
        2,
        1,
        0,
    ]


@pytest.mark.parametrize("name", ["auto", "paper", "concepts"])
def test_a_vector_does_not_depend_on_its_neighbours(kb, name):
    featurizer, trained = fit(name, kb, documents(30))
    rows = [*documents(30), Document(""), Document("zzz unheard copper")]
    together = featurizer.transform(rows).toarray()
    alone = np.vstack([featurizer.transform([each]).toarray() for each in rows])
    assert together == pytest.approx(alone, abs=1e-6) and together[:30] == pytest.approx(
        trained.toarray(), abs=1e-6
    )
    assert not together[30].any() and featurizer.transform([]).shape == (0, together.shape[1])


@pytest.mark.parametrize("name", ["auto", "paper"])
def test_under_keeps_other_branches_out(kb, name):
    names = fit(name, kb, documents(30), under="business", share=1)[0].space.names
    generated = [each for each in names if each.startswith(("concept:", "latent:"))]
    assert generated and all(each.startswith("concept:Top/Business") for each in generated)


def test_auto_keeps_codes_symbols_and_order_and_normalises_each_kind_alone(kb):
    rows = [*documents(9), Document("Why E404 after 2FA? C++ 好", labels=("Finance",))]
    featurizer = fit("auto", "builtin", rows)[0]
    names = named(featurizer, rows[-1]).keys()
    assert {"token:e404", "token:2fa ?", "token:c +", "token:好", "opening:why", "shape:A99"} <= names
    vector = named(featurizer, rows[0])
    for kind in featurizer.extractors:
        assert sum(v * v for name, v in vector.items() if name.startswith(kind)) == pytest.approx(
            SHARES[kind]
        )


@given(st.lists(st.text("ab É1.'-_\n好", max_size=30), max_size=4), st.text("ab É1.", max_size=30))
def test_ngrams_are_those_of_scikit_learn(texts, unseen):
    texts = [*texts, "aa bb"]
    theirs = make_union(
        TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True),
        TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True),
    ).fit(texts)
    ours = fit("ngrams", None, [*map(Document, texts)])[0].transform(map(Document, [*texts, unseen]))
    assert ours.toarray() == pytest.approx(theirs.transform([*texts, unseen]).toarray(), abs=1e-5)


def test_a_large_corpus_is_counted_twice_to_the_same_vectors(kb, monkeypatch):
    expected = fit("auto", kb, documents(30))[1].toarray()
    monkeypatch.setattr("classify.features.featurizer.COUNTED_ONCE", 10)
    monkeypatch.setattr("classify.features.featurizer.BATCH_CHARACTERS", 8000)
    assert fit("auto", kb, documents(30))[1].toarray() == pytest.approx(expected, abs=1e-6)


def test_an_off_topic_knowledge_base_gets_no_weight(kb):
    def weights(rows):
        return {bag.vocabularies[0].kind: bag.weight**2 for bag in fit("auto", kb, rows)[0].space.bags}

    subjects = {"a": "golf tennis soccer rugby hockey", "b": "violin opera piano choir flute"}
    noise = iter(["copper", "loan", "river", "loan", "river"] * 2)
    rows = [Document(f"{word} {next(noise)}", labels=(y,)) for y in subjects for word in subjects[y].split()]
    assert weights(rows)["latent"] == 0 and weights(rows)["builtin-latent"] == pytest.approx(SHARES["latent"])
    assert weights(documents(30))["latent"] == pytest.approx(SHARES["latent"])


def test_compact_knowledge_keeps_the_directions_and_finds_roots():
    index = Index.open("builtin")
    compact = Knowledge.of(index, (), 101)
    terms = compact.term_ids(["violin", "golf", "cancer", "hyperviolin", "xqzvt"])
    assert terms[3] == terms[0] >= 0 > terms[4]
    exact, kept = index.latent[index.term_ids(["violin", "golf", "cancer"]), :101], compact.vectors(terms[:3])
    assert (normalize(exact) * normalize(kept)).sum(axis=1) == pytest.approx(1, abs=0.1)


@given(st.lists(st.lists(st.integers(0, 5), min_size=6, max_size=6), min_size=1), st.integers(1, 7))
def test_largest_in_rows(rows, k):
    dense = np.array(rows, np.float32)
    expected = dense * (dense >= np.sort(dense)[:, -k:][:, :1])
    assert (largest_in_rows(sparse.csr_array(dense), k).toarray() == expected).all()


@pytest.mark.parametrize("base", ["builtin", "own"])
def test_another_language_gets_its_own_stems_and_no_english_concepts(kb, base, caplog):
    texts = [
        "Die Katzen und der Hund sind nicht in dem Haus",
        "Wir haben das Brot mit einem Messer geschnitten",
    ]
    featurizer = fit("auto", kb if base == "own" else base, [Document(t, labels=(t[0],)) for t in texts])[0]
    assert "word:katz" in featurizer.space.names and not {"concept", "latent"} & featurizer.extractors.keys()
    assert "are in 'de'" in caplog.text


def test_a_wrong_language_option_gets_a_message(caplog):
    fit("words", None, [Document("今天的足球比赛非常精彩，观众都很高兴", labels=("a",))], language="en")
    assert "seem to be in 'zh'" in caplog.text


def test_paper_needs_a_knowledge_base():
    with pytest.raises(InputError, match="--kb"):
        fit("paper", None, documents(9))


def test_average_precision_counts_ties_against_the_classifier():
    truth = np.array([[True], [False], [True]])
    assert average_precision(np.array([[3.0], [2.0], [2.0]]), truth) == pytest.approx((1 + 2 / 3) / 2)
