"""The explorer in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import crawler


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")) and not os.environ.get(
        "CI"
    ):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        offline = ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture
def page(browser, explorer):
    """After each test: no script failed, no markup came alive, and nothing was loaded from outside."""
    page, errors, requests = browser.new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(explorer.url)
    yield page
    assert not errors and not page.locator("main img").count()
    assert all(url.startswith(explorer.url) for url in requests)
    page.close()


def test_reading_marks_words_and_shows_concepts_and_labels(page, explorer):
    page.fill("#text", f"They mine copper ore. The canoe {explorer.markup} sank.")
    expect(page.locator("#sentences mark")).to_contain_text(["mine", "copper", "ore", "canoe"])
    expect(page.locator("#sentences")).to_contain_text(explorer.markup)
    expect(page.locator("#concepts a").first).to_have_text("Mining")
    expect(page.locator("#labels b")).to_have_text("Mining")
    page.locator("#concepts li", has_text="Mining").first.hover()
    expect(page.locator("mark.lit")).to_have_text(["mine", "copper", "ore"])


def test_search_leads_to_attributes_listings_and_outcomes(page, explorer):
    page.click("nav >> text=Browse")
    page.fill("#search", "river")
    page.click("#found a")
    expect(page.locator("h1")).to_have_text("Rivers")
    expect(page.locator(".attributes")).to_contain_text("canoe")
    expect(page.locator(".listings a").first).to_have_text(explorer.markup)
    expect(page.locator("#detail .chips")).to_contain_text("1 done")


def test_relating(page):
    page.click("nav >> text=Relate")
    page.fill("#first", "loan")
    page.fill("#second", "mortgage")
    expect(page.locator("#relation a").first).to_have_text("Finance")


def test_a_crawl_is_followed_without_a_reload(page, explorer):
    page.click("nav >> text=Crawl")
    expect(page.locator("#crawl")).to_contain_text("1 of 2 sites settled")
    crawler.crawl(explorer.kb, allow_private=True, delay=0)
    expect(page.locator("#crawl")).to_contain_text("2 of 2 sites settled", timeout=20_000)


@pytest.mark.parametrize("view", ["read", "browse/Nature", "relate", "crawl"])
def test_every_view_fits_a_phone(page, explorer, view):
    page.set_viewport_size({"width": 360, "height": 700})
    page.fill("#text", "copper " + "x" * 300)
    page.goto(f"{explorer.url}/#{view}")
    expect(page.locator("section:visible .card:visible, #relation:visible .empty").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
