"""What `categorize` learns and answers, on seeded catalogs."""

import json
import random
import shutil

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import LinearSVC

from classify import Categorizer, categorize
from classify.categories.model import svm
from classify.categories.model.tree import Tree, sums_from_root, sums_of_subtrees
from crawler import InputError, import_catalog
from indexer import build_index, pack_index

BRANCHES = {
    "Sports": "team league coach season match players",
    "Health": "patients clinic doctor treatment care symptoms",
}
TOPICS = {
    "Sports/Golf": "golf putter fairway caddie birdie tee",
    "Sports/Water/Rowing": "rowing oars regatta sculls coxswain boathouse",
    "Sports/Water/Diving": "scuba diving reef snorkel wetsuit wreck",
    "Health/Dentistry": "dentist teeth fillings crowns braces gums",
    "Health/Nutrition": "vitamins diet protein calories fibre minerals",
}
FILLER = ["offers", "information", "news", "contact", "history", "photos", "links", "services", "events"]


def listings(count, seed=0, noise=0.0):
    """A fifth of the texts name only their branch. With `noise`, that share is filed at random."""
    chance = random.Random(seed)
    for _ in range(count):
        topic = chance.choice([*TOPICS])
        words = chance.sample(BRANCHES[topic.split("/")[0]].split(), 2) + chance.sample(FILLER, 4)
        words += chance.sample(TOPICS[topic].split(), 2 * (chance.random() > 0.2))
        chance.shuffle(words)
        filed = chance.choice([*TOPICS]) if chance.random() < noise else topic
        yield {"topic": f"Top/{filed}", "description": " ".join(words)}


def indexed(kb, rows, name="listings"):
    table = kb.parent / f"{name}.jsonl"
    table.write_text("\n".join(map(json.dumps, rows)))
    import_catalog(kb, table, name=name)
    build_index(kb, workers=1, latent=0)
    return kb


def best(texts, kb, **options):
    found = categorize(texts, kb, **options)
    return [each["categories"][0]["topic"] if each["categories"] else None for each in found]


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    kb = indexed(tmp_path_factory.mktemp("directory") / "kb", listings(1000, noise=0.1))
    Categorizer(kb)
    return kb


def test_it_answers_as_deep_as_it_is_sure(directory):
    texts = ["A regatta for sculls", "News of the team and its coach", "zzyzx qwrtp", "", "  "]
    assert best(texts, directory) == ["Top/Sports/Water/Rowing", "Top/Sports/Water", None, None, None]
    assert best(texts[1:2], directory, min_score=0.8) == ["Top/Sports"]
    assert best(texts[:1], directory, depth=2) == ["Top/Sports/Water"]
    assert [topic is None for topic in best(texts, directory, min_score=0)] == [False] * 3 + [True] * 2


def test_scores_are_calibrated(directory):
    rows = [*listings(1500, seed=1, noise=0.1)]
    found = Categorizer(directory).rank([row["description"] for row in rows], min_score=0)
    scores = np.array([each[0]["score"] for each in found])
    right = np.array([each[0]["topic"] == row["topic"] for each, row in zip(found, rows, strict=True)])
    for part in scores < 0.7, scores >= 0.7:
        assert part.sum() > 100 and scores[part].mean() == pytest.approx(right[part].mean(), abs=0.08)


def test_scores_descend_and_add_up_the_tree(directory):
    texts, categorizer = [row["description"] for row in listings(40, seed=2)], Categorizer(directory)
    levels = [categorizer.rank(texts, depth=depth, k=9, min_score=0) for depth in (1, 2, 3)]
    for answers in zip(*levels, strict=True):
        scores = {each["topic"]: each["score"] for answer in answers for each in answer}
        assert all(scores.get(topic.rpartition("/")[0], 1) >= score for topic, score in scores.items())
        for answer in answers:
            assert answer == sorted(answer, key=lambda each: -each["score"])
            assert sum(each["score"] for each in answer) == pytest.approx(1, abs=0.01)
        assert all(scores[each["topic"]] == each["score"] for each in answers[2][0]["levels"])
    assert categorizer.rank(texts[:1], depth=3, min_score=0) == [levels[2][0][:1]]


def test_explain_gives_the_words_as_they_were_written(directory):
    (found,) = categorize(["Photos of our dentists and their braces"], directory, explain=True)
    assert set([*found["categories"][0]["words"]][:2]) == {"dentists", "braces"}


def test_the_model_is_kept_and_follows_the_index(directory, tmp_path, caplog):
    caplog.set_level("INFO", "classify")
    kb = shutil.copytree(directory, tmp_path / "kb")
    before = categorize(["chess openings", "golf tee"], kb)
    assert "Learning" not in caplog.text

    (damaged,) = kb.glob("index/categories/*/build-*/svms.data.npy")
    damaged.write_bytes(damaged.read_bytes()[::-1])
    assert categorize(["chess openings", "golf tee"], kb) == before and "Learning" in caplog.text

    indexed(kb, [{"topic": "Games/Chess", "title": f"chess openings {each}"} for each in FILLER], "more")
    assert best(["chess openings"], kb) == ["Top/Games/Chess"]
    assert len([*kb.glob("index/categories/*/build-*")]) == 1


def test_a_pack_answers_from_its_concepts(directory, tmp_path):
    pack = pack_index(directory, tmp_path / "directory.odpkit")
    assert best(["scuba on a reef", "vitamins in a diet"], pack, min_score=0) == [
        "Top/Sports/Water/Diving",
        "Top/Health/Nutrition",
    ]


def test_places_do_not_swallow_subjects(tmp_path):
    chance = random.Random(0)
    towns = ["".join(chance.choices("bdgklmnrstaeiou", k=7)).title() for _ in range(40)]
    local = [
        {"topic": f"Regional/Europe/{town}", "description": f"{row['description']} {town * (number % 5 > 0)}"}
        for number, (row, town) in enumerate(zip(listings(1200, 3), towns * 30, strict=True))
    ]
    kb = indexed(tmp_path / "kb", [*listings(100), *local])
    rows = [*listings(100, seed=4)]
    found = best([row["description"] for row in rows], kb, depth=1, min_score=0)
    assert np.mean([row["topic"].startswith(top) for row, top in zip(rows, found, strict=True)]) > 0.9
    assert best([f"Photos and history of {towns[0]}"], kb) == [f"Top/Regional/Europe/{towns[0]}"]


def test_bare_names_lean_on_the_built_in_knowledge(tmp_path):
    table = tmp_path / "names.csv"
    table.write_text("id,parent,name\n1,,Sports\n2,1,Tennis\n3,1,Soccer\n4,,Cooking\n5,,Astronomy\n")
    import_catalog(tmp_path / "kb", table)
    build_index(tmp_path / "kb", workers=1)
    found = categorize(["A backhand volley at Wimbledon", "Galaxies through a telescope"], tmp_path / "kb")
    assert [(each["categories"][0]["topic"], each["categories"][0]["identifier"]) for each in found] == [
        ("Top/Sports/Tennis", "2"),
        ("Top/Astronomy", "5"),
    ]


def test_an_encoder_relates_what_no_word_does(kb, minilm):
    text = ["Overdrafts, cheques and savings"]
    assert best(text, kb, encoder=minilm, min_score=0) == ["Top/Business/Finance"]
    assert len([*kb.glob("index/categories/encoder-*")]) == 1


def test_the_built_in_directory_is_the_default():
    texts = [
        "How to cook pasta with a tomato sauce",
        "The striker scored twice, and the goalkeeper saved a penalty.",
    ]
    assert [each["categories"][0]["topic"] for each in categorize(texts, depth=1)] == [
        "Top/Home",
        "Top/Sports",
    ]


def test_a_few_words_are_enough():
    expected = {
        "Cheap flights to Spain": "Top/Recreation",
        "Chocolate cake recipe": "Top/Home/Cooking",
        "Boiler repair in Leeds": "Top/Home",
        "Mitochondria and ribosomes": "Top/Science/Biology",
    }
    for topic, wanted in zip(best([*expected], "builtin"), expected.values(), strict=True):
        assert topic and topic.startswith(wanted)


def test_the_built_in_directory_puts_subjects_before_places_and_synonyms():
    texts = ["Boiler repair in Leeds", "A dentist in Toronto, Canada", "confused, puzzled and baffled"]
    found = best(texts, "builtin")
    assert not [topic for topic in found if topic.startswith(("Top/Regional", "Top/Reference/Thesauri/"))]
    assert best(["Visit Portugal: Lisbon, Porto and the Algarve"], "builtin", depth=1) == ["Top/Regional"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "-k must"),
        ({"min_score": 2}, "--min-score"),
        ({"deep": 1}, "no option"),
        ({"delay": -1}, "--delay"),
    ],
)
def test_bad_options_are_named(directory, options, message):
    with pytest.raises(InputError, match=message):
        categorize(["golf"], directory, **options)


@pytest.mark.parametrize("seed", range(5))
def test_sums_over_a_tree(seed):
    chance = random.Random(seed)
    tree = Tree.of(
        "/".join(["Top", *chance.choices(["a", "a b", "ab"], k=chance.randrange(4))]) for _ in range(20)
    )
    values = np.random.default_rng(seed).random(len(tree))
    below = np.array(
        [[low == high or low.startswith(f"{high}/") for low in tree.paths] for high in tree.paths]
    )
    assert sums_of_subtrees(values, tree.ends) == pytest.approx(below @ values)
    assert sums_from_root(values, tree.ends) == pytest.approx(values @ below)


def test_the_svms_agree_with_liblinear():
    chance = np.random.default_rng(0)
    X = sparse.random_array((200, 30), density=0.2, format="csr", dtype=np.float32, rng=chance)
    signs = np.where(X @ chance.normal(size=(30, svm.WIDTH)) > 0, 1, -1).astype(np.int8)
    weights, biases = svm.fit_svms(X, signs, epochs=100)
    peer = LinearSVC(C=svm.C, intercept_scaling=svm.BIAS_FEATURE, tol=1e-6).fit(X, signs[:, 3])
    assert [*weights[:, 3], biases[3]] == pytest.approx([*peer.coef_[0], *peer.intercept_], abs=0.01)
