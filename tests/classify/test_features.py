import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from classify import Document, FeatureSettings, sentence_spans
from classify.corpora.corpus import label_matrix, label_names
from classify.features.auto import BALANCED
from classify.features.contexts import paragraphs
from classify.features.extractors import Concepts, Pieces
from classify.features.featurizer import Featurizer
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
    found = Concepts(index, contexts, window=2, k=k)([Document(*row) for row in rows]).counts.toarray()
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


def test_auto_keeps_codes_and_normalises_each_kind_alone(kb):
    rows = [*documents(9), Document("Error E404 after 2FA", labels=("Finance",))]
    vector = named(fit("auto", kb, rows)[0], Document("E404 2FA error"))
    assert {"word:e404", "word:2fa"} <= vector.keys()
    vector = named(fit("auto", kb, rows)[0], rows[0])
    for kind, length in BALANCED.items():
        assert math.hypot(*(v for name, v in vector.items() if name.startswith(kind))) == pytest.approx(
            length
        )


def test_auto_weighs_knowledge_by_what_it_is_worth(kb):
    def latent_weight(rows):
        return fit("auto", kb, rows)[0].space.bags[-1].weight

    chance = np.random.default_rng(0)
    rows = zip(documents(600), chance.integers(200, size=600), strict=True)
    by_code = [Document(f"{each.text} x{code}", labels=(str(code % 7),)) for each, code in rows]
    assert latent_weight(by_code) < latent_weight(documents(600))


def test_auto_says_when_knowledge_is_missing_or_foreign(kb, caplog):
    fit("auto", kb, [Document(text, labels=(topic,)) for topic, text in TOPICS.items()])
    assert not caplog.messages
    fit("auto", None, documents(9))
    fit("auto", kb, [Document("gatto cane topo", labels=("a",)), Document("pane vino olio", labels=("b",))])
    assert "no knowledge base" in caplog.messages[0] and "knows only 0%" in caplog.messages[1]


def test_paper_needs_a_knowledge_base():
    with pytest.raises(InputError, match="--kb"):
        fit("paper", None, documents(9))


def test_pieces():
    block = Pieces()([Document("Not cats, not", "a")])
    counts = dict(zip(block.names, block.counts.toarray()[0], strict=True))
    assert counts == {"<not": 2, "not>": 2, "<cat": 1, "cats": 1, "ats>": 1}


def test_average_precision_counts_ties_against_the_classifier():
    truth = np.array([[True], [False], [True]])
    assert average_precision(np.array([[3.0], [2.0], [2.0]]), truth) == pytest.approx((1 + 2 / 3) / 2)
