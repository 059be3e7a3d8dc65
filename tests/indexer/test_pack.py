import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from crawler import InputError, StorageError
from indexer import Index, pack_index, write_build
from indexer.search import packing
from indexer.search.files import INDEX, BuildFiles
from tests.indexer.catalogs import FIVE_TOPICS, build, load


@pytest.fixture
def kb(tmp_path):
    build(load(tmp_path / "kb", FIVE_TOPICS), latent=4)
    return tmp_path / "kb"


@pytest.fixture
def pack(kb):
    return pack_index(kb, kb.parent / "five.pack")


def test_a_pack_answers_as_its_index_does(kb, pack):
    whole, packed = Index.open(kb), pickle.loads(pickle.dumps(Index.open(pack)))
    assert (packed.concepts, packed.terms, packed.words) == (whole.concepts, whole.terms, whole.words)
    assert packed.postings.toarray() == pytest.approx(whole.postings.toarray(), rel=0.03)
    assert (normalize(packed.latent) * normalize(whole.latent)).sum(axis=1).min() > 0.99
    assert packed.explain("a hot oven", "Cooking")[0][0] in ("hot", "oven")
    assert packed.concept_of("Top/Cooking") == "Top/Cooking"


@settings(max_examples=20)
@given(seed=st.integers(0, 999), concepts=st.sampled_from([2, 255, 256, 70_000]), small=st.booleans())
def test_every_posting_keeps_its_place(tmp_path_factory, monkeypatch, seed, concepts, small):
    monkeypatch.setattr(packing, "SMALL", 10**9 * small)
    rng = np.random.default_rng(seed)
    weights = rng.uniform(0.01, 1, (9, concepts)) * (rng.random((9, concepts)) < rng.random((9, 1)) ** 9)
    weights[range(9), rng.integers(concepts, size=9)] = 1
    postings, folder = csr_array(normalize(weights, axis=0), dtype=np.float32), tmp_path_factory.mktemp("p")
    write_build(folder, INDEX, packing.pack_postings(postings), {})
    unpacked = packing.unpack_postings(BuildFiles(folder, INDEX), concepts)
    assert np.array_equal(unpacked.indices, postings.indices)
    assert np.allclose(unpacked.data, postings.data, rtol=0.03 if small else 0.26)


def test_packing_again_gives_the_same_bytes(kb, pack):
    first = pack.read_bytes()
    assert pack_index(kb, pack).read_bytes() == first
    assert Index.open(pack_index(pack, kb.parent / "copy")) == Index.open(pack)


def test_no_other_file_is_replaced(kb, pack):
    for source, output in (kb, kb / "crawl.db"), (kb, kb.parent / "catalog.jsonl"), (pack, pack):
        before = output.read_bytes()
        with pytest.raises(InputError):
            pack_index(source, output)
        assert output.read_bytes() == before


def test_damage_is_named_or_harmless(pack):
    def contents():
        index = Index.open(pack)
        return index.postings.toarray().tolist(), index.latent.tolist(), index.words, index.terms

    whole, expected = pack.read_bytes(), contents()
    for place in range(0, len(whole), 11):
        for damaged in whole[:place], whole[:place] + bytes([whole[place] ^ 16]) + whole[place + 1 :]:
            pack.write_bytes(damaged)
            try:
                assert contents() == expected
            except StorageError as error:
                assert "five.pack" in str(error)


def test_commands_read_a_pack_and_none_changes_it(kb, odpkit):
    pack = kb.parent / "five"
    odpkit("pack", kb, "-o", pack)
    assert "Top/Cooking" in odpkit("concepts", pack, "bread").stdout
    assert json.loads(odpkit("status", pack, "--json").stdout)["index"]["concepts"] == 7
    assert "7 concepts" in odpkit("status", pack).stdout
    assert len(odpkit("export", pack, "concepts").stdout.splitlines()) == 7
    for command in ["index", pack], ["import", pack, kb.parent / "catalog.jsonl"]:
        assert "is a file" in odpkit(*command, fails=True).stderr
