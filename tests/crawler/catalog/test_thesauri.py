import json
import lzma
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler import InputError, Store, export_listings, import_catalog, read_snapshot
from crawler.catalog.hierarchy import Descriptor, tree_paths

PREFIXES = """# Model-written.
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <http://ex.test/> .
"""
TURTLE = f"""{PREFIXES}
:animal a skos:Concept ; skos:prefLabel "Animals"@en, "Tiere"@de ; skos:narrower :cat .
:pet a skos:Concept ; skos:prefLabel "Pets"@en-GB, "Haustiere"@de .
:cat a skos:Concept ; skos:broader :pet ; skos:prefLabel "Cats"@en, "Katzen"@de ;
    skos:altLabel "Felines"@en, "Miezen"@de ; skos:definition "They purr."@en .
:dog a :Breed ; skos:broader :pet ; xl:prefLabel [ xl:literalForm "Dogs/Hounds"@en ] .
:old a skos:Concept ; skos:prefLabel "Beasts"@en ; owl:deprecated true .
"""
RDF_XML = """<?xml version="1.0" encoding="{encoding}"?>
<!DOCTYPE rdf:RDF [<!ENTITY skos "http://www.w3.org/2004/02/skos/core#">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:skos="&skos;"
    xml:base="http://ex.test/" xml:lang="fr">
  <skos:Concept rdf:about="tea"><skos:prefLabel>Thé</skos:prefLabel></skos:Concept>
  <rdf:Description rdf:about="green">
    <rdf:type rdf:resource="&skos;Concept"/><skos:broader rdf:resource="tea"/>
    <skos:prefLabel>Thé vert</skos:prefLabel>
  </rdf:Description>
</rdf:RDF>"""
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><H1>Bookmarks</H1>
<DL><p>
  <DT><H3>Food &amp; drink</H3><DD>About the folder
  <DL><p>
    <DT><A HREF="http://tea.test/?a=1&amp;b" TAGS="green,hot">Tea</A><DD>All about
    tea
    <DT><H3>TCP/IP</H3><DL><p><DT><A HREF="https://net.test/">Net</A></DL><p>
    <DT><A HREF="javascript:void(0)">Script</A>
    <DT><A HREF="http://rye.test/">Rye</A>
  </DL><p>
  <DT><A HREF="http://www.loose.test/">Loose</A>
</DL>"""


@pytest.fixture
def kb(tmp_path):
    return tmp_path / "kb"


@pytest.fixture
def file(tmp_path):
    def write(content, name="source"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


def identifiers(kb):
    with Store(kb) as store:
        return read_snapshot(store).identifiers


def language(kb):
    with Store(kb) as store:
        return store.recall("language")


def listings(kb, *columns):
    return sorted(
        tuple(each.get(column) or "" for column in ("topic", *columns)) for each in export_listings(kb)
    )


def test_a_concept_with_two_parents_is_one_concept(kb, file):
    assert import_catalog(kb, file("\ufeff" + TURTLE)).listings == 4
    assert identifiers(kb) == {
        "Top/Animals": "http://ex.test/animal",
        "Top/Animals/Cats": "http://ex.test/cat",
        "Top/Pets": "http://ex.test/pet",
        "Top/Pets/Dogs∕Hounds": "http://ex.test/dog",
    }
    assert ("Top/Animals/Cats", "Felines", "They purr.") in listings(kb, "description", "text")


def test_labels_are_in_the_language_of_the_knowledge_base(kb, file):
    import_catalog(kb, file("topic,text\nWetter,Regen\n", "own.csv"), language="de")
    import_catalog(kb, file(TURTLE))
    assert ("Top/Haustiere/Katzen", "Miezen", "") in listings(kb, "description", "text")
    assert "Top/Haustiere/Dogs∕Hounds" in identifiers(kb)
    with pytest.raises(InputError, match="no labels in the language it; give --language, one of de, en"):
        import_catalog(kb, file(TURTLE), language="it", replace=True)


@pytest.mark.parametrize("encoding", ["utf-8", "iso-8859-1", "utf-16"])
def test_rdf_xml_with_a_base_entities_and_one_language(kb, file, encoding):
    import_catalog(kb, file(RDF_XML.format(encoding=encoding).encode(encoding)))
    assert identifiers(kb) == {"Top/Thé": "http://ex.test/tea", "Top/Thé/Thé vert": "http://ex.test/green"}
    assert language(kb) == "fr"


@pytest.mark.parametrize("syntax", ["N_TRIPLES", "JSON_LD", "RDF_XML", "TURTLE"])
def test_every_syntax_gives_the_same_thesaurus(kb, file, syntax):
    from pyoxigraph import RdfFormat, parse, serialize

    import_catalog(kb, file(TURTLE))
    other = file(serialize(parse(TURTLE, RdfFormat.TURTLE), format=getattr(RdfFormat, syntax)), "other")
    assert import_catalog(kb, other).sources[0].outcome == "unchanged"


def test_a_folder_has_the_format_of_most_of_its_files(kb, file, tmp_path):
    file(TURTLE, "pack/animals.ttl"), file("CC0", "pack/LICENSE")
    assert import_catalog(kb, shutil.make_archive(tmp_path / "p", "zip", tmp_path / "pack")).listings == 4
    file("Tea", "pack/a.txt"), file("Rye", "pack/b.txt")
    import_catalog(tmp_path / "other", tmp_path / "pack")
    assert ("Top/a", "Tea") in listings(tmp_path / "other", "text")


def test_documents_are_the_text_of_their_subjects_and_follow_them(kb, file, caplog):
    lines = 'No subject\t\n"Purr" on\t<http://ex.test/cat> <http://ex.test/pet>\nLost\t<http://ex.test/no>\n'
    documents = file(lines, "documents.tsv")
    with pytest.raises(InputError, match="import their thesaurus first"):
        import_catalog(kb, documents)
    import_catalog(kb, documents, file(TURTLE))
    assert "left out 2 document(s)" in caplog.text
    assert [topic for topic, text in listings(kb, "text") if text == '"Purr" on'] == [
        "Top/Animals/Cats",
        "Top/Pets",
    ]
    import_catalog(kb, file(TURTLE), language="de", replace=True)
    assert [topic for topic, text in listings(kb, "text") if text == '"Purr" on'] == [
        "Top/Haustiere",
        "Top/Haustiere/Katzen",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda rows: "".join(f"{a} \t{b}\t\r" for a, b in rows),
        lambda rows: "".join(f'"{a}"\t\t"{b}"\r\n' for a, b in rows).encode("utf-16"),
    ],
)
def test_annifs_files_as_a_spreadsheet_saves_them(kb, file, saved):
    vocabulary = file(saved([("<http://ex.test/1>", "Thé"), ("<http://ex.test/2>", "Rye")]), "vocabulary")
    import_catalog(kb, vocabulary, file(saved([("A cup", "<http://ex.test/1>"), ("No subject", "")])))
    assert listings(kb, "text") == [("Top/Rye", ""), ("Top/Thé", ""), ("Top/Thé", "A cup")]


def test_annifs_files_as_csv(kb, file):
    vocabulary = (
        "uri,notation,label_fi,label_sv\nhttp://ex.test/1,,tee,te\nhttp://ex.test/2,,ruis,\nold:3,,,\n"
    )
    documents = 'document_id,text,subject_uris\n7,"En kopp,\ntack",http://ex.test/1 http://ex.test/2\n'
    import_catalog(kb, file(vocabulary, "v.csv"), file(documents, "d.csv"), language="sv")
    assert identifiers(kb) == {"Top/te": "http://ex.test/1", "Top/ruis": "http://ex.test/2"}
    assert [topic for topic, text in listings(kb, "text") if text] == ["Top/ruis", "Top/te"]


def test_a_result_has_its_identifier(kb, file, odpkit):
    import_catalog(kb, file("<http://ex.test/1>\tGreen tea\t641\n<http://ex.test/2>\tRye bread\n"))
    odpkit("index", kb, "--workers", 1)
    (best,) = json.loads(odpkit("concepts", kb, "bread", "--json").stdout)["concepts"]
    assert (best["concept"], best["identifier"]) == ("Top/Rye bread", "http://ex.test/2")
    assert odpkit("concepts", kb, "bread").stdout.endswith("  Top/Rye bread  <http://ex.test/2>\n")


@pytest.mark.parametrize(
    "table",
    [
        "id,parent,name\n3,1|2,Cats\n1,,Animals\n2,0,Pets\n",
        "Taxonomy\nUnique ID\tParent ID\tName\t\n1\t1\tAnimals\n2\t\tPets\tx\n3\t2\tCats\n3\t1\tCats\n",
        "id,parent_id,label\n1,,Animals\n2,,Pets\n3,1.0,Cats\n",
        '[{"id": 1, "parent": null, "name": "Animals"}, {"id": 2, "parent": null, "name": "Pets"},'
        '{"id": 3, "parent": [2, 1], "name": "Cats"}]',
    ],
)
def test_a_table_of_ids_and_parents(kb, file, table):
    assert import_catalog(kb, file(table)).listings == 3
    assert identifiers(kb) == {"Top/Animals": "1", "Top/Pets": "2", "Top/Animals/Cats": "3"}


def test_parents_may_be_given_by_name(kb, file):
    import_catalog(kb, file('name,parent,text\n"Food, drink",,\nTea,"Food, drink",Leaves\n'))
    assert listings(kb, "text") == [("Top/Food, drink", ""), ("Top/Food, drink/Tea", "Leaves")]


def test_bookmarks_in_html(kb, file):
    import_catalog(kb, file(BOOKMARKS))
    assert listings(kb, "url", "title", "description", "text") == [
        ("Top/Food & drink", "http://rye.test/", "Rye", "", ""),
        ("Top/Food & drink", "http://tea.test/?a=1&b", "Tea", "All about tea", "green, hot"),
        ("Top/Food & drink/TCP∕IP", "https://net.test/", "Net", "", ""),
        ("Top/loose.test", "http://www.loose.test/", "Loose", "", ""),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        {"checksum": "0f", "roots": {"bar": {"name": "Bar", "children": [{"url": "http://a.test/"}]}}},
        {"version": 1, "roots": {"bar": {"name": "Bar", "children": [{"url": "http://a.test/"}]}}},
        {"guid": "root________", "children": [{"title": "Bar", "children": [{"uri": "http://a.test/"}]}]},
        {"children": [{"children": [{"uri": "http://a.test/"}], "title": "Bar"}], "guid": "root________"},
    ],
)
def test_bookmarks_in_json(kb, file, saved):
    import_catalog(kb, file(json.dumps(saved, indent=3)))
    assert listings(kb, "url") == [("Top/Bar", "http://a.test/")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TURTLE[:-20], "truncated or damaged"),
        (PREFIXES + ":a a owl:Class .", "no labelled skos:Concept"),
        (RDF_XML.format(encoding="utf-8").removesuffix("</rdf:RDF>"), "truncated or damaged"),
        ("<DescriptorRecordSet><DescriptorRecord><DescriptorUI>D1", "truncated or damaged"),
        ("<DescriptorRecordSet><DescriptorRecord/></DescriptorRecordSet>", "no id or name"),
        (BOOKMARKS[:-30], "truncated"),
        ('{"roots": {"bar": {"name": ', "truncated or damaged"),
        ("One\t<http://ex.test/cat>\nTwo\t<http://ex.te", "line 2: this is not a text, a tab and"),
        ("id,parent,name\n1,9,Cats\n", "line 2: no row has the parent's id, '9'"),
        ("id,parent,name\n1,,Cats\n1,,Dogs\n", "line 3: '1' is the id of both"),
        ("uri,label_en\n", "no listings"),
        ("title,subject_uris\nOne,http://ex.test/cat\n", "line 2: the row has no text"),
        ("<!doctype html><title>404 Not Found</title>", "is XML or HTML, but no"),
        ("id,parent,words\n1,,Cats\n", "parents and no names"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(kb, file, content, message):
    import_catalog(kb, file(TURTLE, "good"))
    before = listings(kb), identifiers(kb)
    with pytest.raises(InputError, match=message):
        import_catalog(kb, file(content), name="good", replace=True)
    assert (listings(kb), identifiers(kb)) == before


def test_an_entity_never_loads_a_file(kb, file):
    entity = f'<!ENTITY own SYSTEM "{file("private", "private").as_uri()}">]>'
    thesaurus = RDF_XML.format(encoding="utf-8").replace("]>", entity).replace("Thé vert", "&own;")
    with pytest.raises(InputError, match="damaged"):
        import_catalog(kb, file(thesaurus))


IDS = st.sampled_from("abcdefg")


@given(st.dictionaries(IDS, st.builds(Descriptor, st.sampled_from(["X", "Y", "X (a)"]), st.lists(IDS))))
def test_any_graph_becomes_a_tree_with_each_concept_once(descriptors):
    paths = tree_paths(descriptors)
    owners = {path: each for each, path in paths.items()}
    assert len(owners) == len(paths) == len(descriptors)
    for each, path in paths.items():
        above = path.rpartition("/")[0]
        assert above == "Top" or owners[above] in descriptors[each].parents
    assert tree_paths(dict(reversed(descriptors.items()))) == paths


@pytest.mark.parametrize(
    ("name", "count", "path", "identifier"),
    [
        ("stw-skos.ttl.xz", 6244, "Top/N Related subject areas", "http://zbw.eu/stw/thsys/n"),
        ("iptc-mediatopic.rdf.xz", 1153, "Top/sport", "http://cv.iptc.org/newscodes/mediatopic/15000000"),
        ("yso-archaeology.ttl", 130, "Top/runology", "http://www.yso.fi/onto/yso/p29406"),
        ("yso-archaeology.rdf.xz", 130, "Top/runology", "http://www.yso.fi/onto/yso/p29406"),
        ("iab-content-3.1.tsv", 704, "Top/Attractions/Bars & Restaurants", "179"),
        ("mesh-samples.xml.xz", 43, "Top/Diseases/Diabetes Mellitus/Diabetes Complications", "D048909"),
    ],
)
def test_real_thesauri(kb, shared_data, name, count, path, identifier):
    assert import_catalog(kb, shared_data / "catalogs" / name).listings == count
    found = identifiers(kb)
    assert (len(found), found[path]) == (count, identifier)


@pytest.mark.parametrize(
    ("name", "sites"), [("firefox_nested", 21), ("chromium_nested", 18), ("safari_folded", 3)]
)
def test_real_bookmarks(kb, shared_data, name, sites):
    """Three more of Firefox's links are saved searches."""
    assert import_catalog(kb, shared_data / "catalogs" / f"{name}.htm").listings == sites


def test_real_documents_are_listed_under_each_of_their_subjects(kb, shared_data):
    documents = shared_data / "corpora" / "yso-archaeology-documents.tsv.xz"
    report = import_catalog(kb, shared_data / "catalogs" / "yso-archaeology.ttl", documents, language="fi")
    known = {f"<{uri}>" for uri in identifiers(kb).values()}
    with lzma.open(documents, "rt", encoding="utf-8") as lines:
        pairs = sum(len(known.intersection(line.rpartition("\t")[2].split())) for line in lines)
    assert [each.listings for each in report.sources] == [130, pairs]
