import shutil

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture
def open_page():
    """Opens a page, which must fetch nothing else."""
    requests = []

    def load(url):
        # The page must be safe by its escaping alone.
        page = browser.new_page(bypass_csp=True)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        return page

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield load
        browser.close()
    assert len(requests) == 1
