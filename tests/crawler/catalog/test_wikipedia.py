import bz2
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler import InputError, Store, export_listings, import_catalog, read_snapshot
from crawler.catalog.wiki.pages import Wiki
from crawler.catalog.wiki.wikitext import parse_wikitext

HEAD = """<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/" xml:lang="{}"><siteinfo>
<base>https://wiki.test/wiki/Main_Page</base><namespaces><namespace key="0"/>
<namespace key="10">Vorlage</namespace><namespace key="14">Kategorie</namespace></namespaces></siteinfo>"""


def dump(pages, redirects=(), language="en"):
    """With no <ns>, as in old dumps. The real dumps below have it."""
    marks = {title: f"<redirect title={quoteattr(target)}/>" for title, target in dict(redirects).items()}
    body = "".join(
        f"<page><title>{escape(title)}</title>{marks.get(title, '')}<revision><text>An old revision</text>"
        f"</revision><revision><text>{escape(text)}</text></revision></page>"
        for title, text in (dict.fromkeys(marks, "") | pages).items()
    )
    return f"{HEAD.format(language)}{body}</mediawiki>".encode()


@pytest.fixture
def imported(tmp_path_factory):
    def run(content, **options):
        folder = tmp_path_factory.mktemp("wiki")
        (folder / "dump").write_bytes(content)
        run.kb = folder / "kb"
        import_catalog(run.kb, folder / "dump", **options)
        return {each["title"]: each for each in export_listings(run.kb)}

    return run


def topics(listings):
    return {title: each["topic"] for title, each in listings.items()}


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("'''Tea''' is a [[drink]]s, [[Hot water|hot]] [[Dune: Two]].", "Tea is a drinks, hot Dune: Two."),
        ("A{{box|a={{b|[[c]]}}\n|d=e}} B {{unclosed C", "A B unclosed C"),
        ("{{convert|5|km|mi}} of {{lang|fr|thé}} {{nowrap|[[a|b]]}}", "5 km of thé b"),
        ('A<ref name="x" /> B<ref>{{cite|C}}</ref><!-- D --> <math>x^2</math>E', "A B E"),
        ("[[File:A.png|thumb|20px|alt=x y|A [[cup]] of [[w:tea|tea]]]] B", "A cup of tea B"),
        ("[[Bild:A.jpg|mini|links]][[de:Tee]][[:Category:Tea|teas]] [[A|b [c] d]]", "teas b [c] d"),
        ("[http://a.test/ A site] [http://b.test/] http://c.test/d E", "A site E"),
        ("== Head ==\n* One\n#: Two\n__NOTOC__", "Head One Two"),
        ('{| class="x"\n|+ Cap\n! A !! B\n|-\n| style="y" | C || [[d|D]]\n|}', "Cap A B C D"),
        (
            "H<sub>2</sub>O<br/>x &amp; y&nbsp;z, 1 < 2 <nowiki>[[as typed]]</nowiki>",
            "H2O x & y z, 1 < 2 [[as typed]]",
        ),
    ],
)
def test_wikitext_becomes_plain_text(source, text):
    assert " ".join(parse_wikitext(source, Wiki().namespaces).text.split()) == text


@pytest.mark.parametrize(
    "piece",
    [
        "<ref>",
        "<ref ",
        "<nowiki>",
        "<!--",
        "{{",
        "{{nowrap|[[",
        "[[a|",
        "[[a|[b]",
        "[http://",
        "\n ",
        "<a ",
        "\n|",
    ],
)
def test_markup_that_never_closes_takes_no_quadratic_time(piece):
    assert parse_wikitext(f"Tea {piece * 100_000}", {}).text.startswith("Tea")


def test_articles_redirects_and_categories(imported):
    pages = {
        "Green tea": "A [[tea]]. [[Category:1900 drinks]][[Category:Checked]][[kategorie:hot_drinks|Tea]]",
        "Drinks": "Liquids. [[Category:Food]] [[Category:Drinks]]",
        "AC/DC": "A band. [[Category:Music stubs]] <!-- [[Category:Food]] -->",
        "Tea (disambiguation)": "Tea may be {{disambiguation}}",
        "Sencha": "#REDIRECT [[green_tea#Kinds]]",
        "Vorlage:Box": "No article. [[Category:Food]]",
        "Kategorie:Checked": "__HIDDENCAT__ [[Category:Food]]",
        "Kategorie:Hot drinks": "[[Category:Drinks]] [[Category:Wikipedia backlog]]",
        "Kategorie:Drinks": "[[Category:Food]] [[Category:Hot drinks]]",
        "Kategorie:Food": "[[Category:Main topic classifications]]",
    }
    found = imported(bz2.compress(dump(pages, {"Matcha": "Green tea"}, "de")))
    assert topics(found) == {
        "Green tea": "Top/Food/Drinks/Hot drinks/Green tea",
        "Drinks": "Top/Food/Drinks",
        "AC/DC": "Top/Unfiled/AC∕DC",
    }
    assert [found["Green tea"][key] for key in ("url", "description", "text")] == [
        None,
        "Matcha; Sencha",
        "A tea.",
    ]
    with Store(imported.kb) as store:
        assert store.recall("language") == "de"
        assert read_snapshot(store).identifiers["Top/Unfiled/AC∕DC"] == "https://wiki.test/wiki/AC/DC"


def test_the_root_of_a_large_wiki_is_found_in_any_language(imported):
    pages = {f"Category:F{n}": f"[[Category:{'Natur' if n % 2 else 'Kultur'}]]" for n in range(300)}
    pages |= {f"Category:{name}": "[[Category:Themen]]" for name in ("Natur", "Kultur")}
    pages |= {"Category:Themen": "[[Category:Alles]]", "Category:F1": "[[Category:Natur]][[Category:Stray]]"}
    assert topics(imported(dump(pages | {"Tee": "Tee [[Category:F1]]"}))) == {"Tee": "Top/Natur/F1/Tee"}


def test_a_limit_keeps_the_articles_that_most_others_link_to(imported):
    pages = {"A": "[[A]] [[B]] [[B]] [[B]] [[c]] [[D]]", "B": "[[Sea]] [[D|d]]", "C": "c", "D": "[[C#x]]"}
    assert set(imported(dump(pages, {"Sea": "C"}), limit=1)) == {"C"}
    assert set(imported(dump(pages, {"Sea": "C"}), limit=2)) == {"C", "D"}
    with pytest.raises(InputError, match="--limit is for wikis"):
        imported(b"topic,text\nA,b\n", limit=1)


NAMES = st.sampled_from(["A", "B", "C", "D/E", "Stubs"])


@settings(max_examples=20)
@given(st.dictionaries(NAMES, st.lists(NAMES)))
def test_any_category_graph_gives_paths_along_its_edges(imported, graph):
    pages = {f"Category:{name}": "".join(f"[[Category:{each}]]" for each in graph[name]) for name in graph}
    pages |= {f"On {name}": f"Text [[Category:{name}]]" for name in [*graph, "A"]}
    found = topics(imported(dump(pages)))
    for title, path in found.items():
        *above, last = (each.replace("∕", "/") for each in path.split("/")[1:])
        assert last == title and above[-1] in (title[3:], "Unfiled") and "Stubs" not in above
        assert len(set(above)) == len(above)
        assert all(above[n] in graph[above[n + 1]] for n in range(len(above) - 1))
    assert topics(imported(dump(dict(reversed(pages.items()))))) == found


def test_a_chain_of_categories_past_the_limit_is_cut(imported):
    pages = {f"Category:{n + 1}": f"[[Category:{n}]]" for n in range(150)}
    assert topics(imported(dump(pages | {"Tea": "Tea [[Category:150]]"})))["Tea"].endswith("/98/Tea")


WHOLE = dump({"Tea": "A drink."})
PACKED = bz2.compress(WHOLE)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WHOLE.removesuffix(b"</mediawiki>"), "truncated or damaged"),
        (PACKED[:-5], "truncated or damaged"),
        (PACKED[:10] + bytes(4) + PACKED[14:], "truncated or damaged"),  # the block's checksum
        (WHOLE.replace(b"drink", b"\xff"), "truncated or damaged"),
        (WHOLE.replace(b"Tea", b""), "a page has no title"),
        (dump({"Tea": ""}), "no article with text"),
    ],
)
def test_a_bad_dump_is_named_and_leaves_nothing(imported, content, message):
    with pytest.raises(InputError, match=message):
        imported(content)
    assert not imported.kb.exists()


def test_a_dump_of_several_streams(imported):
    assert set(imported(bz2.compress(WHOLE[:300]) + bz2.compress(WHOLE[300:]))) == {"Tea"}


def test_real_english_articles(imported, shared_data):
    found = imported((shared_data / "catalogs/enwiki-shortened.xml.bz2").read_bytes())
    assert len(found) == 98  # of 206 pages, 100 are redirects and 8 are disambiguations
    assert "Anarchism is a political philosophy that advocates" in found["Anarchism"]["text"][:200]
    assert "ANOVA" in found["Analysis of variance"]["description"]
    assert not any(mark in each["text"] for each in found.values() for mark in ("{{", "<ref", "Category:"))


def test_a_real_wiki_is_filed_under_its_main_subjects(imported, shared_data):
    found = topics(imported((shared_data / "catalogs/ltgwiki.xml.xz").read_bytes()))
    assert found["Ļovs"] == "Top/Doba/Dobyszineibys/Biologeja/Zoologeja/Dzeivinīki/Ļovs"
    assert sum(path.startswith("Top/Unfiled/") for path in found.values()) < len(found) / 4


def test_a_real_category_graph_alone_gives_its_tree(tmp_path, shared_data, caplog):
    report = import_catalog(tmp_path / "kb", shared_data / "catalogs/itwiki-categories.xml.gz")
    assert report.listings == 0 and report.topics > 30_000 and "only its categories" in caplog.text
