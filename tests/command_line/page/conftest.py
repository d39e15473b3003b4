"""Results pages, and headless Chromium to open them from disk."""

import pytest

from array_api_tests.results.comparison import Comparison
from array_api_tests.results.page import html

from ...made_reports import runs_of_sum, two_libraries
from ..several_libraries import several_libraries
from .browsing import page_of


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    return page_of(two_libraries(folder), folder)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sums")
    return page_of(runs_of_sum(folder), folder)


@pytest.fixture(scope="module")
def several(tmp_path_factory):
    """As it is published, with links to findings."""
    folder = tmp_path_factory.mktemp("several")
    page = html(Comparison.of(several_libraries(folder)), {"torch": "findings/torch.md"})
    (folder / "page.html").write_text(page, "utf-8")
    return (folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    from benchmarks.screenshot import chromium, find_chromium  # it needs playwright, which is optional

    if not find_chromium():
        pytest.skip("Chromium is not on PATH")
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
