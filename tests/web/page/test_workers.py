from itertools import count

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, fits
from tests.support.cli import graffiti
from tests.support.serving import BREAD

WORKER = {"name": "worker-0", "host": "head", "error": None, "tokenized": 7, "tags": {}}
SYSTEM = {"started": True, "hosts": ["head"], "workers": [WORKER], "pending": 0, "links": 0}
FEED = {"state": "crawling", "worker": "worker-0", "documents": 3, "queue": 0, "score": 0.25}


@pytest.fixture
def running(local, page):
    """The page, told of a started system that follows these feeds, without starting Ray."""
    followed = [
        FEED | {"tag": "long" * 45, "error": None},
        FEED | {"tag": "broken", "error": "feed: HTTP 500"},
    ]
    status, polls = local.get("/api/status") | {"followed": followed}, count()
    page.route(
        "**/api/status*",
        lambda route: route.fulfill(json=status | {"system": SYSTEM | {"links": next(polls)}}),
    )
    page.goto(f"{local.url}#workers")
    expect(page.locator("#system-state")).to_have_text("Running on 1 host")
    return followed


def test_the_live_view_can_be_read_and_selected(running, page):
    broken = page.locator("tr", has_text="broken")
    expect(broken.locator(".light.bad")).to_have_count(1)
    assert fits(page)
    assert page.get_by_text("+0.25").first.bounding_box()["x"] < page.viewport_size["width"]
    page.get_by_text("feed: HTTP 500").select_text()
    expect(page.get_by_role("button", name="Stop")).to_be_enabled()
    for feed in running:
        feed["state"] = "stopped"
    expect(page.get_by_role("button", name="Stop")).to_be_disabled()
    assert page.evaluate("String(getSelection())") == "feed: HTTP 500"


def test_a_server_that_has_gone_is_not_shown_as_running(local, running, page):
    page.unroute("**/api/status*")
    local.stop()
    expect(page.locator("#system-state")).to_have_text("Not connected")
    expect(page.locator(".light.on")).to_have_count(0)
    local.start()
    expect(page.locator("#system-state")).to_have_text("Not running")
    expect(page.locator("#banner")).to_be_hidden()


@pytest.mark.parametrize("page", ["desktop"], indirect=True)
def test_the_masters_commands(server, page):
    server.post("/api/feedback", text=BREAD, accept=["baking"])
    page.goto(f"{server.url}#workers")
    try:
        for name in ("Start", "Train", "Stop"):
            click(page, name)
            line = page.locator(".command", has_text=f"graffiti {name.lower()} at")
            expect(line).to_contain_text(": done", timeout=240_000)
        expect(page.get_by_role("columnheader", name="Worker")).to_be_visible()
        expect(page.get_by_role("button", name="Stop")).to_be_disabled()
        expect(page.locator("#figures")).to_contain_text("Model version2")
    finally:
        graffiti("shutdown", "--store", server.path)
