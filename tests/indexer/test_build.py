import shutil

import pytest

from crawler import InputError, Store, WorkerLostError, import_catalog, read_bundle
from indexer import Index, build_index, export, export_pages, index_status
from indexer.build import passes
from tests.indexer.catalogs import FIVE_TOPICS, Recording, build, load, store_site, vectors

SITES = [
    {"topic": "Pets/Cats", "url": "http://cats.test/", "title": "Kittens", "description": "Whiskers"},
    {"topic": "Pets/Dogs", "url": "http://dogs.test/", "title": "Puppies", "description": "Kennels"},
    {"topic": "Garden", "url": "http://roses.test/", "title": "Roses", "description": "Pruning"},
]
CATS = "<title>Purring</title><p>The cats purr when they are given milk, tuna and a warm blanket.</p>"
DOGS = "<p>The dogs bark at the postman, and they fetch sticks and bones in the park.</p>"
PARKED = "<title>roses.test is for sale</title><p>This domain is for sale. Buy this domain today!</p>"


@pytest.fixture
def kb(tmp_path):
    kb = load(tmp_path / "kb", SITES)
    store_site(kb, "http://cats.test/", CATS)
    store_site(kb, "http://dogs.test/", DOGS)
    return kb


def analyzed(kb, **options):
    with Recording() as executor:
        build(kb, executor=executor, **options)
    return executor.sources


def test_only_what_changed_is_analyzed(kb):
    assert len(analyzed(kb)) == 3 + 2 + 4  # listings, sites, topic names
    assert not build(kb).rebuilt
    assert not index_status(kb)["stale"]

    store_site(kb, "http://dogs.test/", DOGS.replace("sticks", "frisbees"))
    assert index_status(kb)["stale"]
    (source,) = analyzed(kb)
    assert b"frisbees" in read_bundle(source.bundle)[0].body
    assert {"frisbees", "sticks"} & vectors(kb)["Top/Pets"].keys() == {"frisbees"}
    assert not index_status(kb)["stale"]


def test_other_options_parse_no_page_again(kb):
    build(kb)
    for options in (
        {"select": "ig"},
        {"exclude": "Pets/Cats"},
        {"exclude": ()},
        {"max_depth": 1, "title_weight": 9},
    ):
        before = Index.open(kb)
        assert analyzed(kb, **options) == []
        assert Index.open(kb) != before


def test_options_are_remembered_until_reset(kb):
    build(kb, attributes=2, exclude="garden")
    store_site(kb, "http://cats.test/", CATS + "<p>More purring.")
    build(kb)
    assert {len(vector) for vector in vectors(kb).values()} == {2}
    assert index_status(kb)["options"]["exclude"] == ["Top/Garden"]
    build(kb, include="Garden")
    assert "Top/Garden" in vectors(kb)
    build(kb, reset=True)
    assert index_status(kb)["options"]["attributes"] == 1000


def test_a_refused_build_changes_nothing(kb):
    build(kb)
    with pytest.raises(InputError, match="lower --min-listings"):
        build(kb, min_listings=100)
    with pytest.raises(InputError, match="did you mean Top/Pets"):
        build(kb, exclude="Petz")
    assert not build(kb).rebuilt


@pytest.mark.parametrize(
    ("rows", "options", "cure"),
    [
        ([{"topic": "World/Dansk", "text": "hej"}, FIVE_TOPICS[4]], {"min_listings": 1}, "--include"),
        (FIVE_TOPICS, {}, "lower --min-listings"),
        (FIVE_TOPICS[:2], {"min_listings": 1, "max_depth": 1}, "raise --max-depth"),
        (FIVE_TOPICS[4:], {}, "two topics"),
        (
            [{"topic": t, "url": f"http://{t}.test"} for t in ("aa", "bb")],
            {"min_listings": 1},
            "odpkit crawl",
        ),
    ],
)
def test_a_useless_index_is_refused_with_its_cure(tmp_path, rows, options, cure):
    with pytest.raises(InputError, match=cure):
        build(load(tmp_path / "kb", rows, odp=True), **options)
    assert index_status(tmp_path / "kb") is None


def test_noise_is_left_out_and_reported_but_its_listing_stays(kb):
    store_site(kb, "http://roses.test/", PARKED)
    store_site(kb, "http://dogs.test/", "<p>Woof woof woof")
    report = build(kb)
    assert report.left_out == {"parked": 1, "too_short": 1}
    assert "1 parked" in str(report)
    assert vectors(kb)["Top/Garden"].keys() == {"garden", "roses", "pruning"}
    assert "woof" not in vectors(kb)["Top/Pets/Dogs"]
    pages = {page["site"]: page for page in export_pages(kb)}
    assert [pages[site["url"]]["left_out"] for site in SITES] == [None, "too_short", "parked"]
    assert pages["http://cats.test/"]["title"] == "Purring"
    assert pages["http://dogs.test/"]["text"] == "Woof woof woof"

    build(kb, noise_filter=False)
    assert "domain" in vectors(kb)["Top/Garden"]


class Fragile(Recording):
    def run(self, worker, task, argument, timeout):
        for source in argument:
            pages = read_bundle(source.bundle) if "dogs" in source.url else []
            if any(b"poison" in page.body for i, page in enumerate(pages) if i not in source.skip):
                raise WorkerLostError
        return task(argument)


def test_a_page_that_crashes_its_worker_costs_only_that_page(kb):
    store_site(kb, "http://dogs.test/", "<p>poison", DOGS)
    with Fragile() as executor:
        assert build(kb, executor=executor).left_out == {"crashed": 1}
    assert {"poison", "postman", "tuna"} & vectors(kb)["Top/Pets"].keys() == {"postman", "tuna"}


def test_a_damaged_site_is_reported_and_returns_when_fetched_again(kb):
    with Store(kb) as store:
        store.connection.execute("UPDATE bundles SET data = substr(data, 1, 30)")
    assert build(kb).left_out == {"damaged": 2}
    store_site(kb, "http://cats.test/", CATS)
    assert build(kb).left_out == {"damaged": 1}
    assert "tuna" in vectors(kb)["Top/Pets/Cats"]


def test_a_users_topic_names_are_text_however_rare(tmp_path):
    kb = load(tmp_path / "kb", [*FIVE_TOPICS, {"topic": "Cooking", "text": "salt"}])
    build(kb, min_documents=3)
    assert vectors(kb)["Top/Science"].keys() == {"science", "astronomy", "chemistry", "salt"}
    assert vectors(kb)["Top/Science/Astronomy"].keys() == {"astronomy"}


def test_rare_terms_go_from_a_large_directory(tmp_path):
    words = ["quince"] * 4 + ["medlar"] * 5 + ["apple"] * 991
    rows = [{"topic": f"t{i % 2}", "text": word} for i, word in enumerate(words)]
    build(kb := load(tmp_path / "kb", rows, odp=True))
    assert Index.open(kb).words == ["apple", "medlar"]


def test_a_word_of_one_topic_finds_it_in_a_large_taxonomy(tmp_path, monkeypatch):
    monkeypatch.setattr(passes, "SHORT_TOPICS_ENTRIES", 10_000)
    rows = [{"topic": f"Help/{number}", "text": "How do I open an account?"} for number in range(1200)]
    rows.append({"topic": "Help/Access", "text": "Reset a forgotten password"})
    rows += [
        {"topic": "Manual", "text": f"Chapter on bookkeeping {word}"}
        for word in ["typoo"] + ["ledger"] * 3000
    ]
    build(kb := load(tmp_path / "kb", rows))
    index = Index.open(kb)
    assert index.concepts[index.match(["I forgot my password"], k=1).indices[0]] == "Top/Help/Access"
    assert "typoo" not in index.words


def test_the_index_knows_where_each_topic_went(tmp_path):
    rows = [*FIVE_TOPICS, {"topic": "Adult/Shops", "text": "lace"}]
    build(kb := load(tmp_path / "kb", rows, odp=True), min_listings=1, max_depth=1)
    index = Index.open(kb)
    assert index.concept_of("Top/Science/Astronomy") == "Top/Science"
    assert index.concept_of("Top/Adult/Shops") is None
    assert index.is_current()
    build(kb, max_depth=2)
    assert not index.is_current()


def test_an_export_leaves_out_only_the_damaged_site_or_the_page_that_crashes(kb, monkeypatch):
    store_site(kb, "http://dogs.test/", "<p>poison", DOGS)
    with Store(kb) as store:
        store.connection.execute(
            "UPDATE bundles SET data = substr(data, 1, 30)"
            " WHERE site_id = (SELECT id FROM sites WHERE url LIKE '%cats%')"
        )
    monkeypatch.setattr(export, "local_executor", Fragile)
    found = [(page["site"], page["left_out"], "postman" in page["text"]) for page in export_pages(kb)]
    assert found == [
        ("http://cats.test/", "damaged", False),
        ("http://dogs.test/", "crashed", False),
        ("http://dogs.test/", None, True),
    ]


def test_a_change_of_language_is_remembered_and_analyzes_again(tmp_path):
    kb = load(
        tmp_path / "kb", [{"topic": "Animali", "text": "della gatta"}, {"topic": "Cibo", "text": "pane"}]
    )
    build(kb)
    build(kb, language="it")
    assert not build(kb).rebuilt
    assert "della" not in vectors(kb)["Top/Animali"]
    assert Index.open(kb).match(["gatti"]).indices.tolist() == [0]


def test_a_new_database_in_the_old_folder_is_not_mistaken_for_the_old_one(tmp_path):
    kb = load(tmp_path / "kb", FIVE_TOPICS[:2])
    build(kb)
    (kb / "crawl.db").unlink()
    load(kb, FIVE_TOPICS[2:4])
    assert index_status(kb)["stale"]
    build(kb)
    assert "telescopes" in vectors(kb)["Top/Science"]


def test_any_number_of_workers_gives_the_same_index(kb, tmp_path):
    (tmp_path / "pages/Birds").mkdir(parents=True)
    (tmp_path / "pages/Birds/owl.html").write_text("<html><script>hidden</script><p>Owls <b>hoot</b></p>")
    import_catalog(kb, tmp_path / "pages")
    shutil.copytree(kb, tmp_path / "copy")
    assert build_index(kb, workers=3, latent=0).build_id == build(tmp_path / "copy").build_id
    assert {"hoot", "hidden", "script"} & vectors(kb)["Top/Birds"].keys() == {"hoot"}


def test_the_language_of_ones_own_listings_needs_no_option(tmp_path):
    rows = [
        {
            "topic": "Garten",
            "text": "Die Rosen blühen im Garten, und wir gießen sie jeden Abend mit der Kanne.",
        },
        {
            "topic": "Küche",
            "text": "Das Brot wird in dem heißen Ofen gebacken, bis es eine braune Kruste hat.",
        },
        {
            "topic": "Sport",
            "text": "Die Spieler laufen auf das Feld, und der Trainer ist mit ihnen zufrieden.",
        },
    ]
    build(kb := load(tmp_path / "kb", rows))
    assert Index.open(kb).analyzer.language == "de"
    build(kb, language="en")
    build(kb)
    assert Index.open(kb).analyzer.language == "en"
