"""Ordinary files and Python values that are easy to misread."""

import gzip
import io
import json
import sys
import zipfile
from email.message import EmailMessage

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classify import Corpus, Document, as_corpus, as_documents, load_corpus, read_documents, read_labels
from crawler import InputError, MissingExtraError

TEXTS, LABELS = ["Crème brûlée", "A late goal", "Rates fall"], ["food", "sport", "money"]
FRAME = pd.DataFrame({"text": TEXTS, "label": LABELS}, index=[7, 3, 5])
EXPECTED = [Document(text, "", (LABELS[at],), str(at + 1)) for at, text in enumerate(TEXTS)]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save


@pytest.fixture
def labels_of(saved):
    def read(cells, column="label", **options):
        table = saved("t.csv", pd.DataFrame({"text": "x", column: cells}).to_csv(index=False))
        return [each.labels for each in load_corpus(table, **options).train]

    return read


def numbered(path, **options):
    return [(each.id, each.text) for each in read_documents(path, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", "text,label\na,x\n,\nb,y\n\n"),
        ("t.csv", "text,label\r\r\na,x\r\r\n,\r\r\nb,y\r\r\n"),
        ("t.tsv", "text\tlabel\na\tx\n\t\nb\ty\n"),
        ("t.csv", "text\na\n\nb\n\n"),
        ("t.jsonl", '{"text": "a"}\n{}\n{"text": "b"}\n'),
        ("t.txt", "a\n\nb\n"),
    ],
)
def test_an_empty_row_keeps_its_number(saved, name, content):
    assert numbered(saved(name, content)) == [("1", "a"), ("2", ""), ("3", "b")]


def test_an_empty_row_is_no_training_document(saved):
    assert [each.id for each in load_corpus(saved("t.csv", "text,labels\na,x\n,\nb,\n")).train] == ["1", "3"]


def test_every_file_and_row_of_a_folder_has_an_id_of_its_own(saved, tmp_path):
    for name in ("texts/a/1.txt", "texts/b/1.txt", "tables/a.csv", "tables/b.csv"):
        saved(name, "text\nsame")
    assert [id for id, _ in numbered(tmp_path / "texts")] == ["a/1.txt", "b/1.txt"]
    assert [id for id, _ in numbered(tmp_path / "tables")] == ["a.csv:1", "b.csv:1"]


@pytest.mark.parametrize("column", ["label", "labels"])
@pytest.mark.parametrize(
    "cell",
    [
        "['food' 'news']",
        "['food'\n 'news']",
        "[np.str_('food'), np.str_('news')]",
        "array(['food', 'news'], dtype=object)",
        "('food', 'news')",
        "{'food', 'news'}",
        '["food", null, "news"]',
        'c("food", "news")',
        "{food,news}",
        "[food, news]",
    ],
)
def test_lists_as_programs_write_them(labels_of, cell, column):
    assert labels_of([cell], column) == [("food", "news")]


@given(st.lists(st.text("ab' \",\\[é|", min_size=1).map("<{}>".format), min_size=1, unique=True))
def test_any_printed_list_or_array_is_read_back(labels):
    for cell in (str(labels), str(np.array(labels)), json.dumps(labels)):
        assert as_corpus({"text": ["x"], "label": [cell]}).train[0].labels == tuple(labels)


def test_numbers_are_labels_and_brackets_may_be_text(labels_of):
    assert labels_of(["[0 1]", "[12, 3]", "[0]"]) == [("0", "1"), ("12", "3"), ("0",)]
    cells = ["[draft]", "(none)", "(1)", "[a] or [b]", "Paris, Texas"]
    assert labels_of(cells) == [(cell,) for cell in cells]


@pytest.mark.parametrize(
    "cells", [["[0, 1, 0]"], ["[0 1 1]"], ["[0. 1. 0.]"], ["[False, True, False]"], ["[0, 1]", "[1, 0]"]]
)
def test_rows_of_flags_get_a_message(labels_of, cells):
    with pytest.raises(InputError, match="rows of flags"):
        labels_of(cells, "labels")


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["Food &amp; drink", "Food", "drink"], ("Food &amp; drink",)),
        (["Home|Garden", "Sport"], ("Home|Garden",)),
        (["Food; drink", "Sport"], ("Food; drink",)),
        (["Home|Garden", "Home", "Garden"], ("Home", "Garden")),
        (["a; rare", "a;b", "a", "b"], ("a", "rare")),
    ],
)
def test_a_cell_is_split_only_where_the_file_shows_it(labels_of, cells, expected):
    assert labels_of(cells)[0] == expected


@pytest.mark.parametrize(
    ("separator", "others"), [("|", ["Home|Kitchen"]), (";", ["Home"]), (",", ["Home", "Garden"])]
)
def test_a_doubtful_separator_is_settled_by_an_option(labels_of, separator, others):
    cells = [f"Home{separator}Garden", *others]
    with pytest.raises(InputError, match="one label or several; give --label-separator"):
        labels_of(cells)
    assert labels_of(cells, label_separator=separator)[0] == ("Home", "Garden")
    assert labels_of(cells, "labels", label_separator="none")[0] == (cells[0],)


def test_test_documents_are_split_as_training_documents_are(saved):
    train, test = saved("a.csv", "text,label\nx,a\ny,b\n"), saved("b.csv", "text,label\nz,a|b\n")
    assert load_corpus(train, test).test[0].labels == ("a", "b")


def test_a_users_files_are_no_public_corpus(saved, tmp_path):
    names = [f"codes/{code}/{number}.txt" for code in ("C01", "C02") for number in (1, 2)]
    for name in names:
        saved(name, name)
    corpus = load_corpus(tmp_path / "codes")
    assert (corpus.name, [each.text for each in corpus.train]) == ("codes", names)
    assert numbered(saved("test.txt", "I like sports\n")) == [("1", "I like sports")]


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("orient", [None, "records", "index", "split", "table"])
def test_json_as_pandas_writes_it(saved, orient, indent):
    assert load_corpus(saved("t.json", FRAME.to_json(orient=orient, indent=indent))).train == EXPECTED


def test_other_layouts_of_json(saved):
    assert load_corpus(saved("t.json", json.dumps(FRAME.to_dict("list")))).train == EXPECTED
    assert (
        load_corpus(saved("t.json", FRAME.to_json(orient="values")), columns="text,label").train == EXPECTED
    )
    assert numbered(saved("t.json", '{"text": "a", "more": [{"text": "b"}]}')) == [("1", "a")]


@pytest.mark.parametrize("encoding", ["base64", "quoted-printable", "8bit"])
def test_mail_is_decoded(saved, tmp_path, encoding):
    for label, subtype, body in [("a", "plain", "Crème brûlée"), ("b", "html", "<p>Crème <b>brûlée</b></p>")]:
        message = EmailMessage()
        message["Subject"], message["X-Folder"] = f"Café {label}", label
        message.set_content(body, subtype, "latin-1", encoding)
        message.add_attachment("Not the body", filename="note.txt")
        path = saved(f"mail/{label}/1.eml", bytes(message))
    assert [(each.title, each.text) for each in load_corpus(tmp_path / "mail").train] == [
        ("Café a", "Crème brûlée"),
        ("Café b", "Crème brûlée"),
    ]
    assert numbered(path) == [("1.eml", "Crème brûlée")]


@pytest.mark.parametrize(
    "lines",
    [
        ["Call, text, or email us", "Red, white, and blue", "Thanks"],
        ["Title, text, and all the photos are due", "One, two, and three"],
        ["Hello", "title, text", "Bye"],
        ["text", "more"],
        ["id", "ego"],
    ],
)
def test_plain_lines_are_no_header(saved, lines):
    assert [text for _, text in numbered(saved("t.txt", "\n".join(lines)))] == lines


@pytest.mark.parametrize(
    "content", ["text,Sent on\na,b\n", "id, text\n1, a\n", "Export\nx\ttext\tlabel\nb\ta\tc\n"]
)
def test_a_table_need_not_be_named_as_one(saved, content):
    assert numbered(saved("t.txt", content)) == [("1", "a")]


def test_a_cell_far_down_is_no_header(saved):
    with pytest.raises(InputError, match="no header"):
        numbered(saved("t.csv", "a photo,image\na letter,text\na song,audio\n"))


def test_a_label_may_be_called_name(saved):
    assert list(read_labels(saved("labels.txt", "name\naddress\n"))) == ["name", "address"]
    assert list(read_labels(saved("labels.csv", "name\naddress\n"))) == ["address"]


@pytest.mark.parametrize("good", [1, 200])
def test_one_bad_byte_garbles_no_other_row(saved, good):
    rows = "text,label\n" + "Pâtisserie,a\n" * good
    with pytest.raises(InputError, match=f"line {good + 2}: some bytes"):
        load_corpus(saved("t.csv", rows.encode() + b"caf\xe9,b\n"))
    document = saved("texts/1.txt", "Pâtisserie, ".encode() * good + b"caf\xe9 noir")
    assert numbered(document.parent)[0][1] == "Pâtisserie, " * good + "caf\ufffd noir"


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "„Spaß“ für die ganze Familie in Köln"),
        ("cp1251", "Сегодня в Москве хорошая погода"),
        (
            "shift_jis",
            "今日は東京で、とても良い天気です。明日は雨が降るでしょうから、傘を持って出かけてください。",
        ),
        ("gbk", "今天北京的天气非常好我们去公园"),
    ],
)
def test_an_older_encoding_is_found_however_late_it_shows(saved, encoding, text):
    lines = ("x" * 999 + "\n") * 1100 + f"{text}\n" * 5
    assert numbered(saved("t.txt", lines.encode(encoding)))[-1][1] == text


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_parquet_and_spreadsheets(saved, tmp_path, monkeypatch, suffix):
    def content(frame):
        buffer = io.BytesIO()
        frame.to_parquet(buffer) if suffix == "parquet" else frame.to_excel(buffer, startrow=2, startcol=1)
        return buffer.getvalue()

    whole = content(FRAME)
    for name, data in {
        f"t.{suffix}": whole,
        "unnamed": whole,
        f"t.{suffix}.gz": gzip.compress(whole),
    }.items():
        assert load_corpus(saved(name, data)).train == EXPECTED
    gaps = content(pd.DataFrame({"text": ["a", None, "b"], "label": [1, None, 2]}))
    assert [(each.id, each.labels) for each in read_documents(saved("gaps", gaps))] == [
        ("1", ("1",)),
        ("2", ()),
        ("3", ("2",)),
    ]
    for side in ("train", "test"):
        saved(f"split/{side}-00000-of-00001.{suffix}", whole)
    assert [each.text for each in load_corpus(tmp_path / "split").test] == TEXTS
    with pytest.raises(InputError, match="damaged"):
        load_corpus(saved("cut", whole[:-50]))
    for library in ("pyarrow.parquet", "python_calamine"):
        monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MissingExtraError, match=r"pip install 'odpkit\[formats\]'"):
        load_corpus(tmp_path / "unnamed")


def test_one_of_several_sheets_must_be_named(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "t.xlsx") as book:
        pd.DataFrame({"Notes": ["None"]}).to_excel(book, sheet_name="About")
        FRAME[:1].to_excel(book, sheet_name="May")
        FRAME.to_excel(book, sheet_name="June")
        FRAME.to_excel(book, sheet_name="Bare", header=False, index=False, startcol=2)
    with pytest.raises(InputError, match="sheets May, June; name one with --sheet"):
        load_corpus(path)
    assert load_corpus(path, sheet="June").train == EXPECTED
    assert load_corpus(path, sheet="Bare", columns="text,label").train == EXPECTED


WARC = b"WARC/1.1\r\nWARC-Type: warcinfo\r\nContent-Length: 0\r\n\r\n\r\n\r\n"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


NOT_TEXTS = {
    "a.warc": (WARC, "odpkit crawl KB --from"),
    "a.warc.gz": (gzip.compress(WARC), "odpkit crawl KB --from"),
    "a.wacz": (zipped({"datapackage.json": "{}", "archive/a.warc.gz": gzip.compress(WARC)}), "--from"),
    "urls.txt": ("# mine\nhttps://a.test/x?y=1,2\nwww.b.test\n", "odpkit categorize"),
    "urls.csv": ("url,rank\nhttps://a.test/,1\n", "odpkit categorize"),
    "content.rdf.u8": ('<?xml version="1.0"?>\n<RDF xmlns="x">', "odpkit import"),
    "a.kb": (zipped({"concepts.json": "[]", "idf.npy": ""}), "packed knowledge base"),
    "a.pdf": ("%PDF-1.4\n1 0 obj\n", "PDF"),
    "a.docx": (zipped({"[Content_Types].xml": "<Types/>"}), "save it as CSV"),
    "a.png": (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not text"),
}


@pytest.mark.parametrize("read", [numbered, load_corpus])
@pytest.mark.parametrize("name", NOT_TEXTS)
def test_what_holds_no_texts_is_named(saved, name, read):
    content, message = NOT_TEXTS[name]
    with pytest.raises(InputError, match=message):
        read(saved(name, content))


def test_a_knowledge_base_is_no_folder_of_texts(kb):
    for path in (kb, kb / "crawl.db"):
        with pytest.raises(InputError, match="odpkit export KB pages"):
            numbered(path)


def test_urls_are_read_where_they_are_asked_for(saved):
    expected = [("1", "https://a.test/"), ("2", ""), ("3", "b.test")]
    for name, content in {
        "u.txt": "https://a.test/\n# a comment\nb.test\n",
        "u.csv": "URL\nhttps://a.test/\n\nb.test\n",
        "t.csv": "url,rank\nhttps://a.test/,1\n,\nb.test,2\n",
    }.items():
        assert numbered(saved(name, content), urls=True) == expected
    assert numbered(saved("u.txt", "b.test\n"), columns="text") == [("1", "b.test")]


@pytest.mark.parametrize(
    ("given", "labels"),
    [
        ("sport", ("sport",)),
        (np.int64(0), ("0",)),
        (np.array(["a", "b"]), ("a", "b")),
        ({2, 1}, ("1", "2")),
        (None, ()),
    ],
)
def test_a_document_takes_one_label_or_several(given, labels):
    assert Document("goal", labels=given).labels == labels


def test_a_corpus_from_whatever_a_caller_has(saved):
    pairs = list(zip(TEXTS, LABELS, strict=True))
    for arguments in [
        [FRAME],
        [FRAME.rename(columns={"text": "review"})],
        [FRAME.to_dict("list")],
        [FRAME.to_dict("records")],
        [TEXTS, LABELS],
        [(TEXTS, LABELS)],
        [FRAME["text"], FRAME[["label"]]],
        [np.array(TEXTS), np.array(LABELS)],
        [iter(pairs)],
        [[Document(text, labels=label) for text, label in pairs]],
        [Corpus("c", EXPECTED)],
        [str(saved("t.csv", FRAME.to_csv()))],
    ]:
        assert as_corpus(*arguments).train == EXPECTED
    assert as_corpus(TEXTS, LABELS, test=FRAME).test == EXPECTED


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([TEXTS], "no labels"),
        ([TEXTS, LABELS[1:]], "3 texts and 2 labels"),
        ([TEXTS, np.eye(3)], "rows of flags"),
        ([FRAME[["text"]]], "no column 'label'"),
        ([FRAME.rename(columns={"text": "a"}).assign(b="x")], "no column 'text'"),
        ([[1, 2, 3], LABELS], "must be a string"),
        ([[]], "no labelled documents"),
    ],
)
def test_what_is_no_corpus_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        as_corpus(*arguments)


def test_a_frame_gives_its_text_and_never_its_label(saved):
    path = saved("t.csv", FRAME.to_csv())
    for texts in (FRAME, FRAME.assign(author="me"), FRAME["text"], path, str(path)):
        assert [each.text for each in as_documents(texts)] == TEXTS
    assert next(as_documents(FRAME.assign(more="too"), join_columns=True)).text == "Crème brûlée\n\ntoo"
    with pytest.raises(InputError, match="not one text"):
        as_documents("A late goal")
