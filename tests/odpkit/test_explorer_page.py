"""The explorer's Read, Relate and Browse views, in headless Chromium."""

import re

import pytest
from playwright.sync_api import expect

from crawler import import_catalog
from indexer import build_index

LONG = "They mine copper ore. " + "Nothing here. " * 40 + "A birdie, a birdie, and a putter."


@pytest.fixture
def page(visit, explorer):
    return visit(explorer.url)


def hold(page, call):
    """Keep the page's next request of this kind from the server. It is added to the list that is returned."""
    held = []
    page.route(f"**/api/{call}*", lambda route: held.append(route), times=1)
    return held


def weight(mark):
    return float(mark.evaluate("mark => mark.style.getPropertyValue('--weight')"))


def test_reading_shows_marks_concepts_labels_and_category(page, explorer):
    page.fill("#text", f"They mine copper ore. The canoe {explorer.markup} sank.")
    expect(page.locator("#sentences mark")).to_contain_text(["mine", "copper", "ore", "canoe"])
    expect(page.locator("#sentences")).to_contain_text(explorer.markup)
    expect(page.locator("#concepts b")).to_contain_text(["Rivers", "Mining"])
    expect(page.locator("#labels b")).to_have_text("Mining")
    page.fill("#text", "They mine copper ore and nickel.")
    expect(page.locator("#category li")).to_have_text(
        [re.compile(r"^Business\d+%"), re.compile(r"^Mining\d+%")]
    )
    expect(page.locator("#labels .reasons").first).to_contain_text("Because of the words")
    expect(page.locator("#labels a", has_text="Mining")).to_have_attribute("href", re.compile("Mining$"))
    page.click("#category >> text=Mining")
    expect(page.locator("h1")).to_have_text("Mining")


def test_with_no_argument_it_opens_on_the_built_in_directory(visit, serve):
    page = visit(serve().url)
    expect(page.locator("#summary b")).to_have_text("builtin")
    page.fill("#text", "Astronomers aimed a telescope at a distant galaxy and a comet.")
    expect(page.locator("#category a").first).to_have_text("Science", timeout=90_000)
    page.fill("#text", "http://127.0.0.1:1/")
    expect(page.locator("#category")).to_contain_text("fetches no site")


def test_texts_survive_a_reload_and_a_link_carries_short_ones(page, visit):
    page.click("#to-relate")
    page.fill("#first", "loan & 100% #1?")
    page.fill("#second", "mortgage")
    expect(page.locator("#relation a").first).to_have_text("Finance")
    expect(page).to_have_url(re.compile("second=mortgage"))
    expect(visit(page.url).locator("#first")).to_have_value("loan & 100% #1?")
    page.click("#to-read")
    page.fill("#text", long := "copper ore " * 300)
    page.reload()
    expect(page.locator("#text")).to_have_value(long)
    assert len(page.url) < 100
    page.go_back()
    expect(page.locator("#second")).to_have_value("mortgage")


def test_a_tap_chooses_a_concept_and_brings_its_words_into_view(visit, explorer):
    page = visit(explorer.url, phone=True)
    page.fill("#text", LONG)
    page.tap("[id='all-Top/Sports/Golf']")
    lit = page.locator("mark.lit")
    expect(lit).to_have_text(["birdie", "birdie", "putter"])
    expect(lit.first).to_be_in_viewport()
    assert weight(lit.first) > weight(lit.last) > 0
    page.reload()
    expect(lit).to_have_count(3)
    page.tap("#chosen a")
    expect(page.locator("h1")).to_have_text("Golf")


def test_the_keyboard_chooses_and_the_choice_outlasts_retyping(page):
    page.fill("#text", "football⚽guitar🎸pizza🍕")
    football = page.locator("[id='all-Top/Sports/Football']")
    football.hover()
    football.press("Enter")
    expect(page.locator("mark.lit")).to_have_text(["football"])
    page.fill("#text", "football⚽guitar🎸 goalkeeper")
    expect(page.locator("mark.lit")).to_have_text(["football", "goalkeeper"])
    page.keyboard.press("Escape")
    expect(page.locator("mark:not(.lit, .plain)")).to_have_text(["football", "guitar", "goalkeeper"])


def test_overlapping_words_are_shown_once(page):
    page.fill("#text", "東京大学 copper")
    expect(page.locator("#sentences p")).to_have_text("東京大学 copper")
    assert "".join(page.locator("mark").all_inner_texts()) == "東京大学copper"


def test_an_unknown_text_is_called_so(page):
    for text in ("the and of to it is", "xqzvt blorfk"):
        page.fill("#text", "copper")
        expect(page.locator("#labels b")).to_have_text("Mining")
        page.fill("#text", text)
        expect(page.locator("#reading")).to_contain_text("Nothing is known")
        expect(page.locator("#labels")).to_contain_text("No label")
        expect(page.locator("#category")).to_contain_text("None")
    page.click("#to-relate")
    page.fill("#first", "copper")
    page.fill("#second", "xqzvt blorfk")
    expect(page.locator("#relation")).to_have_text(re.compile("^Nothing is known of the second text"))


def test_only_the_current_text_is_answered(page):
    page.fill("#text", "copper")
    expect(page.locator("#concepts")).to_contain_text("Mining")
    held = hold(page, "annotate")
    with page.expect_request("**/api/annotate"):
        page.fill("#text", "canoe")
    expect(page.locator("#reading")).to_have_text("Working…")
    page.fill("#text", "birdie")
    expect(page.locator("#concepts")).to_contain_text("Golf")
    held[0].continue_()
    page.wait_for_event("requestfinished")
    expect(page.locator("#sentences p")).to_have_text("birdie")


def test_a_refusal_clears_the_results(page):
    page.fill("#text", "copper")
    expect(page.locator("#concepts")).to_be_visible()
    page.evaluate(
        "text.hidden = true; text.value = 'ore '.repeat(300_000); text.dispatchEvent(new Event('input'))"
    )
    expect(page.locator("#error")).to_contain_text("1,048,576 bytes")
    expect(page.locator("#error")).to_be_in_viewport()
    expect(page.locator("#read .card:visible")).to_have_count(0)


def test_search_leads_to_attributes_listings_and_outcomes(page, explorer):
    page.click("#to-browse")
    page.fill("#search", "river")
    page.click("#found a")
    expect(page.locator("h1")).to_have_text("Rivers")
    expect(page.locator(".attributes")).to_contain_text("canoe")
    expect(page.locator(".listings a").first).to_have_text(explorer.markup)
    expect(page.locator("#listed .chips")).to_contain_text("1 done")


def test_search_is_paged_and_enter_opens_what_was_typed(page):
    page.click("#to-browse")
    page.fill("#search", "film")
    expect(page.locator("#found li")).to_have_count(50)
    page.locator("#found button").press("Enter")
    expect(page.locator("#found li")).to_have_count(100)
    expect(page.locator("#found li a").nth(50)).to_be_focused()
    hold(page, "search?q=jazz&limit=50")
    page.fill("#search", "jazz")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Jazz")


def test_search_takes_names_as_people_write_them(page):
    page.click("#to-browse")
    for query, name in {"TCP/IP": "TCP/IP", "cafe": "Cafés", "sports › golf": "Golf"}.items():
        page.fill("#search", query)
        expect(page.locator("#found a").first).to_have_text(name)


def test_a_link_from_low_on_a_page_leads_to_the_top_and_back_returns(visit, explorer):
    page = visit(explorer.url, phone=True)
    page.fill("#text", LONG)
    page.tap("#sentences li:last-child button")
    assert page.evaluate("scrollY") > 700
    page.tap("#chosen a")
    expect(page.locator("h1")).to_have_text("Golf")
    expect(page.locator("h1")).to_be_in_viewport()
    page.go_back()
    expect(page.locator("mark.lit").first).to_be_in_viewport()


def test_top_has_only_the_listings_that_the_index_gave_it(visit, serve, tmp_path):
    topics = ["Adult/Shops", "Games/Go", *["Arts/Jazz"] * 10]
    listings = (
        f'<ExternalPage about="http://{n}.test/"><Title>{topic}</Title><topic>Top/{topic}</topic></ExternalPage>'
        for n, topic in enumerate(topics)
    )
    (tmp_path / "content.rdf").write_text(f"<RDF>{''.join(listings)}</RDF>")
    import_catalog(tmp_path / "kb", tmp_path / "content.rdf")
    build_index(tmp_path / "kb", workers=1)
    page = visit(f"{serve(tmp_path / 'kb').url}/#browse/Top")
    expect(page.locator(".listings a")).to_have_text(["Games/Go"])
    expect(page.locator("#credit")).to_contain_text("Curlie")


@pytest.mark.parametrize("phone", [False, True])
def test_the_place_in_a_long_list_is_kept(visit, explorer, phone):
    page = visit(f"{explorer.url}/#browse/Top%2FFilms", phone)
    for count in (100, 130):
        page.click("#branches button")
        expect(page.locator("#branches li")).to_have_count(count)
    chosen = page.locator("#branches a", has_text="Film 119")
    chosen.press("Enter")
    expect(page.locator("h1")).to_have_text("Film 119")
    expect(chosen).to_be_focused()
    for _ in range(2):
        expect(page.locator("h1")).to_be_in_viewport()
        expect(chosen).to_be_in_viewport()
        expect(page.locator("#branches li")).to_have_count(130)
        page.reload()


def test_every_view_fits_a_phone(visit, explorer):
    page = visit(explorer.url, phone=True)
    word = "copper+" + "x" * 300
    views = {
        f"read?text={word}": "#concepts",
        "browse/Nature": ".listings",
        f"relate?first={word}&second=ore": ".figure",
        "crawl": ".outcomes",
    }
    for view, part in views.items():
        page.goto(f"{explorer.url}/#{view}")
        expect(page.locator(f"section:visible {part}")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
