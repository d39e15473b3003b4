"""Makes a results page, opens it and reads it."""

from array_api_tests.cli import main

UNTESTED = "\N{EN DASH}"


def page_of(reports, folder):
    assert main(["compare", *map(str, reports), "-o", str(folder / "page.html")]) == 0
    return (folder / "page.html").as_uri()


def visit(page, address):
    page.goto(address)
    page.wait_for_selector("html[data-ready]", state="attached")


def texts(page, selector):
    return page.locator(f"{selector}:visible").all_inner_texts()


def rows(page):
    return texts(page, "#matrix th[scope=row]")


def marks(page):
    return " ".join(mark[0] for mark in texts(page, ".answer .mark"))
