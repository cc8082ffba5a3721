import pytest
from playwright.sync_api import sync_playwright

from tests.support.browser import CHROMIUM, OFFLINE, SCREENS


@pytest.fixture(scope="module")
def browser():
    """Not for the session: meanwhile no other event loop can run on this thread."""
    if not CHROMIUM:
        pytest.skip("needs a browser: no `chromium` is on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(params=SCREENS)
def page(browser, request):
    context = browser.new_context(**SCREENS[request.param])
    context.set_default_timeout(30_000)
    errors = []
    context.on("weberror", lambda error: errors.append(error.error))
    yield context.new_page()
    context.close()
    assert errors == []
