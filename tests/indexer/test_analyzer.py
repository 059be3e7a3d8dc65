from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import LANGUAGES, InputError
from indexer import Analyzer, stop_words
from indexer.build import entries
from indexer.kernels import token_table as vocabulary
from indexer.text import counting

TRICKY = [
    "the",
    "Running",
    "runs",
    "E404",
    "7",
    "é",
    "é",
    "ΟΔΟΣ",
    "İ",
    "ﬁ",
    "™",
    "’",
    "\xad",
    "\n",
    " ",
    "x" * 47,
]
texts = st.lists(
    st.lists(st.sampled_from(TRICKY) | st.text(max_size=6), max_size=12).map("".join), max_size=6
)


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("The ponies were RUNNING generously", ["poni", "run", "gener"]),  # Snowball's would be "generous"
        ("Win2k 4Sale 1999 x computer", ["comput"]),
        ("don't cat's cat’s", ["cat", "cat"]),
        ("Java™ ﬁsh ＦＩＳＨ", ["java", "fish", "fish"]),
        (
            "café café co\xadop rock—roll snake_case",
            ["café", "café", "coop", "rock", "roll", "snake", "case"],
        ),
        ("भारत İstanbul", ["भारत", "istanbul"]),
        ("lone \ud800 half\0null " + "z" * 49, ["lone", "half", "null"]),
    ],
)
def test_terms(text, terms):
    assert Analyzer().terms(text) == terms


def test_codes_are_kept_when_asked_for():
    assert Analyzer(codes=True).terms("the E404 2FA errors 404 in C") == ["e404", "2fa", "error", "404", "c"]


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_language_has_a_stemmer_and_a_stop_list(language):
    assert len(stop_words(language)) > 20
    assert Analyzer(language).terms(" ".join(stop_words(language)) + " xyz") == ["xyz"]


def test_italian():
    assert Analyzer("it").terms("I gatti della gatta") == ["gatt", "gatt"]


@pytest.mark.parametrize("language", ["xx", "", "../en", "é"])
def test_an_unknown_language_is_named(language):
    with pytest.raises(InputError, match="--language"):
        Analyzer(language)


@pytest.mark.parametrize("bad", ["one string", ["text", None], [float("nan")], [b"bytes"]])
def test_what_is_no_list_of_texts_is_refused(bad):
    with pytest.raises(InputError, match="string"):
        Analyzer().count(bad)


def test_a_stored_analyzer_brings_its_own_stop_list():
    stored = Analyzer("en", stops=frozenset({"cat"})).to_json()
    assert Analyzer.from_json(stored).terms("the cat") == ["the"]


def test_a_stem_is_shown_as_its_most_frequent_word():
    counted = Analyzer().count(["running runs runs", "connects connected"])
    assert (counted.stems, counted.words) == (["connect", "run"], ["connected", "runs"])


@pytest.mark.parametrize("compiled_from", [0, float("inf")], ids=["compiled", "plain"])
@given(texts=texts, codes=st.booleans())
def test_counting_many_texts_equals_analyzing_each(compiled_from, texts, codes):
    analyzer = Analyzer(codes=codes)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "COMPILED_FROM_BYTES", compiled_from)
        matrix, stems, _ = analyzer.count(texts)
    rows = [{stem: n for stem, n in zip(stems, row, strict=True) if n} for row in matrix.toarray()]
    assert rows == [Counter(analyzer.terms(text)) for text in texts]
    assert stems == sorted(set().union(*rows))


@given(st.lists(st.lists(st.sampled_from(["a", "b", "é", "abcdefgh", " ", "  "]), max_size=60).map("".join)))
def test_the_compiled_vocabulary_numbers_as_a_dict_does(buffers):
    table, known = vocabulary.TokenTable(), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vocabulary, "PIECE_BYTES", 16)
        for buffer in buffers:
            expected = [known.setdefault(token, len(known)) for token in buffer.split()]
            assert table.number(buffer.encode()).tolist() == expected
    assert table.tokens(np.arange(len(known))[::-1]) == [*known][::-1]


@given(st.lists(st.lists(st.integers(1, 100), max_size=4), min_size=3, max_size=3))
def test_packed_entries_keep_every_count(rows):
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    counts = np.array([n for row in rows for n in row], np.int32)
    columns = np.arange(len(counts), dtype=np.int32)
    packed, _, (checksum,) = entries.pack(counts, columns, starts, entries.MAX_WORDS - 1 - columns)
    amounts = entries.amounts(title=3, description=2)[packed & entries.TAG_MASK]
    totals = np.bincount(entries.MAX_WORDS - 1 - (packed >> entries.WORD_SHIFT).astype(int), amounts)
    assert totals.tolist() == [weight * n for row, weight in zip(rows, (3, 2, 1), strict=True) for n in row]
    assert checksum == sum(packed.tolist()) % 2**32


@given(
    st.lists(
        st.text("ab0é語", min_size=1, max_size=4).map(lambda end: "prefix"[: 2 * len(end)] + end), unique=True
    )
)
def test_the_vocabulary_sorts_as_python_does(tokens):
    table = vocabulary.TokenTable()
    order = table.alphabetical(table.number(" ".join(tokens).encode()))
    assert [tokens[position] for position in order] == sorted(tokens)
