import random
import re
from html import escape

import pytest
from playwright.sync_api import expect

from graffiti_ray.operations.adding import add
from graffiti_ray.operations.reading import SourceOptions, open_sources
from graffiti_ray.store.layout import Store, create_store
from tests.support.browser import click, fits, says
from tests.support.cli import TOPICS, graffiti, posts
from tests.support.filled_store import filled_store
from tests.support.serving import as_documents, serving
from tests.support.stores import train_in_process


def write_bookmarks(path, records):
    lines = (
        f'<DT><A HREF="{r["url"]}" TAGS="{",".join(r["tags"])}">{escape(r["title"])}</A>\n'
        f"<DD>{escape(' '.join(r['text'].split()))}\n"
        for r in records
    )
    path.write_text(f"<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n{''.join(lines)}</DL><p>\n")
    return path


def tags_in(text):
    found = re.findall(r'HREF="([^"]+)"[^>]*TAGS="([^"]+)"', text)
    return {url: tags.split(",") for url, tags in found}


def downloaded(page, name):
    with page.expect_download() as download:
        click(page, name)
    return download.value.suggested_filename, download.value.path().read_text()


@pytest.fixture
def bookmarks(tmp_path):
    """A trained store on a file of 120 tagged bookmarks and 5 untagged ones."""
    path = write_bookmarks(tmp_path / "marks.html", posts(120) + posts(5, seed=1, tagged=False))
    create_store(tmp_path / "store")
    store = Store(tmp_path / "store")
    add(store, open_sources([str(path)], store.path, SourceOptions(fetch=False)), wait=False)
    train_in_process(store.path)
    return store


def test_each_state_says_what_is_so_and_what_comes_next(serve, tmp_path, page):
    create_store(tmp_path / "store")
    page.goto(serve(tmp_path / "store").url)
    expect(page.get_by_role("heading", name="No documents yet")).to_be_visible()
    expect(page.get_by_text("graffiti add SOURCE")).to_be_visible()
    store = filled_store(tmp_path / "store", as_documents(posts(30)))
    expect(page.get_by_role("heading", name="No model yet")).to_be_visible()
    expect(page.get_by_role("button", name="Train now")).to_be_visible()
    filled_store(store.path, as_documents(posts(1, seed=1, tagged=False)), "/more")
    page.reload()
    expect(page.get_by_text("No suggestions for this one")).to_be_visible()
    train_in_process(store.path)
    expect(page.locator(".tags .score").first).to_be_visible()
    expect(page.locator(".strip")).to_have_count(0)


def test_from_an_untagged_export_to_a_tagged_copy(tmp_path, page):
    rng, records = random.Random(0), posts(90, tagged=False)
    for record in records:
        topic = rng.choice(["baking", "astronomy", "cycling"])
        words = rng.sample(TOPICS[topic].split(), 3)
        record.update(title=f"{topic.title()}: {words[0]}", text=f"On {topic}, {', '.join(words)}.")
    original = write_bookmarks(tmp_path / "marks.html", records).read_text()
    graffiti("run", "marks.html", "--no-fetch", cwd=tmp_path)
    with serving(tmp_path / ".graffiti", "--no-fetch", settings="") as server:
        page.goto(server.url)
        click(page, "Tick none")
        page.get_by_label("Use astronomy").check()
        page.get_by_label("Name for baking").fill("oven-work")
        page.get_by_label("Tags of your own").fill("cycling, opera")
        assert fits(page)
        click(page, "Use 4 tags")
        page.get_by_role("button", name=re.compile(r"Accept \d likely")).click()
        says(page, "Saved")
        page.get_by_role("link", name="Apply").click()
        click(page, "Apply both")
        name, copy = downloaded(page, "Download the copy")
        expect(
            page.get_by_text("A browser adds every bookmark a second time").first
        ).to_be_visible()
    assert (name, (tmp_path / "marks.html").read_text()) == ("marks-tagged.html", original)
    tagged = tags_in(copy)
    assert len(tagged) > 60
    for record in records:
        topic = record["title"].partition(":")[0].lower().replace("baking", "oven-work")
        assert tagged.get(record["url"], [topic]) == [topic]


def test_reviewed_changes_are_applied_apart_and_undone(serve, bookmarks, page):
    server, copy = serve(bookmarks.path), bookmarks.path.with_name("marks-tagged.html")
    before = tags_in(copy.with_name("marks.html").read_text())
    server.post("/api/feedback", url="https://blog.example/1/0", accept=["mine"])
    page.goto(f"{server.url}#apply")
    expect(page.locator("#reviewed .chip")).to_have_text(["mine"])
    expect(page.locator("#unreviewed li")).to_have_count(4)
    assert fits(page)
    click(page, "Apply reviewed")
    expect(page.locator("#outcome")).to_contain_text("Wrote the tags of 1 document")
    assert tags_in(copy.read_text()) == before | {"https://blog.example/1/0": ["mine"]}
    click(page, "Apply unreviewed")
    expect(page.locator("#written-count")).to_have_text("4")
    for left in (1, 0):
        expect(page.locator(".runs li")).to_have_count(left + 1)
        page.get_by_role("button", name="Undo").first.click()
        expect(page.locator(".runs li")).to_have_count(left)
    expect(page.locator("#untagged-count")).to_have_text("4")
    assert not copy.exists() or tags_in(copy.read_text()) == before


def test_only_the_diff_that_was_shown_is_written(serve, bookmarks, page):
    server = serve(bookmarks.path)
    page.goto(f"{server.url}#apply")
    expect(page.locator("#unreviewed li")).to_have_count(5)
    server.post("/api/feedback", url="https://blog.example/1/0", accept=["mine"])
    click(page, "Apply unreviewed")
    expect(page.get_by_text("no longer those shown")).to_be_visible()
    expect(page.locator("#reviewed .chip")).to_have_text(["mine"])
    assert not bookmarks.path.with_name("marks-tagged.html").exists()


def test_a_source_that_takes_no_tags_is_downloaded_tagged(local, page):
    page.goto(f"{local.url}#apply")
    expect(page.get_by_text("None of your sources can take tags")).to_be_visible()
    page.get_by_label("With the likely tags").check()
    _, copy = downloaded(page, "Bookmarks (HTML)")
    assert tags_in(copy)["https://new.example/bread"] == ["baking"]
