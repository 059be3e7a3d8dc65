import gzip
import json
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler import InputError, Store, export_listings, import_catalog
from crawler.store.sources import Changes

OLD = [
    ("A", "kept.test", "t"),
    ("A", "moved.test", "t"),
    ("A", "edited.test", "t"),
    ("Gone", "gone.test", "t"),
]
NEW = [("A", "kept.test", "t"), ("B", "moved.test", "t"), ("A", "edited.test", "u"), ("B", "new.test", "t")]
OTHER = [("X", f"{n}.test", "t") for n in range(4)]


def table(path, rows):
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(",".join(row) + "\n" for row in [("topic", "url", "title"), *rows]))
    return path


def dmoz(path, rows):
    path.parent.mkdir(exist_ok=True)
    pages = "".join(
        f'<ExternalPage about="{url}"><Title>{title}</Title><topic>{topic}</topic></ExternalPage>'
        for topic, url, title in rows
    )
    path.write_text(f"<RDF>{pages}</RDF>")
    return path


def listed(kb):
    rows = export_listings(kb)
    return sorted(
        (each["topic"][4:], (each["url"] or "").removeprefix("http://"), each["title"]) for each in rows
    )


def query(kb, sql):
    with Store(kb) as store:
        return [row[0] for row in store.connection.execute(sql)]


def everything(kb):
    with Store(kb) as store:
        return list(store.connection.iterdump())


@pytest.fixture
def kb(tmp_path):
    return tmp_path / "kb"


def test_the_tree_has_one_root_and_listings_share_sites(kb, tmp_path):
    rows = [
        ("A > B", "www.a.test", "1"),
        ("Top/C", "http://www.a.test", "2"),
        ("C", "a.test/b", "3"),
        ("C", "", "4"),
    ]
    report = import_catalog(kb, table(tmp_path / "t.csv", rows))
    assert (report.topics, report.listings, report.sites) == (4, 4, 2)
    assert query(kb, "SELECT name FROM hosts") == ["a.test"]
    pairs = (
        "SELECT t.path || ' ' || coalesce(p.path, '') FROM topics t LEFT JOIN topics p ON p.id = t.parent_id"
    )
    assert sorted(query(kb, pairs)) == ["Top ", "Top/A Top", "Top/A/B Top/A", "Top/C Top"]
    assert query(kb, "SELECT topic FROM catalog WHERE title = '1'") == ["Top/A/B"]


@pytest.mark.parametrize("replace", [False, True])
def test_the_same_content_under_any_name_changes_nothing(kb, tmp_path, replace):
    first = table(tmp_path / "t.csv", OLD)
    import_catalog(kb, first)
    before = everything(kb)
    (tmp_path / "copy.gz").write_bytes(gzip.compress(table(tmp_path / "r.csv", OLD[::-1]).read_bytes()))
    report = import_catalog(kb, first, tmp_path / "copy.gz", replace=replace)
    assert [each.outcome for each in report.sources] == ["unchanged", "unchanged"]
    assert everything(kb) == before


@pytest.mark.parametrize(
    ("write", "newer"),
    [(table, "2016/sites"), (table, "2017/sites"), (dmoz, "2016/sites"), (dmoz, "2017/sites.gz")],
)
def test_a_newer_edition_needs_replace(kb, tmp_path, write, newer):
    import_catalog(kb, write(tmp_path / "2016/sites", OLD), write(tmp_path / "other", OTHER + OLD[:1]))
    before = everything(kb)
    with pytest.raises(InputError, match="source 'sites'; add --replace"):
        import_catalog(kb, write(tmp_path / newer, NEW))
    assert everything(kb) == before
    (report,) = import_catalog(kb, tmp_path / newer, replace=True).sources
    assert (report.name, report.changes) == ("sites", Changes(added=1, moved=1, edited=1, removed=1))
    assert listed(kb) == sorted(NEW + OTHER + OLD[:1])
    assert "Top/Gone" not in query(kb, "SELECT path FROM topics")
    assert import_catalog(kb, tmp_path / newer).sources[0].outcome == "unchanged"


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize("write", [table, dmoz])
def test_shared_listings_ask_for_a_name_and_never_choose_a_source(kb, tmp_path, write, replace):
    import_catalog(kb, write(tmp_path / "v 1", OLD))
    before, newer = everything(kb), write(tmp_path / "v 2", OLD + OTHER[:1])
    with pytest.raises(InputError, match="--replace --name 'v 1'"):
        import_catalog(kb, newer, replace=replace)
    assert everything(kb) == before
    import_catalog(kb, newer, replace=True, name="v 1")
    import_catalog(kb, write(newer, NEW), replace=True)  # from now on its path tells
    assert listed(kb) == sorted(NEW)


@pytest.mark.parametrize("older", ["a/sites.csv", "a/old.csv"])
def test_a_file_name_that_leaves_doubt_replaces_nothing(kb, tmp_path, older):
    import_catalog(kb, table(tmp_path / older, OLD), table(tmp_path / "b/sites.csv", OTHER))
    with pytest.raises(InputError, match="--name"):
        import_catalog(kb, table(tmp_path / "c/sites.csv", NEW), replace=True)
    assert listed(kb) == sorted(OLD + OTHER)


def test_unrelated_tables_may_share_a_name_or_their_sites(kb, tmp_path):
    refiled = [("Z", url, title) for _, url, title in OLD]
    for path, rows in {"a/sites.csv": OLD, "b/sites.csv": OTHER, "refiled.csv": refiled}.items():
        import_catalog(kb, table(tmp_path / path, rows))
    assert query(kb, "SELECT name FROM sources ORDER BY id") == ["sites.csv", "b/sites.csv", "refiled.csv"]
    import_catalog(kb, table(tmp_path / "b/sites.csv", OTHER[:1]), replace=True)
    assert listed(kb) == sorted(OLD + OTHER[:1] + refiled)


def test_replace_never_guesses_and_name_settles_it(kb, tmp_path):
    import_catalog(kb, dmoz(tmp_path / "content.rdf.u8", OLD))
    kids = dmoz(tmp_path / "kt-content.rdf.u8", OTHER)
    with pytest.raises(InputError, match="say which with --name"):
        import_catalog(kb, kids, replace=True)
    import_catalog(kb, kids, replace=True, name="content.rdf.u8")
    import_catalog(kb, dmoz(kids, OTHER[:3]), name="both")
    assert listed(kb) == sorted(OTHER + OTHER[:3])


def test_replace_keeps_crawled_sites_and_the_ids_of_unchanged_listings(kb, tmp_path):
    import_catalog(kb, table(tmp_path / "t.csv", [*OLD, ("A", "untried.test", "t")]))
    with Store(kb) as store:
        store.connection.execute("UPDATE sites SET outcome = 'done', pages = 1 WHERE url LIKE '%gone%'")
        revision = store.revision
    import_catalog(kb, table(tmp_path / "t.csv", NEW), replace=True)
    assert query(kb, "SELECT url FROM sites WHERE id NOT IN (SELECT site_id FROM listings)") == [
        "http://gone.test"
    ]
    first, *others = query(kb, "SELECT id FROM listings ORDER BY id")
    assert first == 1 and min(others) > 5
    with Store(kb) as store:
        assert store.revision > revision


def test_a_structure_file_is_a_source_of_its_own(kb, tmp_path):
    def structure(path, names):
        path.write_text("<RDF>" + "".join(f'<Topic id="Top/{name}"/>' for name in names) + "</RDF>")
        return path

    import_catalog(kb, dmoz(tmp_path / "c", OLD), structure(tmp_path / "s", "ABCD"))
    import_catalog(kb, dmoz(tmp_path / "new/c", NEW), structure(tmp_path / "new/s", "ABCE"), replace=True)
    assert query(kb, "SELECT path FROM topics ORDER BY path") == ["Top", *(f"Top/{name}" for name in "ABCE")]


def test_one_truncated_source_changes_nothing(kb, tmp_path):
    cut, good = dmoz(tmp_path / "content", NEW), table(tmp_path / "good.csv", OTHER)
    cut.write_bytes(cut.read_bytes()[:-10])
    with pytest.raises(InputError, match="truncated"):
        import_catalog(kb, good, cut)
    assert not kb.exists()
    import_catalog(kb, dmoz(tmp_path / "old", OLD))
    before = everything(kb)
    for source, message in ((cut, "truncated"), (table(tmp_path / "old", []), "no listings")):
        with pytest.raises(InputError, match=message):
            import_catalog(kb, good, source, replace=True, language="it")
    assert everything(kb) == before


def test_the_language_is_remembered(kb, tmp_path):
    import_catalog(kb, table(tmp_path / "a.csv", OLD), language="it")
    import_catalog(kb, table(tmp_path / "b.csv", OTHER))
    with Store(kb) as store:
        assert store.recall("language") == "it"
    with pytest.raises(InputError, match=r"cannot be 'klingon'; choose from .* en,"):
        import_catalog(kb, tmp_path / "a.csv", language="klingon")


ROWS = st.lists(
    st.tuples(*map(st.sampled_from, (["A", "A/B", "C"], ["", "a.test", "b.test"], "tu"))), min_size=1
)


@settings(max_examples=30)
@given(ROWS, ROWS)
def test_replacing_equals_importing_afresh(tmp_path_factory, old, new):
    folder = tmp_path_factory.mktemp("history")
    import_catalog(folder / "kb", table(folder / "t.csv", old))
    report = import_catalog(folder / "kb", table(folder / "t.csv", new), replace=True)
    fresh = import_catalog(folder / "fresh", folder / "t.csv")
    assert listed(folder / "kb") == sorted(new)
    assert (report.topics, report.sites) == (fresh.topics, fresh.sites)
    changes = report.sources[0].changes
    assert changes.added - changes.removed == len(new) - len(old)
    assert changes.added + changes.moved + changes.edited == (Counter(new) - Counter(old)).total()


def test_the_command_prints_the_counts_and_reads_standard_input(odpkit, kb, tmp_path):
    odpkit("import", kb, "-", input=table(tmp_path / "t.csv", OLD).read_text())
    output = odpkit("import", kb, "-", "--replace", input=table(tmp_path / "t.csv", NEW).read_text()).stdout
    assert "stdin: 4 listings (1 added, 1 moved, 1 edited, 1 removed)" in output
    assert json.loads(odpkit("import", kb, tmp_path / "t.csv", "--json").stdout)["listings"] == 4
