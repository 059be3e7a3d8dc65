import shutil
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify import Document, load_corpus, read_documents
from classify.corpora import ohsumed
from classify.corpora.ohsumed import MESH_SETS
from classify.corpora.rcv1 import RCV1_SETS
from crawler import InputError


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


@pytest.fixture(params=["unpacked", "gztar", "zip"])
def distribute(request, tmp_path):
    def corpus(files):
        folder = write(tmp_path / "any" / "name", files)
        if request.param == "unpacked":
            return folder
        return shutil.make_archive(tmp_path / "packed", request.param, folder.parent)

    return corpus


def story(number, split, topics, text, has_topics="YES"):
    labels = "".join(f"<D>{topic}</D>" for topic in topics.split())
    return (
        f'<REUTERS TOPICS="{has_topics}" LEWISSPLIT="{split}" NEWID="{number}">\n<TOPICS>{labels}</TOPICS>\n'
        f"<PLACES><D>usa</D></PLACES>\n<TEXT>&#2;{text}&#3;</TEXT>\n</REUTERS>\n"
    )


def test_reuters(distribute):
    body = "<TITLE>TEA &lt;T></TITLE><BODY>Caf\xe9 prices\nrose.\n    They fell.\n Reuter\n</BODY>"
    stories = [
        story(1, "TRAIN", "tea tea rare", body),
        story(2, "TRAIN", "rare", "<TITLE>BRIEF</TITLE>Blah blah blah."),
        story(3, "TEST", "tea new", "Unprocessed text"),
        story(4, "NOT-USED", "tea", body),
        story(5, "TEST", "", body, has_topics="NO"),
    ]
    corpus = load_corpus(
        distribute({"README.txt": "About", "reut2-000.sgm": "".join(stories).encode("latin-1")})
    )
    assert corpus.train == [
        Document("Café prices rose.\n\nThey fell.", "TEA <T>", ("tea",), "1"),
        Document("", "BRIEF", (), "2"),
    ]
    assert corpus.test == [Document("Unprocessed text", "", ("tea",), "3")]


def test_reuters_ten_largest_and_truncation(tmp_path):
    topics = [f"t{n}" for n in range(12)]
    stories = [story(n, "TRAIN", " ".join(topics[n:]), "x") for n in range(12)]
    text = "".join([*stories, story(12, "TEST", " ".join(topics), "x")])
    write(tmp_path, {"whole.sgm": text, "cut.sgm": text[:-20]})
    assert load_corpus(tmp_path / "whole.sgm", label_set=10).test[0].labels == tuple(topics[2:])
    with pytest.raises(InputError, match="choose from 90, 10"):
        load_corpus(tmp_path / "whole.sgm", label_set="12")
    with pytest.raises(InputError, match="truncated"):
        load_corpus(tmp_path / "cut.sgm")


def test_newsgroups_keep_only_subject_and_body(distribute):
    post = "Newsgroups: alt.atheism\nstray line\nSubject: Two\n\tlines\nFrom: a\n\nFirst.\n\nSecond.\n"
    names = ["x-train/alt.atheism/1", "x-train/sci.med/1", "x-test/sci.med/2"]
    corpus = load_corpus(distribute(dict.fromkeys(names, post)))
    assert (corpus.name, corpus.contexts) == ("20 Newsgroups", ("paragraphs", "document"))
    assert [each.labels for each in corpus.train] == [("alt.atheism",), ("sci.med",)]
    assert [(each.title, each.text) for each in corpus.test] == [("Two lines", "First.\n\nSecond.")]


def test_ohsumed_diseases_are_merged_by_file_name(distribute):
    text = "A title that\nwraps.\n One.\n Two.\n"
    corpus = load_corpus(
        distribute(dict.fromkeys(["training/C01/0000007", "training/C23/0000007", "test/C01/0000009"], text))
    )
    assert corpus.train == [Document("One. Two.", "A title that wraps.", ("C01", "C23"), "0000007")]
    assert [each.id for each in corpus.test] == ["0000009"]


def test_original_ohsumed(tmp_path, monkeypatch):
    def reference(number, mesh, abstract=True):
        return (
            f".I 1\n.U\n{number}\n.S\nJ 1991\n.M\n{mesh}.\n.T\nTitle.\n"
            + ".W\nAbstract.\n" * abstract
            + ".A\nA.\n"
        )

    year = [
        reference(9101, "Human; Fungi/*DE/GD"),
        reference(9102, "Creatinine/*", abstract=False),
        reference(9103, "Yeasts"),
        reference(9104, "Radiation", abstract=False),
        reference(9105, "Bone Diseases, Metabolic/*TH; Fungicides"),
        reference(9106, "Italy"),
        reference(9107, "Fungi"),
    ]
    tree = "Fungi;B05.1\nYeasts;B05.1.930\nFungicides;B05.10\n"
    write(
        tmp_path,
        {"all/ohsumed.90": reference(9001, "Fungi"), "all/ohsumed.91": "".join(year), "mtrees": tree},
    )
    monkeypatch.setattr(ohsumed, "ABSTRACTS", 2)

    def labels(**options):
        corpus = load_corpus(tmp_path / "all", **options)
        return [[each.labels for each in side] for side in (corpus.train, corpus.test)]

    assert load_corpus(tmp_path / "all").train[0] == Document("Abstract.", "Title.", ("Fungi",), "9101")
    assert labels() == [[("Fungi",), ()], [("Bone Diseases, Metabolic",), ()]]
    assert labels(mesh_tree=tmp_path / "mtrees") == [
        [("Fungi",), ("Fungi",)],
        [("Bone Diseases, Metabolic",), ()],
    ]
    assert labels(without_abstracts=True) == [[("Creatinine",)], [("Radiation",)]]
    assert labels(label_set="10d")[1] == [(), ("Italy",)]


def newsitem(number, date, topic="C15", prolog="", text="One."):
    return (
        f'<?xml version="1.0" encoding="iso-8859-1"?>{prolog}<newsitem itemid="{number}" date="1996-{date}">'
        f"<headline>Caf\xe9</headline><text><p>{text}</p><p>Two.</p></text><metadata>"
        f'<codes class="bip:topics:1.0"><code code="{topic}"/><code code="CCAT"/></codes>'
        '<codes class="bip:industries:1.0"><code code="I81402"/></codes></metadata></newsitem>'
    ).encode("latin-1")


def test_rcv1_by_date_label_set_and_corrections(tmp_path):
    (tmp_path / "rcv1").mkdir()
    with zipfile.ZipFile(tmp_path / "rcv1" / "199608.zip", "w") as archive:
        for number, date in enumerate(["08-20", "08-27", "08-28", "08-31", "09-01"]):
            archive.writestr(f"{number}newsML.xml", newsitem(number, date))
    corpus = load_corpus(tmp_path / "rcv1")
    assert corpus.train[0] == Document("One.\n\nTwo.", "Café", ("C15",), "0")
    assert [each.id for each in corpus.test] == ["2", "3"]
    assert load_corpus(tmp_path / "rcv1", label_set="Industry-16").train[0].labels == ("I81402",)
    assert load_corpus(tmp_path / "rcv1", label_set="topics").train[0].labels == ("C15", "CCAT")
    write(tmp_path, {"rcv1-v2.topics.qrels": "E21 1 1\nGCAT 1 1\nGCAT 2 1\n"})
    corrected = load_corpus(tmp_path / "rcv1", qrels=[tmp_path / "rcv1-v2.topics.qrels"])
    assert [(each.id, each.labels) for each in corrected.documents] == [("1", ("E21",)), ("2", ())]


def test_rcv1_loads_no_entity(tmp_path):
    prolog = f'<!DOCTYPE n [<!ENTITY e SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    write(tmp_path, {"secret": "secret", "1.xml": newsitem(1, "08-20", prolog=prolog, text="&e;")})
    assert load_corpus(tmp_path / "1.xml").train[0].text == "Two."


def test_the_papers_sets_have_their_sizes():
    assert [len(set(each.split("; "))) for each in MESH_SETS.values()] == [10] * 5
    assert [len(set(each.split())) for each in RCV1_SETS.values()] == [16, *[10] * 5] * 2


def test_snippets_together_or_apart(tmp_path):
    write(tmp_path, {"train.txt": "bank loans politics-society\r\n", "test.txt": "golf education-science\n"})
    for corpus in (load_corpus(tmp_path), load_corpus(tmp_path / "train.txt", tmp_path / "test.txt")):
        assert corpus.train == [Document("bank loans", "", ("politics-society",), "train-1")]
        assert corpus.test == [Document("golf", "", ("education-science",), "test-1")]


def test_a_folder_of_ones_own(distribute):
    page = "<html><title>Tea</title><p>Green tea.</p><p>Black tea.</p>"
    files = {"a/1.txt": "One", "b/c/1.txt": "One", "b/c/2.html": page, "test/1.txt": "Other"}
    assert [(each.title, each.text, each.labels) for each in load_corpus(distribute(files)).train] == [
        ("", "One", ("a", "b/c")),
        ("Tea", "Green tea.\n\nBlack tea.", ("b/c",)),
        ("", "Other", ("test",)),
    ]


def test_tables_named_for_their_side_are_a_split(distribute):
    files = {
        f"{side}.tsv": f"index_id\tcategory\ttext\n{side}\ta/b\tx\n" for side in ("train", "dev", "test")
    }
    corpus = load_corpus(distribute(files | {"labels.txt": "a/b"}))
    assert [each.id for each in corpus.train] == ["dev", "train"]
    assert corpus.test == [Document("x", "", ("a/b",), "test")]


@pytest.mark.parametrize("cell", ["a|b", "a; b; a", '"[""a"", ""b""]"', "\"['a', 'b']\""])
def test_ways_to_write_several_labels(tmp_path, cell):
    write(tmp_path, {"t.csv": f"title,text,labels\nT,x,{cell}\n,y,\n"})
    assert load_corpus(tmp_path / "t.csv").train == [
        Document("x", "T", ("a", "b"), "1"),
        Document("y", id="2"),
    ]


def test_a_row_not_labelled_yet_is_left_out_aloud(tmp_path, caplog):
    write(tmp_path, {"t.jsonl": '{"text": "x"}\n{"text": "y", "label": 0}\n{"label": 1}\n'})
    assert load_corpus(tmp_path / "t.jsonl").train == [
        Document("y", "", ("0",), "2"),
        Document("", "", ("1",), "3"),
    ]
    assert "left out 1 row(s) with no label" in caplog.text
    assert len(list(read_documents(tmp_path / "t.jsonl"))) == 3


def test_a_label_typed_in_several_ways_is_one_label(tmp_path):
    typed = {
        "train.csv": ["Sport", "sport", "sport", "1", "A", "a", "C++"],
        "test.csv": ["SPORT.", "1.0", "C"],
    }
    write(tmp_path, {name: "text,label\n" + "".join(f"x,{each}\n" for each in typed[name]) for name in typed})
    labels = [each.labels[0] for each in load_corpus(tmp_path / "train.csv", tmp_path / "test.csv").documents]
    assert labels == ["sport", "sport", "sport", "1", "A", "a", "C++", "sport", "1", "C"]


def test_options_name_the_columns(tmp_path):
    path = write(tmp_path, {"t.csv": "Key,Subject,Body,Queue\nk,s,b,q\n", "bare.csv": "q,b\n"}) / "t.csv"
    named = {"text_column": ["subject", "Body"], "label_column": "queue", "id_column": "key"}
    assert load_corpus(path, **named).train == [Document("s\n\nb", "", ("q",), "k")]
    assert load_corpus(tmp_path / "bare.csv", columns="label,text").train == [Document("b", "", ("q",), "1")]
    for option in named:
        with pytest.raises(InputError, match=f"no column 'oops', only key, .* --{option.replace('_', '-')}"):
            load_corpus(path, **named | {option: "oops"})
    with pytest.raises(InputError, match="--text-column"):
        list(read_documents(path))


def test_lines_and_loose_files_need_no_labels(tmp_path):
    write(tmp_path, {"lines.txt": "a, b\n\nc", "loose/x.txt": "d"})
    assert list(read_documents(tmp_path / "lines.txt")) == [
        Document(text, id=str(n)) for n, text in enumerate(["a, b", "", "c"], 1)
    ]
    assert list(read_documents(tmp_path / "loose")) == [Document("d", id="x.txt")]
    with pytest.raises(InputError, match="no labelled documents"):
        load_corpus(tmp_path / "loose")


PIECES = [
    "<REUTERS ",
    'TOPICS="YES" LEWISSPLIT="TRAIN">',
    "</REUTERS>",
    "<TEXT>",
    "<D>",
    "&#",
    "99999999999;",
    "\n",
    ".I 1",
    ".U",
    ".W",
    "x",
    ",",
    "[",
    "]",
    '"',
]


@given(
    st.sampled_from(["<REUTERS ", ".I 1\n.U\n", '<newsitem date="1996-08-20">', "text,labels\n"]),
    st.lists(st.sampled_from(PIECES)),
)
def test_a_mangled_corpus_gives_documents_or_a_message(tmp_path_factory, start, pieces):
    path = write(tmp_path_factory.getbasetemp(), {"mangled": start + "".join(pieces)}) / "mangled"
    try:
        assert load_corpus(path).train
    except InputError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("reuters21578", (9603, 3299, 90)),
        ("20news-bydate", (11314, 7532, 20)),
        ("20news-19997", (19997, 0, 20)),
        ("ohsumed-first-20000-docs", (6286, 7643, 23)),
        ("review_polarity", (2000, 0, 2)),
        ("data-web-snippets", (10060, 2280, 8)),
        ("sib200-italian", (800, 204, 7)),
    ],
)
def test_real_corpora_have_their_published_counts(shared_data, name, counts):
    corpus = load_corpus(shared_data / "corpora" / f"{name}.tar.xz")
    labels = {label for each in corpus.documents for label in each.labels}
    assert (len(corpus.train), len(corpus.test), len(labels)) == counts
    assert not name.startswith("20news") or all(each.title for each in corpus.documents)
