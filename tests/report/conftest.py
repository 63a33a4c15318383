import os
import shutil
from dataclasses import dataclass

import pytest
from playwright.sync_api import Page, sync_playwright


@dataclass
class Visit:
    page: Page
    requests: list
    errors: list

    @property
    def text(self):
        return " ".join(self.page.evaluate("document.body.textContent").split())

    def assert_sound(self):
        """What every page must do: stand alone, render whole, and fit the screen."""
        assert self.requests == []
        assert self.errors == []
        images = self.page.evaluate("[...document.images].map(i => [i.naturalWidth, i.alt])")
        assert all(width > 100 and alt for width, alt in images)
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert self.page.locator("merror").count() == 0
        for leak in ":::", "<%", "**", "&#", "?var:", " nan":
            assert leak not in self.prose

    @property
    def prose(self):
        """The text without the code that the page quotes."""
        return self.page.evaluate(
            """() => { const body = document.body.cloneNode(true);
                       body.querySelectorAll('pre, code, math, script').forEach(node => node.remove());
                       return body.textContent }"""
        )


@pytest.fixture(scope="package")
def visit():
    """Open a file in headless Chromium, on a phone's screen unless told otherwise."""
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=found)

        def open_page(path, width=360):
            page = browser.new_page(viewport={"width": width, "height": 740}, offline=True)
            seen = Visit(page, [], [])
            page.on(
                "request", lambda asked: asked.url == path.as_uri() or seen.requests.append(asked.url[:80])
            )
            page.on("console", lambda said: said.type == "error" and seen.errors.append(said.text))
            page.on("pageerror", seen.errors.append)
            page.goto(path.as_uri())
            page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
            return seen

        yield open_page
        browser.close()
