import json
import lzma
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from w3lib.encoding import to_unicode

from benchmarks.text_quality import overlap
from crawler import InputError, decode_html
from indexer import extract_text
from indexer.html.main_text import visible_text
from indexer.html.parse import parse_html

PROSE = "Bees gather nectar from flowers, and turn it into honey inside the hive over several days. " * 4
LINKS = "".join(f'<li><a href="/{name}">{name}</a>' for name in ("Home", "About", "Shop", "Contact"))


@pytest.mark.parametrize(
    ("html", "blocks"),
    [
        ("<p>one</p><p>two</p><ul><li>three<li>four</ul>", ["one", "two", "three", "four"]),
        ("<p>un<b>believ</b>able <i>but</i> <i>true</i>", ["unbelievable but true"]),
        ("<table><tr><td>left<td>right<br>below</table>", ["left", "right", "below"]),
        ("<p>a &amp; b\n\t c<script>x</script><style>y</style><!-- z -->", ["a & b c"]),
        ("<frameset><frame src=a.html></frameset>", []),
        ("", []),
    ],
)
def test_blocks_are_those_that_a_reader_sees(html, blocks):
    assert extract_text(html).blocks == blocks


def test_a_drawings_title_is_not_the_pages():
    assert extract_text("<svg><title>Icon</title></svg><p>Text").title == ""
    assert extract_text("<p>Text<title> Our\npage </title>").title == "Our page"


@pytest.mark.parametrize(
    "boilerplate",
    [
        f"<nav><ul>{LINKS}</ul></nav>",
        f"<ul>{LINKS}</ul>",
        '<div class="cookie-banner">Accept tracking by our partners?</div>',
        "<p>This website uses cookies to improve your experience.</p>",
        "<footer>Registered in England and Wales</footer>",
        '<div style="display: none">Hidden offers</div>',
    ],
)
def test_boilerplate_goes(boilerplate):
    assert extract_text(f"{boilerplate}<h1>Honey</h1><p>{PROSE}</p>").blocks == ["Honey", PROSE.strip()]


@pytest.mark.parametrize("name", ["menu", "sidebar", "has-sidebar", "comments", "modal"])
def test_content_under_a_misleading_name_stays(name):
    assert PROSE.strip() in extract_text(f'<div class="{name}"><p>{PROSE}</p></div>').blocks


@pytest.mark.parametrize("piece", ["<div>", "<a><div>", "<b><div></b>", "<table><td>", "x" * 330], ids=len)
def test_a_page_past_the_limits_is_refused(piece):
    with pytest.raises(InputError, match=r"over \d"):
        extract_text(piece * 100_000)


def test_unclosed_formatting_does_not_multiply():
    assert len(parse_html("".join(f"<p><b id={n}>x" for n in range(1000))).css("b")) < 5000


def test_many_unclosed_paragraphs_are_not_depth():
    assert len(extract_text("<p>word" * 10_000).blocks) == 10_000


PIECES = "<p> </p> <div> </div> <nav> <table> <td> <b> </b> <h1> <br> <svg> <!-- --> & ab é".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*PIECES, "<a href=x>", "<div class=ad>", " ", "\n", PROSE])))
def test_the_main_text_is_tidy_and_part_of_the_visible_text(pieces):
    html = "".join(pieces)
    blocks = extract_text(html).blocks
    assert all(block and block == " ".join(block.split()) for block in blocks)
    letters = iter(visible_text(html).text)
    assert all(letter in letters for letter in "".join(blocks).replace(" ", ""))


def real_pages(shared_data, name):
    with lzma.open(shared_data / "web" / f"{name}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def test_real_articles_come_out_whole_and_clean(shared_data):
    pages = real_pages(shared_data, "articles")
    found = [overlap(extract_text(page["html"]).text, page["main_text"]) for page in pages]
    _, recall, f1 = (sum(column) / len(pages) for column in zip(*found, strict=True))
    assert recall >= 0.95 and f1 >= 0.9


def test_real_home_pages_keep_their_prose(shared_data):
    kept = []
    for page in real_pages(shared_data, "odp-html-2015"):
        blocks = extract_text(page["html"]).blocks
        assert blocks
        kept += [block in blocks for block in visible_text(page["html"]).blocks if len(block) > 150]
    assert sum(kept) > 0.9 * len(kept)


@pytest.mark.parametrize(
    ("text", "encoding", "header"),
    [
        ("Café crème, très bien, déjà à côté.", "cp1252", None),
        ("日本語のページへようこそ。これは文字化けのテストです。", "shift_jis", None),
        ("Café", "utf-8-sig", "text/html; charset=iso-8859-1"),
        ("Café", "utf-16", None),
    ],
)
def test_undeclared_and_misdeclared_encodings_are_readable(text, encoding, header):
    assert extract_text(decode_html(f"<p>{text}".encode(encoding), header)).text == text


def test_html5libs_encoding_cases(shared_data):
    cases = [
        (path.name, number, *case)
        for path in sorted((shared_data / "web" / "html-encodings").glob("*.dat"))
        for number, case in enumerate(
            re.findall(rb"(?s)#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes()), 1
        )
    ]
    # An undeclared page of plain ASCII reads the same in any encoding, so it gets some accents.
    differences = []
    for name, number, page, encoding in cases:
        probe = " déjà été café ".encode(encoding.decode(), "ignore") if page.isascii() else b""
        expected = to_unicode(probe + page, encoding.decode()).removeprefix("\ufeff")
        if decode_html(probe + page).rstrip() != expected.rstrip():
            differences.append((name, number))
    assert len(cases) == 82
    assert differences == [("tests1.dat", 12), ("tests1.dat", 13), ("tests2.dat", 5)]


@pytest.mark.parametrize("length", [0, 1019, 4091])
def test_a_page_may_be_cut_anywhere(length):
    page = b"x" * length + b'<meta charset="utf-8"><!-- --><?xml encoding="utf-8"?>'
    assert all(decode_html(page[:end]).startswith("x" * length) for end in range(length, len(page)))
