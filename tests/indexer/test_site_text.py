"""The pages here are model-written."""

import lzma

import orjson
import pytest

from crawler import StoredPage, junk_kind
from indexer import other_language
from indexer.html import site_text
from indexer.html.site_text import MAX_SITE_CHARACTERS

ENGLISH = "The club meets on the first Monday of each month, and all who keep bees are welcome to join us."
ITALIAN = (
    "Il circolo si riunisce il primo lunedì di ogni mese, e tutti quelli che hanno delle api sono con noi."
)


PARAGRAPHS = (
    "<p>We keep forty hives on the heather moors above the village."
    "<p>Our honey is cold pressed, and sold at the market.<p>Beginners may borrow a veil and a smoker."
)
TOWNS = [
    *("Alphen aan den Rijn", "Krimpen aan den IJssel", "Bergen op Zoom", "Wijk bij Duurstede", "Den Haag"),
    *("Ouderkerk aan de Amstel", "Berg en Dal", "Hoek van Holland", "Loon op Zand", "Broek in Waterland"),
]


def meta_document(pages, language, filtered=True):
    return site_text.meta_document(
        (site_text.judge_page(each, language, filtered) for each in pages), filtered
    )


def site(*pages):
    return [StoredPage(f"/{number}", "text/html", page.encode()) for number, page in enumerate(pages)]


@pytest.mark.parametrize(
    ("html", "kind"),
    [
        ("<title>bees.example is for sale</title><p>Make an offer today.", "parked"),
        ("<h1>bees.example</h1><p>This domain has expired. Renew it now.", "parked"),
        ("<title>Welcome to nginx!</title><p>The web server is working.", "parked"),
        ("<title>Page not found - Bee Club</title><p>Try the search box.", "soft_404"),
        ("<p>Sorry, the page you requested could not be found.", "soft_404"),
        ("<title>Just a moment...</title><p>Enable JavaScript and cookies to continue", "challenge"),
        ("<p>Please verify that you are a human.", "challenge"),
        (
            "<title>Bees</title><h1>404</h1><h2>Oops! That page can't be found.</h2><p>It may have moved,"
            " or you may have typed the wrong address. Try one of the links below, or a search.",
            "soft_404",
        ),
        (
            "<title>Attention Required!</title><h1>One more step</h1>"
            "<h2>Please complete the security check to access bees.example</h2>"
            "<p>Completing the CAPTCHA proves you are a human.",
            "challenge",
        ),
        ('<script src="http://sedoparking.com/frmpark/park.js"></script>', "parked"),
        (f"{PARAGRAPHS}<form><label>Please confirm you are not a robot</label></form>", None),
        (f"{PARAGRAPHS}<p>This domain is for sale.", None),
        (f"<h1>Page not found</h1>{PARAGRAPHS}", None),
        *(
            (
                f"<title>{heading}</title><h1>{heading}</h1><p>Our locksmiths visit homes in Leeds all week.",
                None,
            )
            for heading in ("Security check", "It works!", "One more step", "Just a moment", "Not found")
        ),
        ("<h1>How to sell a domain</h1><p>A sign that says this domain is for sale helps.", None),
        ("<h1>What a 404 error means</h1><p>A server sends it when a page is not found.", None),
        ("<h1>Cars for sale</h1><p>Our cars are parked behind the shop.", None),
        (f"<h1>Page not found</h1><p>{'A novel about a lost manuscript. ' * 100}", None),
    ],
)
def test_junk_is_told_from_pages_that_talk_about_it(html, kind):
    assert junk_kind(html) == kind
    assert site_text.judge_page(*site(html), "en").left_out == kind


def test_no_real_article_is_noise(shared_data):
    with lzma.open(shared_data / "web" / "articles.jsonl.xz") as lines:
        assert [junk_kind(orjson.loads(line)["html"]) for line in lines] == [None] * 98


@pytest.mark.parametrize(
    ("text", "language", "foreign"),
    [
        (ENGLISH, "en", False),
        (ENGLISH, "it", True),
        (ITALIAN, "en", True),
        (ITALIAN, "it", False),
        ("Клуб собирается в первый понедельник каждого месяца.", "en", True),
        ("Honey 500g 4.50 Beeswax candles 2.00 Propolis tincture 7.25", "en", False),
        ("", "en", False),
        *((gap.join(["Pick a town to see its pictures", *TOWNS]), "en", False) for gap in ("\n", ", ", " ")),
        (
            "Stops: Rio de Janeiro, Santiago de los Caballeros, San José del Cabo, Viña del Mar y Lima",
            "en",
            False,
        ),
        ("养蜂俱乐部每月第一个星期一聚会，欢迎参加。", "en", True),
        ("养蜂俱乐部每月第一个星期一聚会，欢迎用iPhone报名。", "zh", False),
        ("養蜂クラブは毎月第一月曜日に集まります。", "ja", False),
        ("Mae'r clwb yn cwrdd ar ddydd Llun cyntaf pob mis, ac mae croeso i bawb.", "cy", False),
    ],
)
def test_it_takes_evidence_to_be_foreign(text, language, foreign):
    assert bool(other_language([text], language)) == foreign


def test_a_site_counts_a_repeated_block_once_and_names_what_it_leaves_out():
    pages = site(
        f"<p>{ENGLISH}<p>Hives", f"<p>{ENGLISH}<p>Smokers", f"<p>{ITALIAN}", "<h1>404 Not Found</h1>"
    )
    text, left_out = meta_document(pages, "en")
    assert text.split("\n") == [ENGLISH, "Hives", "Smokers"]
    assert left_out == [("/2", "other_language"), ("/3", "soft_404")]
    assert meta_document(pages, "en", filtered=False)[0].count(ENGLISH) == 2


def test_a_site_is_cut_between_words():
    text, _ = meta_document(site(*(f"<p>{number} {'the beekeeper ' * 2000}" for number in range(5))), "en")
    assert MAX_SITE_CHARACTERS - 10 < len(text) <= MAX_SITE_CHARACTERS
    assert text.split()[-1] in ("the", "beekeeper")


@pytest.mark.parametrize(
    "notice", ["<p>This domain is for sale.", "<footer>This domain is for sale.</footer>"]
)
def test_the_index_leaves_out_whatever_the_crawl_calls_junk(notice):
    html = (
        "".join(f"<p>Find the best offers on flights, hotels and loans, part {n}." for n in range(8)) + notice
    )
    assert junk_kind(html) == "parked"
    assert meta_document(site(html), "en") == ("", [("/0", "parked")])
