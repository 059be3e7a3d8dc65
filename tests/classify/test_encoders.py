import pickle
import shutil

import numpy as np
import pytest

from classify import Model, encode, load_encoder
from crawler import InputError, StorageError

TEXTS = ["A dog barks at the postman", "", "The puppy is growling " * 400, "Interest rates rose \ud800"]


def test_a_text_has_one_vector_whatever_its_neighbours(minilm):
    together = encode(minilm, TEXTS)
    assert together == pytest.approx(np.vstack([encode(minilm, [each]) for each in TEXTS]), abs=1e-4)
    assert together.shape == (4, 384) and together[0] @ together[2] > together[0] @ together[3] + 0.2


def test_a_pickle_outlives_the_folder(minilm, tmp_path):
    (tmp_path / "model.onnx").write_bytes(minilm.network)
    (tmp_path / "tokenizer.json").write_text(minilm.tokenizer, "utf-8")
    stored = pickle.dumps(load_encoder(tmp_path))
    shutil.rmtree(tmp_path)
    assert encode(pickle.loads(stored), TEXTS[:1]) == pytest.approx(encode(minilm, TEXTS[:1]))


def test_what_is_no_encoder_is_named(tmp_path):
    class Flat:
        def encode(self, texts):
            return [1.0] * len(texts)

    with pytest.raises(InputError, match=r"no onnx/model\.onnx"):
        load_encoder(tmp_path)
    with pytest.raises(InputError, match="object with `encode`"):
        load_encoder(3)
    with pytest.raises(InputError, match="one vector"):
        encode(load_encoder(Flat()), TEXTS)


class Lengths:
    """An encoder that knows only whether a text is long."""

    def encode(self, texts):
        return [[len(each) > 9, len(each) <= 9] for each in texts]


def test_any_object_with_encode_gives_features_and_is_asked_for_on_loading(tmp_path):
    model = Model.train(["aa", "bb", "cccccccccccc", "dddddddddddd"], [*"1122"], encoder=Lengths())
    model.save(tmp_path)
    assert Model.load(tmp_path, Lengths()).predict(["zz", "zzzzzzzzzzzz"]) == [["1"], ["2"]]
    with pytest.raises(StorageError, match="encoder="):
        Model.load(tmp_path)


def test_a_model_holds_its_encoder(odpkit, minilm, tmp_path):
    (folder := tmp_path / "encoder").mkdir()
    (folder / "model.onnx").write_bytes(minilm.network)
    (folder / "tokenizer.json").write_text(minilm.tokenizer, "utf-8")
    (tmp_path / "labels.txt").write_text("praise\ncomplaint\n")
    options = ("--kb", "none", "--encoder", folder, "-o", tmp_path / "m")
    odpkit("train", "--labels", tmp_path / "labels.txt", *options)
    shutil.rmtree(folder)
    found = Model.load(tmp_path / "m").classify(
        ["Well done, wonderful!", "I am unhappy with the service"], explain=True
    )
    assert [(each.labels, each.reasons[each.labels[0]][0].kind) for each in found] == [
        (["praise"], "encoder"),
        (["complaint"], "encoder"),
    ]
