"""Takes a picture of a results page: python benchmarks/screenshot.py PAGE.html OUT.png"""

import argparse
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def find_chromium():
    names = [os.environ.get("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"]
    return next((path for name in names if name and (path := shutil.which(name))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=OFFLINE)
        yield browser
        browser.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("picture", type=Path)
    parser.add_argument("--width", type=int, default=1280)
    parser.add_argument("--height", type=int, default=1250)
    parser.add_argument("--dark", action="store_true")
    parser.add_argument("--at", default="", help="a view such as accuracy, or api=astype&library=numpy")
    options = parser.parse_args()
    if not options.page.is_file():
        parser.error(f"there is no file {options.page}")
    if not find_chromium():
        parser.error("Chromium is not on PATH. Install it, or name it in CHROMIUM.")
    with chromium() as browser:
        page = browser.new_page(
            viewport={"width": options.width, "height": options.height},
            color_scheme="dark" if options.dark else "light",
        )
        page.goto(f"{options.page.resolve().as_uri()}#{options.at}")
        page.wait_for_selector("html[data-ready]", state="attached")
        page.screenshot(path=options.picture)


if __name__ == "__main__":
    main()
