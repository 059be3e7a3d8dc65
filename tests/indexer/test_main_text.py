import json
import lzma
import re
from collections import Counter
from math import inf

import pytest
from hypothesis import given
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import to_unicode

from benchmarks.text_quality import overlap, prose_kept
from crawler import InputError, decode_html
from indexer import extract_text
from indexer.html.main_text import visible_text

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
        ("<a href=a>Pollen</a><a href=b>Propolis</a> <a>wax</a><a>comb</a>", ["Pollen Propolis wax comb"]),
        (
            '<span style="display: block">pollen</span><span style="display:block">wax</span>',
            ["pollen", "wax"],
        ),
        ("<span>Pollen</span><span>Wax</span><span class=tag>comb</span><img>gum", ["Pollen Wax comb gum"]),
        ("<span>pollen</span><span>wax</span>", ["pollen wax"]),
        ("<span class=cap>T</span><span class=rest>he</span> <b>un</b><i>seen</i>", ["The unseen"]),
        ("<p>CO<sub>2</sub> rose<sup>1</sup> <ruby>蜂<rt>はち</rt></ruby>", ["CO2 rose 1 蜂"]),
        (
            "<p>caf&eacute; &#233;&#x1F41D; &#150; AT&T &copy 1 < 2&nbsp;\xa0&#0;",
            ["café é🐝 – AT&T © 1 < 2 \ufffd"],
        ),
        ("<script><!-- write('<script>a</script>'); b --></script>c<!-->d<!-- > --!>e", ["cde"]),
        ("<p title='a > b' x=\"'\">c<script src=x />d<svg/>e", ["cd e"]),
    ],
)
def test_blocks_are_those_that_a_reader_sees(html, blocks):
    assert extract_text(html, job_size=inf).blocks == extract_text(html, job_size=0).blocks == blocks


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


INTRODUCTIONS = (
    "<h1>Bees</h1><p>An introduction to the keeping of bees.</p>",
    f"<h1>Bees</h1><p>{PROSE * 5}</p>",
)
SUBJECT = "Termites and wasps build their nests together, and share the care of their young among them."


@pytest.mark.parametrize("introduction", INTRODUCTIONS, ids=["short", "long"])
@pytest.mark.parametrize(
    "markup",
    [
        *(
            f'<section id="{name}"><h2>Nests</h2><p>{{}}</p></section>'
            for name in ("gdpr-duties", "social-insects", "comments", "related-work", "cookies", "consent")
        ),
        '<div class="footer-design"><p>{}</p></div>',
        '<div hidden id="S:0"><p>{}</p></div>',
        '<div role="tabpanel" aria-hidden="true" style="display:none"><p>{}</p></div>',
        '<section class="informed-consent"><h2>Nests</h2><p>{}</p></section>',
        "<label><input type=checkbox>{}</label>",
        "<details><summary>More</summary>{}</details>",
        "<noscript><p>{}</p></noscript>",
        '<x-card><template shadowrootmode="open"><p>{}</p></template></x-card>',
        "<aside><p>{}</p></aside>",
        f"<h3><button>{{}}</button></h3><p>{PROSE}</p>",
    ],
)
def test_content_that_a_reader_gets_to_see_stays(introduction, markup):
    html = f"<nav>{LINKS}</nav><main>{introduction}{markup.format(SUBJECT)}</main>"
    blocks = extract_text(html).blocks
    assert SUBJECT in blocks and "Shop" not in blocks


@pytest.mark.parametrize("introduction", INTRODUCTIONS, ids=["short", "long"])
@pytest.mark.parametrize(
    "markup",
    [
        '<div hidden id="S:1"><h2>Smokers</h2><p>Two sizes</div>',
        "<div hidden=until-found>Smokers</div>",
        "<div role=tabpanel hidden>Smokers</div>",
        '<div class="hidden md:block">Smokers</div>',
        '<div class="overflow-hidden">Smokers</div>',
        "<aside>Smokers</aside>",
        "<button aria-expanded=false>Smokers</button><p>Two sizes",
        "<dl>" + "<dt><a href=x>Smokers</a><dd>Two sizes" * 4 + "</dl>",
        "<p>Smokers never tire of them, since we use crushed cookies in each base.",
        "<p>Smokers is a course that requires JavaScript.",
    ],
)
def test_short_content_stays_too(introduction, markup):
    assert "Smokers" in extract_text(f"<main>{introduction}{markup}</main>").text


@pytest.mark.parametrize(
    "markup",
    [
        "<h2>Our range</h2><ul>" + "<li><a href=x>Smokers</a>" * 5,
        "<ul>" + "<li><a href=x>Smokers</a> 12.50" * 5,
        "<blockquote>A fine shop.<footer>Smokers Monthly</footer></blockquote>",
        f"<p>{PROSE * 2}" + f"<figure><img><figcaption>Smokers. {SUBJECT}</figcaption></figure>" * 10,
    ],
    ids=["titled list", "prices", "attribution", "gallery"],
)
def test_a_page_that_is_no_article_keeps_its_lists_and_captions(markup):
    text = extract_text(f"<ul>{LINKS}</ul><p>Welcome to our shop.</p>{markup}").text
    assert "Smokers" in text and "Contact" not in text


def test_a_streamed_article_after_a_shell_stays():
    html = f'<main><p>Loading the story, please wait.</main><div hidden id="S:0"><p>{PROSE}'
    assert PROSE.strip() in extract_text(html).blocks


@pytest.mark.parametrize("introduction", INTRODUCTIONS, ids=["short", "long"])
@pytest.mark.parametrize(
    "row",
    [
        "<tr><td><a href=x>{}</a></td><td>12</td></tr>",
        "<tr><td><a href=x>{}</a></td><td><a href=y>Kent</a></td><td>4.50</td></tr>",
        "<tr><td><a href=x>{}</a></td><td><a href=y>Kent</a></td><td><a href=z>Heather</a></td></tr>",
    ],
)
def test_links_in_a_table_of_data_stay(introduction, row):
    rows = "".join(map(row.format, ("Golden Comb", "Black Bee", "Moor Gold")))
    assert "Golden Comb" in extract_text(f"{introduction}<table><tr><th>Name<th>Jars{rows}</table>").blocks


def test_a_shop_keeps_the_names_of_its_goods():
    card = "<div><a href=x>{}</a><span class=price>4.50</span></div><div><h3><a href=y>{}</a></h3></div>"
    text = extract_text(f"<ul>{LINKS}</ul><h1>Goods</h1>{card.format('Smoker', 'Veil')}").text
    assert text == "Goods\nSmoker 4.50\nVeil"


def test_comments_go_from_an_article_and_stay_in_a_forum():
    comments = f'<div id="comments">{f"<div class=comment><p>{SUBJECT}</div>" * 5}</div>'
    assert SUBJECT not in extract_text(f"<p>{PROSE * 2}</p>{comments}").blocks
    assert SUBJECT in extract_text(f"<h1>Who shares a nest?</h1>{comments}").blocks


@pytest.mark.parametrize(
    "markup",
    [
        "<body><noscript>{}</noscript>",
        '<meta name="Description" content="{}"><div></div><noscript>Please enable JavaScript.</noscript>',
        '<meta content="{}" property="og:description">',
        '<script type="application/ld+json">{{"@graph": [{{"articleBody": "{}"}}]}}</script>',
        '<img src=a.png alt="{}">',
        '<iframe srcdoc="<p>{}"></iframe>',
        "<frameset><frame src=a><noframes><body>{}</body></noframes></frameset>",
        "<svg><title>Icon</title><text>{}</text></svg>",
    ],
)
def test_an_empty_page_has_the_text_that_it_keeps_elsewhere(markup):
    assert extract_text(markup.format(SUBJECT)).blocks == [SUBJECT]


def test_a_description_counts_once():
    assert extract_text(f'<meta name=description content="{SUBJECT}"><p>{PROSE}').blocks[0] == SUBJECT
    assert extract_text(f'<meta name=description content="{PROSE[:50]}…"><p>{PROSE}').text == PROSE.strip()


@pytest.mark.parametrize(
    "piece",
    ["<div>", "<a><div>", "<b><div></b>", "<table><td>", "<p><b></p>x", "x" * 330],
    ids=lambda it: it[:12],
)
def test_a_page_past_the_limits_is_refused(piece):
    with pytest.raises(InputError, match=r"over \d"):
        extract_text(piece * 100_000)


def test_a_tag_with_endless_attributes_is_refused():
    with pytest.raises(InputError, match="attributes"):
        extract_text(f"<p {' '.join(f'a{n}=1' for n in range(100_000))}>")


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


SCRAPS = "< > </ <! -- = \" ' / & &# x ; 41 amp <script <title <p <a <li <td <svg class=ad href id é".split()  # noqa: SIM905


@given(st.lists(st.sampled_from([*SCRAPS, *PIECES, " "])).map("".join))
def test_the_compiled_scan_reads_any_markup_as_plain_python_does(html):
    """Plain Python would also raise an error at any read or write out of bounds."""
    assert extract_text(html, job_size=inf) == extract_text(html, job_size=0)


def real_pages(shared_data, name):
    with lzma.open(shared_data / "web" / f"{name}.jsonl.xz") as lines:
        return [json.loads(line) for line in lines]


def test_the_visible_text_of_real_pages_is_that_of_the_standards_tree(shared_data):
    unseen = "script style title textarea iframe template datalist desc metadata rt rp annotation"
    for page in real_pages(shared_data, "articles") + real_pages(shared_data, "odp-html-2015"):
        html = re.sub(r"(?is)<(template|noframes)\b.*?</\1>", "", page["html"])
        tree = LexborHTMLParser(html)
        tree.strip_tags(unseen.split())
        ours, theirs = (Counter("".join(text.split())) for text in (visible_text(html).text, tree.text()))
        assert ((ours - theirs) + (theirs - ours)).total() <= 0.005 * theirs.total()


def test_real_articles_come_out_whole_and_clean(shared_data):
    pages = real_pages(shared_data, "articles")
    found = [overlap(extract_text(page["html"]).text, page["main_text"]) for page in pages]
    _, recall, f1 = (sum(column) / len(pages) for column in zip(*found, strict=True))
    assert recall >= 0.97 and f1 >= 0.93


def test_real_home_pages_keep_their_prose(shared_data):
    kept = []
    for page in real_pages(shared_data, "odp-html-2015"):
        assert prose_kept(page["html"], extract_text(page["html"]).text) >= 0.5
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
