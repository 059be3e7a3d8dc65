import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify import Corpus, Document, FeatureSettings, evaluate
from classify.corpora.corpus import label_matrix, label_names
from classify.features.linguistic import tagging
from classify.features.linguistic.nominals import Candidates
from classify.features.linguistic.sets import LINGUISTIC_SETS
from classify.features.linguistic.tokens import tokenize
from classify.features.linguistic.wordnet import lexicon
from classify.features.registry import feature_set
from classify.features.space import extract
from crawler import InputError, MissingExtraError, StorageError
from tests.topical import documents

extra = pytest.mark.usefixtures("linguistic_extra")


def names(features, texts, index=None, **options):
    """The features that a set learns from some texts or documents."""
    corpus = [Document(each, labels=("a",)) if isinstance(each, str) else each for each in texts]
    chosen = feature_set(features, index, FeatureSettings(**options))
    return set(
        chosen.fit(extract(chosen.extractors, corpus), label_matrix(corpus, label_names(corpus))).names
    )


def of_kind(kind, features):
    return {each.removeprefix(f"{kind}:") for each in features if each.startswith(f"{kind}:")}


def test_tokens_keep_numbers_and_symbols_and_need_no_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    found = names("tokens", ["The banks didn’t pay $1,000.50 (3%) for x86-64 chips."])
    assert of_kind("token", found) == {"bank", "pai", "$", "1,000.50", "3", "%", "x86-64", "chip"}
    assert of_kind("token", names("tokens", ["Le banche e la banca"], language="it")) == {"banc"}


@given(st.text(st.characters(codec="ascii")))
def test_tokenizing_loses_only_space(text):
    assert "".join(tokenize(text)) == "".join(text.split())


@extra
def test_parts_of_speech_tell_a_noun_from_a_verb():
    text = ["They quickly check the large check in 1987."]
    assert of_kind("token", names("tokens+pos", text)) == {"quickli", "check/V", "larg/A", "check/N", "1987"}
    assert of_kind("token", names("linguistic-tokens", text)) == {"check", "larg"}


@extra
def test_a_nominal_must_recur_within_one_label():
    filler = " ".join(f"Then it went {n} times." for n in range(9))
    corpus = [
        *(Document(f"George Bush raised the interest rate. {filler}", labels=("money",)) for _ in range(2)),
        Document(f"George Bush cut the rate of interest. {filler}", labels=("money",)),
        *(Document(f"They bought a beach wagon. {filler}", labels=(label,)) for label in "xyz"),
    ]
    found = names("tokens+cn", corpus)
    assert of_kind("nominal", found) == {"interest rate"}
    assert of_kind("name", found) == {"george bush"}
    assert {"interest", "rate", "bush"} <= of_kind("token", found)


@extra
def test_words_that_meet_by_chance_are_no_nominal():
    chance = Document("They saw the oil price. " + "The oil is in the price, " * 9, labels=("a",))
    assert not of_kind("nominal", names("tokens+cn", [chance] * 3 + [Document("Other words", labels=("b",))]))


def test_outside_english_the_head_comes_first():
    class Italian:
        def tag(self, texts):
            return ["-NIN-NJ" if tokens else "" for tokens in texts]

    block = Candidates("it", Italian())([Document("Il tasso di interesse e banca centrale")])
    assert block.names == ["interess tass", "central banc"]


@extra
def test_wordnet_finds_base_forms_senses_and_hypernyms():
    nouns = lexicon("noun")
    words = ["banks", "geese", "churches", "boss", "gas", "herceptin"]
    assert list(map(nouns.lemma, words)) == ["bank", "goose", "church", "boss", "gas", ""]
    first = nouns.senses("bank")[0]
    assert first.definition == "sloping land (especially the slope beside a body of water)"
    assert nouns.synset(first.hypernyms[0]).words == ("slope", "incline", "side")
    assert lexicon("verb").lemma("appeared") == "appear"


@extra
@pytest.mark.parametrize(
    ("method", "defined_by"), [("first", "sloping land"), ("gloss", "accepts deposits"), ("concept", "money")]
)
def test_context_chooses_the_sense(topical_index, method, defined_by):
    text = ["The bank is an institution that turns deposits of money into a loan or a mortgage."]
    senses = lexicon("noun").senses("bank")
    added, replaced = (names(f"{kept}senses-{method}", text, topical_index) for kept in ("tokens+", ""))
    (chosen,) = (each for each in senses if each.name in of_kind("sense", added))
    assert defined_by in chosen.definition
    assert of_kind("sense", replaced) == of_kind("sense", added)
    assert "token:bank" in added and of_kind("token", replaced) == {"turn"}


@extra
def test_synsets_come_with_their_hypernyms():
    found = of_kind("concept", names("words+synsets", ["therapy", "herceptin"], share=1))
    assert {each.split(".")[0] for each in found} == {"therapy", "medical_care"}


@extra
def test_every_set_classifies_and_takes_empty_documents(topical_index):
    corpus = Corpus("c", [*documents(30), Document("", labels=("Mining",))], documents(12, 1))
    evaluation = evaluate(corpus, topical_index, features=LINGUISTIC_SETS)
    assert all(each.accuracy > 0.7 for each in evaluation.results)


@extra
def test_a_text_is_tagged_once_and_in_pieces(monkeypatch, tmp_path):
    monkeypatch.setenv("ODPKIT_CACHE", str(tmp_path))
    monkeypatch.setattr(tagging, "PIECE", 4)
    texts = [tokenize("The dog barked. The cat slept."), [], tokenize("Big dogs")]
    assert tagging.Tagger().tag(texts) == ["-NV--NV-", "", "JN"]
    monkeypatch.setattr(tagging, "_classes", lambda *_: iter(()))
    assert tagging.Tagger().tag(texts) == ["-NV--NV-", "", "JN"]
    (tmp_path / "tags-1.db").write_text("not a database, though long enough to be taken for one")
    with pytest.raises(StorageError, match="delete it"):
        tagging.Tagger().tag(texts)


def test_what_is_missing_is_named_in_one_line(monkeypatch, tmp_path):
    with pytest.raises(InputError, match="--spacy-model"):
        names("tokens+pos", [], language="it")
    with pytest.raises(InputError, match="WordNet is English"):
        names("senses-first", [], language="it")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(MissingExtraError, match="apt install wordnet-base"):
        names("words+synsets", [])
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(
        MissingExtraError, match=r"pip install 'odpkit\[linguistic\]'.*download en_core_web_md"
    ):
        names("tokens+cn", [], spacy_model="en_core_web_md")


@extra
def test_a_tagger_of_another_language_is_refused():
    with pytest.raises(InputError, match="is for 'en', not 'it'"):
        names("tokens+pos", [], language="it", spacy_model="en_core_web_sm")
