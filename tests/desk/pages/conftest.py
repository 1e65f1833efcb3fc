"""Chromium. No page may log an error or ask another host for anything."""

import pytest
from playwright.sync_api import expect, sync_playwright

from stack.server import find_program
from tests.conftest import skip_if_missing

# Each window would otherwise load an address bar that nobody sees, in a process of its own.
_SPARING = [
    "--disable-gpu",
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,PaintHolding",
]


@pytest.fixture(scope="module")
def browser():
    with skip_if_missing():
        program = find_program("chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_SPARING)


@pytest.fixture
def visit(browser):
    contexts, faults = [], []

    def visit(address, locale="en-US", **options):
        contexts.append(browser.new_context(base_url=str(address), locale=locale, **options))
        page = contexts[-1].new_page()
        ours = (str(address), "data:")
        page.on("request", lambda asked: asked.url.startswith(ours) or faults.append(asked.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.goto(str(address))
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
