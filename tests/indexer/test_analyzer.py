from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import InputError
from indexer import Analyzer, stop_words
from indexer.kernels import entries
from indexer.kernels import token_table as vocabulary
from indexer.text import token_table

PIECES = "the Running runs E404 7 é e\u0301 ΟΔΟΣ İ ﬁ ™ ’ ' . & + # C n't IT net 語 か ｶﾞ น้ 🍕"
TRICKY = [*PIECES.split(), *"\xad\n ", "x" * 47]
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
def test_terms_of_version_1(text, terms):
    assert Analyzer(version=1).terms(text) == terms


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("C++, C#, C and F♯; C/C++11 (R).", "c++ c# c f# c c++ r"),
        ("MP3 3D 4K B2B 802.11n CO₂ 1999 3.5 a1b2c3d4e5f6a7", "mp3 3d 4k b2b 802.11n co2"),
        ("ASP.NET, .Net, a net, Node.js, end.Next", "asp .net .net net node js end"),
        ("AT&T R&B rock&roll Disney+ A+ a+b #tag", "at&t r&b rock roll disney a+ b tag"),
        ("IT in the U.S., US or U.K.; it is us, e.g. WHO", "IT US US uk WHO"),
        ("won't can’t shan't y'all I'd've she'll couldn't've", ""),
        ("cat's cats' 'dog' O'Brien rock'n'roll 1990's C's", "cat cats dog obrien rocknroll c"),
        ("l'eau d’été dell'arte qu'elle L'Oréal's", "eau été arte elle oréal"),
        ("vitamin D, New Haven", "vitamin d new haven"),
        ("football⚽guitar🎸🇮🇹 👍🏽 ❤️", "football ⚽ guitar 🎸 🇮🇹 👍 ❤"),
        ("Java™ ﬁsh ＦＩＳＨ Ｃ＋＋ co\xadop snake_case İzmir", "java fish fish c++ coop snake case izmir"),
        ("iPhone手机壳。猫", "iphone 手 手机 机 机壳 壳 猫"),
        ("ｶﾞｲﾄﾞ本 학교에 น้ำตก", "ガイ イド ド本 本 학교 교에 น้ํา าต ตก"),
        ("lone \ud800 half\0null " + "z" * 49, "lone half null"),
    ],
)
def test_words(text, words):
    assert Analyzer().words(text) == words.split()


def test_a_contraction_keeps_its_negation():
    assert Analyzer().split("I won't, she doesn’t") == ["i", "will", "not", "she", "does", "not"]


@pytest.mark.parametrize(
    ("language", "typed", "printed"),
    [
        ("en", "cafes Beyonce resume Lodz Strasse", "cafés Beyonce\u0301 résumé Łódź Straße"),
        ("fr", "ecole cafe", "école café"),
        ("de", "Munchen", "München"),
        ("he", "שלום", "שָׁלוֹם"),
    ],
)
def test_accents_do_not_matter(language, typed, printed):
    assert Analyzer(language).terms(typed) == Analyzer(language).terms(printed)


def test_marks_that_make_another_word_stay():
    assert len(set(Analyzer("vi").terms("bán bàn bẩn"))) == 3
    assert len(set(Analyzer().terms("かき かぎ कल कुल"))) == 4


def test_spans_say_where_each_word_came_from():
    text = "The ﬁsh’s co\xadop⚽C++ 手机"
    found = [(word, text[start:end]) for word, start, end in Analyzer().spans(text)]
    assert found[:4] == [("fish", "ﬁsh’s"), ("coop", "co\xadop"), ("⚽", "⚽"), ("c++", "C++")]
    assert found[4:] == [("手", "手"), ("手机", "手机"), ("机", "机")]


@given(texts=texts, version=st.sampled_from([1, 2]))
def test_spans_have_the_same_words(texts, version):
    analyzer, text = Analyzer(version=version), " ".join(texts)
    assert [each.word for each in analyzer.spans(text)] == analyzer.words(text)


@pytest.mark.parametrize(
    ("tag", "code"),
    [("zh-CN", "zh"), ("pt_BR", "pt"), ("nb", "no"), ("cy", "cy"), ("ltg", "ltg"), ("EN", "en")],
)
def test_any_language_has_an_analyzer(tag, code):
    assert (Analyzer(tag).language, Analyzer(tag).terms("xyz")) == (code, ["xyz"])


def test_codes_are_kept_when_asked_for():
    assert Analyzer(codes=True).terms("the E404 2FA errors 404 in C") == ["e404", "2fa", "error", "404", "c"]


@pytest.mark.parametrize("language", ["en", "de", "fr", "ru", "ar", "ne", "sr", "ta", "yi", "vi"])
def test_stop_words_go(language):
    assert len(stop_words(language)) > 20
    assert Analyzer(language).terms(" ".join(stop_words(language)) + " xyz") == ["xyz"]


def test_italian():
    assert Analyzer("it").terms("I gatti della gatta") == ["gatt", "gatt"]


@pytest.mark.parametrize("language", ["xx", "", "../en", "é", "eng", "english"])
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
@given(texts=texts, codes=st.booleans(), version=st.sampled_from([1, 2]))
def test_counting_many_texts_equals_analyzing_each(compiled_from, texts, codes, version):
    analyzer = Analyzer(codes=codes, version=version)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(token_table, "COMPILED_FROM_BYTES", compiled_from)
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
