"""How the results page is used: search, links, history, the keyboard and narrow screens."""

import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

from .browsing import UNTESTED, marks, rows, texts, visit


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
        ("zzz)", []),
    ):
        page.get_by_role("searchbox").fill(text)
        assert rows(page) == found
    expect(page.get_by_text("No API matches.")).to_be_visible()
    visit(page, f"{address}#keyword=stable")
    assert rows(page) == ["sort"]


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
    for link, unknown in {
        "api=sin&library=alpha&gap=0123": "gap “0123”",
        "compiled": "view “compiled”",
    }.items():
        visit(page, f"{address}#{link}")
        expect(page.locator("#notice")).to_contain_text(unknown)


def test_it_works_by_keyboard_alone(page, address):
    visit(page, address)
    page.keyboard.press("/")
    page.keyboard.type("element")
    for key in (*["Tab"] * 7, "ArrowDown", *["ArrowRight"] * 3, "Enter"):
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


def test_the_search_reads_calls_dtypes_and_libraries(page, several):
    visit(page, several)
    for text, found, choices in (
        ("np.sort", ["sort"], "any; any; all"),
        ("y = jnp.linalg.svd(f(a, b), full_matrices=False)", ["linalg.svd"], "full_matrices; any; all"),
        ("sort(x, descending=Tr", ["sort"], "descending; any; all"),
        ("sort(x, kind='stable')", ["sort"], "any; any; all"),
        ("sum float32", ["sum"], "any; float32; all"),
        ("uint16", ["uint16"], "any; any; all"),
        ("take, sum on torch compiled", ["sum", "take"], "any; any; torch-compiled"),
        ("sum jax sparse", ["sum"], "any; any; 2 of 9"),
    ):
        page.get_by_role("searchbox").fill(text)
        assert (rows(page), "; ".join(texts(page, ".picker b"))) == (found, choices), text
    page.get_by_role("searchbox").fill("cupy")
    assert texts(page, "#matrix thead th") == ["API", "cupy-mock"] and "sort" in rows(page)
    page.get_by_role("searchbox").fill("np.sort(x, descending=True) on sparse")
    page.keyboard.press("Enter")
    assert marks(page) == "✗"
    page.get_by_role("searchbox").fill("sum")
    assert rows(page) == ["sum"]
    expect(page.locator("#notice")).to_contain_text("no such keyword: descending=")


def test_each_search_is_one_step_of_history(page, address):
    visit(page, address)
    page.keyboard.press("/")
    page.keyboard.type("sort")
    page.keyboard.press("Control+A")
    page.keyboard.type("six")
    page.keyboard.press("Backspace")  # mends a slip
    page.keyboard.type("n")
    for _ in "sin":
        page.keyboard.press("Backspace")
    page.keyboard.type("cos")
    for text in ("sin", "sort", ""):
        page.go_back()
        expect(page.get_by_role("searchbox")).to_have_value(text)


def test_no_list_overflows_and_no_cell_is_cut_at_any_width(page, several):
    cut = (
        "cells => cells.filter(c => c.scrollWidth > c.clientWidth || c.scrollHeight > c.clientHeight).length"
    )
    for width in (360, 820, 1024):
        page.set_viewport_size({"width": width, "height": 700})
        for view in ("safe", "compiled", "gpu", "disputed", "libraries=sparse", "libraries=sparse,torch", ""):
            visit(page, f"{several}#{view}")
            assert page.evaluate("document.documentElement.scrollWidth") <= width, view
            assert page.eval_on_selector_all("#matrix td a", cut) == 0, view
        page.locator("#libraries summary").click()
        box = page.locator("#libraries > div").bounding_box()
        assert 0 <= box["x"] <= width - box["width"]
        page.keyboard.press("Escape")
