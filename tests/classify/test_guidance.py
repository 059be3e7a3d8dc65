import numpy as np
import pytest
from scipy import sparse

from classify import Model
from classify.learners.guidance import name_documents, purity


def test_names_become_words_and_codes_nothing():
    labels = ["card_arrival", "CardArrival", "rec.sport.hockey", "c++", "C01", "7", "LABEL_3", "b"]
    words = ["card arrival", "Card Arrival", "rec sport hockey", "c++", "", "", "", ""]
    assert [each.text for each in name_documents(labels)] == words


def test_a_name_teaches_what_the_examples_do_not():
    model = Model.train(["first sample", "second item"], ["astronomy", "cooking"])
    assert model.predict(["Saturn through a telescope", "Whisk the eggs"]) == [["astronomy"], ["cooking"]]


def test_misleading_names_yield_to_the_examples():
    texts = ["Whisk the eggs", "Bake the bread", "Fry an onion", "A comet", "Mars in orbit", "Distant stars"]
    model = Model.train(texts, ["astronomy"] * 3 + ["cooking"] * 3)
    assert model.predict(["Saturn through a telescope", "Simmer the soup"]) == [["cooking"], ["astronomy"]]


def test_purity_runs_from_a_feature_of_all_labels_to_a_feature_of_one():
    Y = np.eye(4, dtype=bool)[np.arange(400) % 4]
    X = sparse.csr_array(np.column_stack([np.ones(400), Y[:, 0] | Y[:, 1], Y[:, 0]]).astype(np.float32))
    assert purity(X, Y) == pytest.approx([0, 0.5, 1], abs=0.01)


@pytest.mark.parametrize(
    ("sport", "food", "unseen"),
    [
        ("今天的足球比赛非常精彩", "这家餐厅的饺子很好吃", ["明天有足球吗", "我想吃饺子"]),
        (
            "昨日のサッカーの試合は面白かった",
            "この店のラーメンはおいしい",
            ["サッカーが好き", "ラーメンを作る"],
        ),
        ("어제 축구 경기는 재미있었다", "이 식당의 김치찌개는 맛있다", ["축구를 좋아해요", "김치를 먹어요"]),
        ("การแข่งขันฟุตบอลเมื่อวานสนุกมาก", "อาหารร้านนี้อร่อยและราคาถูก", ["ฉันชอบฟุตบอล", "อยากกินอาหารอร่อย"]),
    ],
)
def test_text_without_spaces_or_a_stemmer_needs_no_option(sport, food, unseen):
    assert Model.train([sport, food], ["1", "2"]).predict(unseen) == [["1"], ["2"]]
