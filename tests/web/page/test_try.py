from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from graffiti_ray.settings.crawl import FetchSettings
from graffiti_ray.store.layout import Store
from tests.support.browser import click, fits, row, says
from tests.support.serving import BREAD, stored_tags

ARTICLE = f"{BREAD} " * 6
BLOG = f"""<!doctype html><title>Weekend</title>
<aside class="sidebar"><article>Teaser: a telescope shows the comet</article></aside>
<div class="post"><h1>Weekend</h1><p>{ARTICLE}</p><p id="aside">Then we rode a bicycle.</p></div>
<div id="comments" class="comments"><article>First! Python rules</article></div>"""


def try_out(page, server, typed):
    if not page.url.startswith(server.url):
        page.goto(f"{server.url}#try")
    page.get_by_label("Try any text or URL").fill(typed)
    click(page, "Suggest tags")


def stored(server, url):
    with Store(server.path).documents.reading() as view:
        return view.document(view.find(url))


@pytest.fixture
def bookmarklet(local, page):
    """Clicks it on a blog post, after selecting an element, and gives the tab that opens."""
    page.goto(f"{local.url}#try")
    script = unquote(page.locator("#bookmarklet").get_attribute("href").removeprefix("javascript:"))
    page.route("https://blog.test/*", lambda r: r.fulfill(body=BLOG, content_type="text/html"))
    page.goto("https://blog.test/weekend")

    def run(selected=None):
        if selected:
            page.locator(selected).select_text()
        with page.context.expect_page() as opened:
            page.evaluate(script)
        return opened.value

    return run


def test_a_stored_url_shows_its_tags_and_decisions(local, page):
    url = "https://blog.example/wrong"
    local.post("/api/feedback", url=url, accept=["soil"], reject=["python"])
    try_out(page, local, url)
    expect(page.get_by_text("This document is in your collection")).to_be_visible()
    expect(row(page, "databases")).to_be_visible()
    expect(page.get_by_role("button", name="Reject python", pressed=True)).to_be_visible()
    for tag in ("soil", "databases"):
        page.get_by_role("button", name=f"Keep {tag}").dblclick()
        says(page, f"Saved: accepted {tag}")
    assert stored_tags(local.path)["wrong"] == ["databases", "soil"]
    click(page, "Remove soil")
    says(page, "Saved: removed soil")


def test_undoing_leaves_nothing_of_a_pasted_text(local, page):
    before = stored_tags(local.path)
    try_out(page, local, BREAD)
    for _ in range(2):
        click(page, "Accept baking")
        says(page, "Saved")
        assert stored_tags(local.path) == before | {BREAD: ["baking"]}
        click(page, "Undo")
        says(page, "Undone")
        assert stored_tags(local.path) == before
        expect(page.get_by_text("Nothing is stored until")).to_be_visible()


def test_the_bookmarklet_brings_the_article(local, bookmarklet):
    tab = bookmarklet()
    expect(tab.locator(".tags bdi").first).to_have_text("baking")
    expected = local.post("/api/suggest", html=BLOG, explain=True)["text"]
    assert tab.locator(".text").inner_text() == expected
    assert (BREAD in expected, "Teaser" in expected, "First!" in expected) == (True, False, False)


def test_a_tag_accepted_on_a_selection_goes_to_the_whole_page(local, bookmarklet):
    tab = bookmarklet("#aside")
    expect(tab.locator(".text")).to_have_text("Then we rode a bicycle.")
    click(tab, "Accept cycling")
    says(tab, "Saved")
    document = stored(local, "https://blog.test/weekend")
    assert (BREAD in document.text, document.tags, document.private) == (True, ["cycling"], True)


def test_a_url_with_a_key_is_private_and_no_answer_shows_it(serve, store_path, site, page):
    server = serve(store_path, fetching=FetchSettings(allow_hosts=("127.0.0.1",)))
    url, answers = f"{site.url}/bread?api_key=hunter2", []
    page.on("response", lambda response: answers.append(response))
    try_out(page, server, url)
    click(page, "Accept baking")
    says(page, "Saved")
    assert stored(server, url).private
    assert "hunter2" not in str(
        [server.get("/api/documents"), server.post("/api/suggest", url=url)]
    )
    click(page, "Undo")
    says(page, "Undone")
    assert not any("hunter2" in answer.text() for answer in answers if answer.request.post_data)


def test_errors_are_in_plain_words_and_a_huge_paste_is_read(local, page):
    try_out(page, local, "https://nowhere.example/")
    expect(page.locator("#try-card")).to_have_text(
        "Cannot read that page (the server runs with --no-fetch): give its text instead."
    )
    try_out(page, local, f"{BREAD} " * 12_000)
    expect(page.locator(".tags bdi").first).to_have_text("baking")
    assert fits(page)
