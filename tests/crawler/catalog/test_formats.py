import gzip
import shutil
import tarfile
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import ImportSettings, InputError
from crawler.catalog.entries import Listing, Reading, Topic
from crawler.catalog.formats.registry import read_source
from crawler.readers import compression

OPENING = '<RDF xmlns:r="http://www.w3.org/TR/RDF/" xmlns:d="http://purl.org/dc/elements/1.0/" xmlns="{}">\n'


def dump(records, namespace="http://dmoz.org/rdf/", prolog=""):
    body = records if isinstance(records, bytes) else records.encode()
    return f'<?xml version="1.0"?>{prolog}{OPENING.format(namespace)}'.encode() + body + b"</RDF>\n"


def page(url, title="t", description="d", topic="Top/Arts", more=""):
    return (
        f"<ExternalPage about={quoteattr(url)}>\n<d:Title>{title}</d:Title>\n<d:Description>{description}"
        f"</d:Description>\n{more}{f'<topic>{topic}</topic>' if topic else ''}\n</ExternalPage>\n"
    )


def entries(path, of=Listing):
    return [each for each in read_source(Reading(path, ImportSettings()))[1] if isinstance(each, of)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("catalog") / "catalog"

    def listings(content, of=Listing):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return entries(path, of)

    return listings


@pytest.mark.parametrize("namespace", ["http://dmoz.org/rdf", "http://directory.mozilla.org/rdf"])
def test_a_dmoz_listing(read, namespace):
    record = page(
        "http://a.test/?a&b",
        "A &amp; B",
        "&lt;b&gt;Tea&lt;/b&gt; &amp;amp; R&amp;D",
        "Kids_and_Teens/Arts",
        "<priority>1</priority>",
    )
    expected = Listing("Top/Kids_and_Teens/Arts", "http://a.test/?a&b", "A & B", "Tea & R&D", 1)
    assert read(gzip.compress(dump(record, namespace))) == [expected]


def test_an_old_page_belongs_to_the_topic_before_it(read):
    records = [f'<Topic r:id="Top/{name}"><catid>1</catid></Topic>' + page(name, topic="") for name in "AB"]
    assert [(each.topic, each.url) for each in read(dump("".join(records)))] == [
        ("Top/A", "A"),
        ("Top/B", "B"),
    ]


def test_only_tree_edges_make_topics(read):
    links = {
        "narrow": "Top/A/B",
        "narrow2": "Top/A/C",
        "letterbar": "Top/A/D",
        "symbolic": "X:Top/X",
        "related": "Top/Y",
    }
    inner = "".join(f'<{tag} r:resource="{target}"/>' for tag, target in links.items())
    records = f'<Topic r:id=""/><Topic r:id="Top/A">{inner}</Topic><Alias r:id="X:Top/X"/>'
    assert [each.path for each in read(dump(records), Topic)] == [
        "Top",
        "Top/A",
        "Top/A/B",
        "Top/A/C",
        "Top/A/D",
    ]


@pytest.mark.parametrize(
    "flaw", [b"\xe9", b"\x01", b"&#1;", b"AT&T", b"&nbsp;", b"a < b", b"<b>", b"</i>", b"<!--"]
)
def test_a_bad_record_costs_no_other(read, flaw, caplog):
    records = (page("before", "é") + page("bad", description="FLAW") + page("after", "é")).encode()
    found = read(dump(records.replace(b"FLAW", flaw)))
    assert [each for each in found if each.url != "bad"] == [
        Listing("Top/Arts", url, "é", "d") for url in ("before", "after")
    ]
    assert len(found) == 3 or (flaw.startswith(b"<") and "left out 1 record" in caplog.text)


def test_no_entity_is_loaded(read, tmp_path):
    (tmp_path / "secret").write_text("secret")
    prolog = (
        f'<!DOCTYPE RDF [<!ENTITY file SYSTEM "{(tmp_path / "secret").as_uri()}"><!ENTITY own "expanded">]>'
    )
    assert read(dump(page("u", "&file; &own;"), prolog=prolog))[0].title == "&file; &own;"


TEXTS = (
    st.text("<>&\"' aé語;", max_size=8)
    .map(lambda middle: f"x{middle}y")
    .filter(lambda text: "<a" not in text)
)


@given(
    st.lists(st.tuples(TEXTS, TEXTS, st.booleans()), min_size=1, max_size=20),
    st.integers(200, 600),
    st.floats(0, 1),
)
def test_dumps_are_read_whole_in_any_chunks_and_never_in_part(read, pairs, chunk, cut):
    pairs = [(url, " ".join(title.split()), odd) for url, title, odd in pairs]
    whole = dump(
        "".join(page(url, escape(title), more="<ages>kids</ages>" * odd) for url, title, odd in pairs)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(compression, "CHUNK_BYTES", chunk)
        assert [(each.url, each.title) for each in read(whole)] == [pair[:2] for pair in pairs]
        with pytest.raises(InputError, match="truncated"):
            read(whole[: 170 + int(cut * (len(whole) - 173))])


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("cosr-content-2016-01", 29),
        ("lemig-content-2013", 6),
        ("valexl-content-2016-04-a", 12),
        ("valexl-content-2016-04-b", 2),
    ],
)
def test_real_excerpts(shared_data, name, count):
    found = entries(shared_data / "dumps" / f"{name}.rdf.u8")
    assert len(found) == count
    assert all(each.url and each.title and each.description for each in found)


@pytest.fixture
def curlie(tmp_path):
    folder = tmp_path / "curlie-rdf"
    folder.mkdir()
    (folder / "LICENSE.txt").write_text("CC BY 3.0")
    (folder / "rdf-Français-c.tsv").write_text(f'http://a.test/\t"Open\t{"long " * 50_000}\t7\n', "utf-8")
    (folder / "rdf-Français-s.tsv").write_text("7\tWorld/Français\t1\tA note to editors\t\t\n", "utf-8")
    return folder


def test_curlie_packed_unpacked_or_in_part(curlie, tmp_path):
    with tarfile.open(tmp_path / "all.tar.gz", "w:gz") as archive:
        archive.add(curlie, "curlie-rdf")
    for path in (tmp_path / "all.tar.gz", curlie, curlie / "rdf-Français-c.tsv"):
        assert read_source(Reading(path, ImportSettings()))[0].kind == "odp"
        assert entries(path) == [
            Listing("Top/World/Français", "http://a.test/", '"Open', ("long " * 50_000).strip())
        ]


@pytest.mark.parametrize("more", ["", "\t1\tA note", "\t1\tA note\t\t\tnew"])
def test_two_columns_of_a_curlie_category_will_do(curlie, more):
    (curlie / "rdf-Français-s.tsv").write_text(f"7\tWorld/Français{more}\n", "utf-8")
    assert entries(curlie)[0].topic == "Top/World/Français"


def test_a_changed_curlie_format_is_named(curlie):
    (curlie / "rdf-Français-c.tsv").write_text("http://a.test/\ttitle\t7\n")
    with pytest.raises(InputError, match=r"should have 4 columns .* line 1 has 3"):
        entries(curlie)
    (curlie / "rdf-Français-s.tsv").unlink()
    with pytest.raises(InputError, match=r"no rdf-Français-s\.tsv"):
        entries(curlie)


def test_a_table_of_ones_own(read):
    table = "Topic,URL,Text,Priority,Notes\nSports > Golf,golf.test,,1.0,x\nArts,,<html>Hi,,\nEmpty,,,,\n"
    assert read(table) == [
        Listing("Top/Sports/Golf", "golf.test", priority=1),
        Listing("Top/Arts", text="<html>Hi", is_html=True),
        Listing("Top/Empty"),
    ]


@pytest.mark.parametrize("header", ["", "url\n", "# my sites\n\n"])
def test_each_site_of_a_url_list_is_a_topic(read, header):
    urls = ["www.a.test", "https://b.test:81/docs/?q=1,2"]
    assert read(header + "\n".join(urls)) == [
        Listing("Top/a.test", urls[0]),
        Listing("Top/b.test:81/docs", urls[1]),
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("topic,url\nA,a.test\n,b.test\n", "line 3: the row has no topic; fill it in"),
        ("category,url\nA,a.test\n", r"columns \(category, url\) topic"),
        ("topic,link\nA,a.test\n", "rename 'link'"),
        ("topic,url,priority\nA,a.test,high\n", "'high' is not a whole number"),
        ("topic,url,priority\nA,a.test,1\nTotal,,1\n", "line 3: .* a total"),
        ("Sports,http://a.test/\n", "not a URL, nor a header"),
    ],
)
def test_a_doubtful_table_is_refused(read, table, message):
    with pytest.raises(InputError, match=message):
        read(table)


def test_subfolders_are_topics_in_a_folder_or_its_archive(tmp_path, caplog):
    files = {
        "A/B/tea_time.txt": "Thé à la crème".encode("cp1252"),
        "C/p.html": b"<p>Hi",
        "C/i.png": b"\x89PNG\0\0",
        "README": b"About",
    }
    for name, data in files.items():
        (tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "docs" / name).write_bytes(data)
    archive = shutil.make_archive(tmp_path / "docs", "zip", tmp_path, "docs")
    expected = [
        Listing("Top/A/B", title="tea time", text="Thé à la crème"),
        Listing("Top/C", title="p", text="<p>Hi", is_html=True),
    ]
    assert entries(tmp_path / "docs") == entries(tmp_path / archive) == expected
    assert "left out 1 other file(s), such as C/i.png" in caplog.text
    assert entries(tmp_path / "docs" / "C")[0].topic == "Top/p"
