import shutil
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.cli import graffiti, json_lines
from tests.support.serving import BREAD, NO_TRAINING, serving

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs a browser: no `chromium` is on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def page(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    page, errors = context.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    context.close()
    assert errors == []


def press(page, keys, saved):
    for key in keys.split():
        page.keyboard.press(key)
    expect(page.locator("#toast")).to_contain_text(saved)


def exported_tags(server):
    documents = json_lines(graffiti("export", "--store", server.path).stdout)
    return {document["url"].rpartition("/")[2]: document["tags"] for document in documents}


def test_review_by_keyboard_is_in_the_export_after_a_kill(server, page):
    page.goto(server.url)
    title = page.locator(".card h1")
    expect(title).to_have_text("🍞 Baking a loaf")
    expect(page.locator(".text mark.mention")).to_have_text(["baking"])
    expect(title.locator("mark.mention")).to_have_text(["Baking"])
    press(page, "a", "Saved: accepted baking")
    press(page, "r", "Saved: rejected")
    press(page, "t g a r", "Saved: rejected")
    expect(page.get_by_role("option").first).to_contain_text("gardening")
    press(page, "Enter", "Saved: accepted gardening")
    press(page, "j", "Saved")
    expect(title).to_have_text("A comet by telescope")
    press(page, "u", "Undone: accepted gardening")
    expect(title).to_have_text("🍞 Baking a loaf")
    press(page, "j 1", "Saved: accepted astronomy")
    press(page, "t C + + , P Y T H O N Enter", "Saved: accepted python")
    server.process.kill()

    tags = exported_tags(server)
    assert (tags["bread"], tags["markup"]) == (["baking"], [])
    assert sorted(tags["sky"]) == ["C++", "astronomy", "python"]
    page.keyboard.press("j")
    page.keyboard.press("a")
    expect(page.locator("#banner")).to_contain_text("Not saved")
    expect(page.locator(".tags .accepted")).to_have_count(0)


def test_a_mistagged_document_is_corrected(server, page):
    page.goto(f"{server.url}#doubtful")
    expect(page.locator(".card h1")).to_have_text("Soil compost mulch")
    page.get_by_role("button", name="Remove databases").click()
    press(page, "Enter", "Saved: accepted gardening")
    expect(page.get_by_text("That was the last one")).to_be_visible()
    assert exported_tags(server)["wrong"] == ["gardening"]


def test_accepting_in_bulk_and_undoing_it(server, page):
    page.goto(server.url)
    expect(page.locator("#position")).to_have_text("1 of 3")
    page.keyboard.press("b")
    page.keyboard.press("Home")
    expect(page.locator("#bulk-summary")).to_contain_text("3 tags for 3 documents")
    press(page, "Enter", "Saved: accepted 3 tags")
    expect(page.get_by_text("Every document has a tag")).to_be_visible()
    assert exported_tags(server)["markup"] == ["cycling"]
    press(page, "u", "Undone")
    expect(page.locator("#position")).to_have_text("1 of 3")


def test_markup_stays_text_and_the_page_fits_a_phone(reader, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.set_viewport_size({"width": 340, "height": 640})
    page.goto(reader.url)
    expect(page.locator("#position")).to_have_text("1 of 3")
    page.keyboard.press("j")
    page.keyboard.press("j")
    expect(page.locator(".card h1")).to_contain_text("<img src=x")
    assert page.locator("main img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert all(url.startswith(reader.url) for url in asked)


def test_the_try_box_and_the_bookmarklet(reader, page):
    page.goto(f"{reader.url}#try")
    page.get_by_label("Try any text or URL").fill("A telescope shows the comet in orbit")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".tags bdi").first).to_have_text("astronomy")
    script = unquote(page.locator("#bookmarklet").get_attribute("href").removeprefix("javascript:"))

    page.goto("about:blank")
    page.set_content(f"<title>Weekend</title><nav>telescope</nav><main>{BREAD}</main>")
    with page.context.expect_page() as opened:
        page.evaluate(script)
    expect(opened.value.locator(".tags bdi").first).to_have_text("baking")
    expect(opened.value.locator(".text")).to_have_text(BREAD)


def test_the_page_asks_for_the_token(store_path, page):
    with serving(store_path, settings=f'{NO_TRAINING}[serve]\ntoken = "{"t" * 16}"') as server:
        page.goto(server.url)
        for token, after in (("wrong", "That is not the token."), ("t" * 16, "1 of 3")):
            page.locator("#token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(after)).to_be_visible()


def test_the_masters_commands_and_the_live_view(server, page):
    server.post("/api/feedback", text=BREAD, accept=["baking"])
    page.goto(f"{server.url}#workers")
    expect(page.locator("#system-state")).to_have_text("Not running")
    try:
        for name in ("Start", "Train", "Stop"):
            page.get_by_role("button", name=name).click(timeout=120_000)
            line = page.locator(".command", has_text=f"graffiti {name.lower()} at")
            expect(line).to_contain_text(": done", timeout=240_000)
            if name == "Start":
                expect(page.get_by_role("columnheader", name="Worker")).to_be_visible()
        expect(page.locator("#model-state")).to_have_text("Learnt from 242 documents")
    finally:
        graffiti("shutdown", "--store", server.path)
