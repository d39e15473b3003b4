"""What the results page says of its reports."""

import json

import pytest

pytest.importorskip("playwright")

from playwright.sync_api import expect

from array_api_tests.results.report import Report, write_report
from array_api_tests.spec.extra import conventions

from ...harness import ROOT
from ...made_reports import HOSTILE, failed, failure, hostile, result, saved
from ..several_libraries import LONG
from .browsing import UNTESTED, marks, page_of, rows, texts, visit

RELEASED = ROOT / "tests" / "released" / "report.json"


def test_every_view_can_be_read_without_colour(page, address):
    visit(page, address)
    assert texts(page, ".counts") == ["1 ordinary, 1 in full, of 3", "3 ordinary, 3 in full, of 3"]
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
    assert texts(page, ".accuracy li") == ["float64: at worst 0.75 ULP, at 0.75; mean 0.25 over 100 values"]
    expect(page.locator(".accuracy")).to_be_focused()
    assert texts(page, "#dtype b") == ["float64"]


def test_a_gap_counts_only_for_its_keywords_and_dtypes_and_yes_needs_evidence(page, sums):
    visit(page, f"{sums}#api=sum")
    assert texts(page, ".answer h3 a") == ["alpha", "alpha-compiled", "alpha-gpu", "beta"]
    for question, answers in {
        "sum": "◐ ◐ ✓ ✓",
        "sum&keyword=keepdims": "✗ ✗ ✓ ✓",
        "sum&keyword=axis&dtype=float32": "✓ ? ✓ ✓",
        "sum&keyword=axis&dtype=int8": "◐ ◐ ✓ ✓",
        "sum&keyword=none&dtype=int8": "✓ ? ✓ ✓",
        "sum&keyword=none&dtype=int64": "◐ ◐ ✓ ✓",  # it needs axis= to be left out
        "sum&keyword=axis&dtype=int64": "✓ ? ✓ ✓",
        "sum&dtype=uint8": "✗ ✗ ✓ ✓",
        "sum&keyword=dtype&dtype=float32": "✓ ? ✓ -",  # beta's clause was skipped
        "sum&keyword=dtype&dtype=float32,int8": "◐ ◐ ✓ -",
        "sum&keyword=none&dtype=float64": "✓ ? ✓ ✗",  # beta has none
        "sum&keyword=axis&dtype=float64,bool": "◐ ◐ ? ✗",  # a dtype that it does not take hides no gap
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
    expect(page.locator("#leaders")).to_contain_text("only a GPU can judge is skipped: cupy-mock")


def test_a_gap_reads_as_its_condition_and_has_a_link_and_a_reproducer_in_the_dtype(page, sums):
    visit(page, f"{sums}#api=sum&keyword=axis&dtype=float64")
    page.get_by_text("Gives wrong values when axis= is an empty tuple, in int8, float64").first.click()
    page.reload()
    gap = page.locator(".gap").first
    expect(gap).to_contain_text("Required, in our words: What sum/values requires.")
    assert gap.get_by_role("link", name="sum/values").get_attribute("href") == "https://example.org/page"
    gap.get_by_role("button", name="Copy").click()
    expect(gap.get_by_role("button")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == "import numpy as xp\n\nout = xp.sum(x, axis=())  # float64\n"
    assert "Does not take keepdims=" in texts(page, "h4 ~ .gap b")


def test_answers_follow_defaults_extensions_edges_and_the_eager_run(page, several):
    for question, answers in {
        "astype&libraries=jax.numpy": "◐",
        "astype&keyword=copy&libraries=jax.numpy": "✓",
        "linalg.svd&libraries=jax.numpy,sparse": "- ✗",  # one run had the extension disabled
        "take&dtype=int8&libraries=torch,torch-compiled": "◐ ◐",
        "sum&libraries=mlx.core-compiled": "?",  # it has no eager run
        "nonzero&libraries=torch,torch-compiled": "✓ ✗",
        "uint16&libraries=torch": "✗",
        "__complex__&libraries=torch": "◕",
        "__complex__&libraries=torch&inputs=ordinary": "✓",
    }.items():
        visit(page, f"{several}#api={question}")
        assert marks(page).replace(UNTESTED, "-") == answers, question
    visit(page, f"{several}#api=take&libraries=torch-compiled")
    assert texts(page, ".tag") == ["seen eagerly"]
    visit(page, f"{several}#api=sum&keyword=none&libraries=jax.numpy")
    expect(page.locator("#view-api")).to_contain_text(
        "Also failed by such calls, but not counted: 1 recommendation."
    )


def test_a_gap_is_listed_once_with_ordinary_ones_first_and_always_has_a_reproducer(page, several):
    visit(page, f"{several}#api=sort&libraries=sparse")
    assert texts(page, ".gap b") == ["Does not take descending=", "Gives wrong values"]
    assert texts(page, ".gap:last-of-type .tag") == ["edge"]
    page.get_by_text("Does not take descending=").click()
    assert sorted(texts(page, ".gap:first-of-type .rule a")) == ["sort/descending", "sort/signature"]
    page.get_by_text("Gives wrong values").click()
    expect(page.locator(".repro")).to_contain_text(LONG)


def test_what_belongs_to_a_wrapped_array_is_apart(page, several):
    visit(page, f"{several}#libraries=array_api_compat.torch&only=gaps")
    assert texts(page, "#leaders li small") == ["Its own functions: 1 and 1 of 2."]
    assert rows(page) == ["take", "__complex__"]
    assert texts(page, "#matrix .group")[-1].startswith("† Of the wrapped array")
    page.locator("#matrix td a").last.click()
    expect(page.locator(".opened")).to_contain_text("belongs to torch’s own array")  # noqa: RUF001


def test_the_lists_of_safe_apis_compiled_gaps_gpus_and_disputed_clauses(page, several):
    visit(page, f"{several}#libraries=torch,array_api_compat.torch")
    page.get_by_role("link", name="Safe APIs").click()
    expect(page.locator("#safe-count")).to_contain_text("2 work on ordinary inputs and 1 conform in full")
    assert (texts(page, "#safe-full a"), texts(page, "#safe-edges a")) == (["sum"], ["__complex__"])
    page.get_by_role("link", name="Compiled").click()
    expect(page.get_by_text("None of the chosen libraries").first).to_be_visible()
    visit(page, f"{several}#compiled")
    assert texts(page, ".names a") == ["sum", "nonzero"]  # not take, which fails eagerly
    page.get_by_role("link", name="sum", exact=True).click()
    expect(page.locator(".repro")).to_contain_text("compiled(f)")
    visit(page, f"{several}#gpu")
    expect(page.locator("#view-gpu .caution")).to_contain_text("Only these ran on a GPU: torch-gpu.")
    assert texts(page, ".card summary")[0] == "Not in torch: 1 gap in 1 API, 1 on ordinary inputs."
    page.get_by_text("With clauses that only a GPU can judge: 1 API.").click()
    assert texts(page, ".card:last-of-type .names a") == ["sort"]
    visit(page, f"{several}#disputed")
    assert texts(page, ".answer h3") == ["__complex__/nan"]
    expect(page.locator("#view-disputed .answer")).to_contain_text("3 of 3 fail edge: jax, sparse, torch.")


def test_the_cautions_follow_the_choice_of_libraries(page, several):
    def named():
        return [caution.partition(": ")[2] for caution in texts(page, ".caution")]

    for view in ("", "scores&"):
        visit(page, f"{several}#{view}")
        assert named() == ["torch-compiled.", "mlx.core-compiled.", "cupy-mock."]
        visit(page, f"{several}#{view}libraries=torch")
        assert named() == []
        page.locator("#libraries summary").click()
        page.get_by_label("cupy-mock 1.0").check()
        assert named() == ["cupy-mock."]
        page.keyboard.press("Escape")
    visit(page, f"{several}#gpu&libraries=cupy-mock")
    assert texts(page, ".caution")[0].startswith("None of the chosen runs was made on a GPU. What")


def test_versions_of_the_standard_are_a_caution_only_if_the_chosen_differ(page, tmp_path):
    paths = [tmp_path / f"{index}.json" for index in range(3)]
    for path, name, version in zip(
        paths, ("a'<b>", "b", "c"), ("2024.12", "2025.12", "2025.12"), strict=True
    ):
        library = {"module": name, "version": "1.0"}
        write_report(Report(version, 0, library, results=[result("sum/values")]), path)
    address = page_of(paths, tmp_path)
    visit(page, f"{address}#libraries=a'<b>,c")
    assert texts(page, ".caution") == [
        "The libraries were held to different versions of the standard: a'<b> to 2024.12, c to 2025.12."
    ]
    visit(page, f"{address}#libraries=b,c")
    assert texts(page, ".caution") == []


def test_findings_are_linked_only_where_they_are_published(page, several, address):
    relative = "a[href]:not([href^='#'], [href^='https:'])"
    visit(page, several)
    assert {link.get_attribute("href") for link in page.locator(relative).all()} == {"findings/torch.md"}
    visit(page, address)
    assert page.locator(relative).count() == 0


def test_a_report_of_the_first_release_opens_whole(page, tmp_path):
    address, results = page_of([RELEASED], tmp_path), json.loads(RELEASED.read_text())["results"]
    visit(page, f"{address}#api=sort&library=numpy&keyword=descending")
    assert marks(page) == "✗"
    shown = page.locator(".opened").text_content()
    for each in results:
        assert (each["reason"] or each["clause"]) in shown
    page.get_by_text("Does not take descending=").first.click()
    expect(page.locator(".repro").first).to_contain_text("descending=True")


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
