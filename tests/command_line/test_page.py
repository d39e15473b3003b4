"""The results page, in headless Chromium, opened from disk."""

import json

import pytest

from ..harness import ROOT

pytest.importorskip("playwright")

from playwright.sync_api import expect

from array_api_tests.cli import main
from array_api_tests.spec.extra import conventions
from benchmarks.screenshot import chromium, find_chromium

from ..made_reports import HOSTILE, failed, failure, hostile, result, runs_of_sum, saved, two_libraries

pytestmark = pytest.mark.skipif(not find_chromium(), reason="Chromium is not on PATH")
UNTESTED = "\N{EN DASH}"
RELEASED = ROOT / "tests" / "released" / "report.json"


def page_of(reports, folder):
    assert main(["compare", *map(str, reports), "-o", str(folder / "page.html")]) == 0
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    return page_of(two_libraries(folder), folder)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    return page_of(runs_of_sum(folder), folder)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, troubles = context.new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))
    return page, troubles


@pytest.fixture
def page(tab):
    """Any error in the page, and any request for more than the page itself, fails the test."""
    page, troubles = tab
    troubles.clear()
    page.goto("about:blank")
    page.set_viewport_size({"width": 1100, "height": 700})
    yield page
    assert troubles == []


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("html[data-ready]", state="attached")


def texts(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def rows(page):
    return texts(page, "#matrix th[scope=row]")


def marks(page):
    return " ".join(mark[0] for mark in texts(page, ".answer .mark"))


def test_search_and_filters_choose_the_rows(page, address):
    visit(page, address)
    assert rows(page) == ["cos", "sin", "linalg.svd", "sort"]
    page.get_by_label("Only APIs with gaps").check()
    assert rows(page) == ["sin"]
    page.locator("#level").select_option("should")
    assert rows(page) == ["cos", "sin"]
    page.get_by_label("Only APIs with gaps").uncheck()
    for text, found in (
        ("SVD", ["linalg.svd"]),
        ("stable", ["sort"]),
        ("elementwise nan", ["sin"]),
        ("xp.sort, cos", ["cos", "sort"]),
        ("(", []),
    ):
        page.get_by_role("searchbox").fill(text)
        assert rows(page) == found
    expect(page.get_by_text("No API matches.")).to_be_visible()
    visit(page, f"{address}#keyword=stable")
    assert rows(page) == ["sort"]


def test_every_view_can_be_read_without_colour(page, address):
    visit(page, address)
    assert texts(page, "#leaders span:last-of-type") == ["1 of 3", "3 of 3"]
    assert " ".join(text[0] for text in texts(page, "#matrix td")) == f"✓ ✓ ◐ ✓ {UNTESTED} ✓ ? {UNTESTED}"
    assert texts(page, "#matrix td")[2] == "◐ 1Fails in float32, float64"
    page.get_by_role("link", name="Scores").click()
    expect(page.locator(".scores td").nth(1)).to_contain_text("2 of 4")
    expect(page.locator(".scores td").nth(1)).to_contain_text("1 failed, 1 blocked; 1 skipped")
    visit(page, f"{address}#behaviour")
    assert texts(page, ".observations td") == ["copy", "same object"]
    visit(page, f"{address}#runs&libraries=beta")
    assert texts(page, "dt") == ["beta 1.0"]
    visit(page, f"{address}#accuracy")
    assert texts(page, "#heat td") == ["0.50", "1e5"]
    page.locator("#heat-dtype").select_option("float64")
    assert texts(page, "#heat td") == ["0.75", "∞"] and page.url.endswith("#accuracy=float64")
    page.locator("#heat a:visible").first.click()
    expect(page.locator(".opened")).to_contain_text("float64: at worst 0.75 ULP, at 0.75")


def test_a_gap_counts_only_for_its_keywords_and_dtypes_and_yes_needs_evidence(page, sums):
    visit(page, f"{sums}#api=sum")
    assert texts(page, ".answer h3 a") == ["alpha", "alpha-compiled", "alpha-gpu", "beta"]
    for question, answers in {
        "sum": "◐ ✓ ✓ ✓",
        "sum&keyword=keepdims": "✗ ? ✓ ✓",
        "sum&keyword=axis&dtype=float32": "✓ ? ✓ ✓",
        "sum&keyword=axis&dtype=int8": "◐ ? ✓ ✓",
        "sum&keyword=none&dtype=int8": "✓ ? ✓ ✓",
        "sum&keyword=none&dtype=int64": "◐ ? ✓ ✓",  # it needs axis= to be left out
        "sum&keyword=axis&dtype=int64": "✓ ? ✓ ✓",
        "sum&dtype=uint8": "✗ ? ✓ ✓",
        "sum&keyword=dtype&dtype=float32": "✓ ? ✓ -",  # beta's clause was skipped
        "sum&keyword=dtype&dtype=float32,int8": "◐ ? ✓ -",
        "sum&keyword=none&dtype=float64": "✓ ? ✓ ✗",  # beta has none
        "sum&dtype=bool": "- - - -",  # outside the standard
        "sum&dtype=complex64": "- - - -",  # no run tried it
        "sin": "✓ - - ?",
        "cos": "- - - -",  # only its name was seen
    }.items():
        visit(page, f"{sums}#api={question}")
        assert marks(page).replace(UNTESTED, "-") == answers, question


def test_runs_that_try_less_and_dtypes_outside_the_standard_get_no_unearned_yes(page, tmp_path):
    sound, options = [result("sum/values")], {"dtypes": ["int8", "float32", "float16"]}
    half = failed(f"sum/{next(iter(conventions()))}", failure("f(x)", dtypes=["float16"]), level="convention")
    withheld = result("sum/special", "skipped", reason="CUDA is mocked", details={"mocked": True})
    reports = [
        saved(tmp_path / "a", [*sound, half], "halves", options=options),
        saved(tmp_path / "b", sound, "some_topics", options=options | {"topics": ["values"]}),
        saved(tmp_path / "c", [*sound, withheld], "cupy", options=options | {"mock_cuda": True}),
    ]
    address = page_of(reports, tmp_path)
    for dtype, answers in {"float32": "✓ ? ?", "float16": "◐ - -"}.items():
        visit(page, f"{address}#api=sum&dtype={dtype}")
        assert marks(page).replace(UNTESTED, "-") == answers, dtype
    assert "CUDA was mocked, so what only a GPU can judge is skipped: cupy-mock" in page.content()


def test_a_gap_reads_as_its_condition_and_has_a_link_and_a_reproducer_in_the_dtype(page, sums):
    visit(page, f"{sums}#api=sum&keyword=axis&dtype=float64")
    page.get_by_text("Gives wrong values when axis= is an empty tuple, in int8, float64").click()
    page.reload()
    gap = page.locator(".gap").first
    expect(gap).to_contain_text("Required: What sum/values requires.")
    assert gap.get_by_role("link", name="Source").get_attribute("href") == "https://example.org/page"
    gap.get_by_role("button", name="Copy").click()
    expect(gap.get_by_role("button")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "import numpy as xp\n\nout = xp.sum(x, axis=())  # float64\n"
    assert "Does not take keepdims=" in texts(page, "h4 ~ .gap b")


def test_choices_are_in_the_address_and_back_undoes_each(page, sums):
    visit(page, sums)
    page.locator("#libraries summary").click()
    page.get_by_role("button", name="GPU").click()
    page.get_by_label("beta 1.0").check()
    assert texts(page, "#matrix thead th") == ["API", "alpha-gpu", "beta"]
    page.get_by_role("searchbox").press_sequentially("sum")
    page.keyboard.press("Enter")
    page.locator("#keyword summary").click()
    page.get_by_label("dtype=").check()
    last = f"{sums}#api=sum&q=sum&keyword=dtype&libraries=alpha-gpu,beta"
    assert page.url == last and marks(page) == f"✓ {UNTESTED}"
    page.go_back()
    assert marks(page) == "✓ ✓"
    page.go_back()
    assert rows(page) == ["sum"]
    page.go_back()
    assert rows(page) == ["cos", "sin", "sum"] and page.get_by_role("searchbox").input_value() == ""
    page.go_forward()
    assert rows(page) == ["sum"]


def test_a_link_to_a_cell_opens_it_and_a_wrong_one_says_so(page, address):
    visit(page, f"{address}#api=sort&library=alpha")
    expect(page.locator(".opened")).to_contain_text("needs sort, which is missing")
    page.get_by_role("link", name="← APIs").click()
    expect(page.get_by_label("sort in alpha:")).to_be_focused()
    visit(page, f"{address}#api=absent&library=%&dtype=float3")
    expect(page.locator("#notice")).to_contain_text("API “absent”, library “%”, dtype “float3”")


def test_it_works_by_keyboard_alone(page, address):
    visit(page, address)
    page.keyboard.press("/")
    page.keyboard.type("element")
    for key in (*["Tab"] * 6, "ArrowDown", *["ArrowRight"] * 3, "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_url(f"{address}#api=sin&library=beta&q=element")
    expect(page.locator(".opened h3 a")).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_label("sin in beta:")).to_be_focused()


def test_it_fits_a_phone_and_follows_dark_mode(page, sums):
    page.set_viewport_size({"width": 360, "height": 700})
    for view in ("", "scores", "runs", "api=sum&library=alpha"):
        visit(page, f"{sums}#{view}")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator(".gap > a").first.click()
    page.locator("#libraries summary").click()
    expect(page.get_by_label("beta 1.0")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    shades = []
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
        shades.append(int(colour.removeprefix("rgb(").partition(",")[0]))
    assert shades[0] < 50 and shades[1] > 200


def test_a_report_of_the_first_release_opens_whole(page, tmp_path):
    address, results = page_of([RELEASED], tmp_path), json.loads(RELEASED.read_text())["results"]
    visit(page, f"{address}#api=sort&library=numpy&keyword=descending")
    assert marks(page) == "✗"
    shown = page.locator(".opened").text_content()
    for each in results:
        assert (each["reason"] or each["clause"]) in shown
    page.get_by_text("Does not take descending=").first.click()
    expect(page.locator(".repro")).to_contain_text("descending=True")


def test_a_report_full_of_markup_stays_text(page, tmp_path):
    address = page_of([hostile(tmp_path)], tmp_path)
    as_text = HOSTILE.replace("\x1b", "\\x1b").replace("\u202e", "\\u202e")
    for place in range(2):
        visit(page, f"{address}#")
        assert rows(page) == [as_text, "bad"]
        page.locator("#matrix td a").nth(place).click()
        expect(page.locator(".opened > div")).to_contain_text(as_text)
    page.locator(".gap > a").click()
    expect(page.locator("pre.message")).to_have_text(as_text)
    assert page.locator("img, a[href^=javascript]").count() == 0
    assert page.evaluate("window.hacked") is None and page.locator("script").count() == 2
