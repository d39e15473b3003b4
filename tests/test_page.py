"""The results page, in headless Chromium, opened from disk."""

import re

import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

from benchmarks.screenshot import chromium, find_chromium

from .harness import command
from .made_reports import HOSTILE, hostile, two_libraries

pytestmark = pytest.mark.skipif(not find_chromium(), reason="Chromium is not on PATH")


def page_of(reports, folder):
    done = command("compare", *reports, "-o", folder / "page.html")
    assert done.code == 0, done.output
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    return page_of(two_libraries(folder), folder)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """Any error in the page, and any request for more than the page itself, fails the test."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, troubles = context.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
    yield page
    context.close()
    assert troubles == []


def rows(page):
    return page.locator("#matrix th[scope=row]").all_inner_texts()


def test_search_and_filters_choose_the_rows(page, address):
    page.goto(address)
    assert rows(page) == ["cos", "sin", "linalg.svd", "sort"]
    page.get_by_label("Only failures").check()
    assert rows(page) == ["cos", "sin"]
    page.locator("#level").select_option("must")
    assert rows(page) == ["sin"]
    page.get_by_label("Only failures").uncheck()
    for text, found in (
        ("SVD", ["linalg.svd"]),
        ("stable", ["sort"]),
        ("elementwise nan", ["sin"]),
        ("(", []),
    ):
        page.get_by_role("searchbox").fill(text)
        assert rows(page) == found
    expect(page.get_by_text("No API matches.")).to_be_visible()


def test_cells_and_scores_can_be_read_without_colour(page, address):
    page.goto(address)
    cells = ["△ 1", "✓", "✗ 1", "✓", "skipped", "✓", "⊘ 1", "not run"]
    assert page.locator("#matrix td").all_inner_texts() == cells
    expect(page.locator(".scores td").first).to_contain_text("2 of 4")
    expect(page.locator(".scores td").first).to_contain_text("1 failed, 1 blocked; 1 skipped")
    assert page.locator(".observations td").all_inner_texts() == ["copy", "same object"]
    assert page.locator("#heat td:visible").all_inner_texts() == ["0.50", "1e5"]
    page.locator("#dtype").select_option("float64")
    assert page.locator("#heat td:visible").all_inner_texts() == ["0.75", "∞"]
    page.locator("#heat a:visible").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("float64: at worst 0.75 ULP, at 0.75")


def test_a_failure_opens_with_its_clause_link_dtypes_and_a_reproducer_to_copy(page, address):
    page.goto(address)
    page.get_by_label("sin in alpha: 1 failed as must, 1 passed").click()
    failure = page.locator("dialog article").first
    for text in ("sin/nan", "What sin/nan requires.", "float32, float64", "got: wrong in float32"):
        expect(failure).to_contain_text(text)
    assert failure.get_by_role("link").get_attribute("href") == "https://example.org/page"
    failure.get_by_role("button", name="Copy").click()
    expect(failure.get_by_role("button")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "import numpy as xp\n\nassert not 'sin/nan', 'float32'\n"


def test_a_link_to_a_cell_opens_it(page, address):
    page.goto(f"{address}#api=sort&library=alpha")
    expect(page.get_by_role("dialog")).to_contain_text("needs sort, which is missing")
    page.get_by_role("button", name="Close").click()
    expect(page).to_have_url(address)
    expect(page.get_by_label("sort in alpha:")).to_be_focused()
    page.goto(f"{address}#api=absent&library=%")
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_it_works_by_keyboard_alone(page, address):
    page.goto(address)
    page.keyboard.press("/")
    page.keyboard.type("element")
    for key in ("Tab", "Tab", "Tab", "ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#detail-title")).to_have_text("sin in beta 1.0")
    expect(page).to_have_url(f"{address}#api=sin&library=beta")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_be_hidden()
    expect(page.get_by_label("sin in beta:")).to_be_focused()


def test_it_fits_a_phone_and_follows_dark_mode(page, address):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(f"{address}#api=sin&library=alpha")
    for part in ("html", "dialog"):
        assert page.locator(part).evaluate("node => node.scrollWidth") <= 360
    shades = []
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        shades.append(int(colour.removeprefix("rgb(").partition(",")[0]))
    assert shades[0] > 200 and shades[1] < 50


def test_a_report_full_of_markup_stays_text(page, tmp_path):
    page.goto(page_of([hostile(tmp_path)], tmp_path))
    as_text = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
    assert rows(page) == [as_text, "bad"]
    for link in [*page.locator("#matrix a").all(), page.locator("#heat a")]:
        link.click()
        expect(page.locator("dialog pre.message").first).to_have_text(as_text)
        assert page.locator("img, a[href^=javascript]").count() == 0
        page.keyboard.press("Escape")
        expect(page).not_to_have_url(re.compile("#"))
    assert page.evaluate("window.hacked") is None and page.locator("script").count() == 2
