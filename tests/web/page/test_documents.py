from playwright.sync_api import expect

from graffiti_ray.document import Document
from graffiti_ray.store.records import Fetch
from tests.support.browser import click, press, row, says, shows
from tests.support.filled_store import filled_store
from tests.support.serving import stored_tags


def listed(page):
    return page.locator(".listing .title")


def test_a_decision_is_found_again_and_changed(local, page):
    page.goto(local.url)
    click(page, "Accept baking")
    says(page, "Saved")
    page.reload()
    page.get_by_role("link", name="Documents").click()
    expect(page.locator("#found")).to_have_text("244 documents")
    page.get_by_label("State").select_option("decided")
    expect(listed(page)).to_have_text(["🍞 Baking a loaf"])
    listed(page).click()
    expect(page.get_by_role("button", name="Keep baking", pressed=True)).to_be_visible()
    click(page, "Remove baking")
    says(page, "Saved: removed baking")
    page.get_by_role("link", name="← Documents").click()
    expect(page.locator(".listing .chip.rejected")).to_have_text(["baking"])
    assert stored_tags(local.path)["bread"] == []


def test_search_and_filters(local, page):
    with local.service.store.documents.editing() as edit:
        record = edit.find("https://new.example/sky")
        record.fetch = Fetch("dead", "HTTP 404")
        edit.save(record)
    page.goto(f"{local.url}#documents")
    click(page, "Show more")
    expect(listed(page)).to_have_count(100)
    page.get_by_label("Search").fill("MULCH wrong")
    expect(listed(page)).to_have_text(["Soil compost mulch"])
    page.get_by_label("Tag", exact=True).fill("gardening")
    expect(page.locator("#found")).to_have_text("No document matches.")
    page.get_by_label("Tag", exact=True).fill("")
    page.get_by_label("Search").fill('"document.title bicycle')
    expect(page.locator("#found")).to_have_text("No document matches.")
    page.get_by_label("In texts too").check()
    expect(listed(page)).to_contain_text(["<img"])
    page.goto(f"{local.url}#documents?state=dead")
    expect(page.locator(".listing li")).to_contain_text(["Page not read: HTTP 404"])


def test_a_document_is_removed(local, page):
    page.goto(f"{local.url}#documents?state=untagged")
    page.get_by_role("link", name="A comet by telescope").click()
    click(page, "Remove document")
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("#found")).to_have_text("2 documents")
    expect(listed(page)).to_have_count(2)
    assert "sky" not in stored_tags(local.path)


def test_what_graffiti_wrote_waits_for_review(local, page):
    states = {"cycling": "written", "python": "written"}
    written = Document("https://a.example/tour", "A tour", page="saddle pedal gear", states=states)
    filled_store(local.path, [written], "/export.jsonl")
    page.goto(local.url)
    page.get_by_role("link", name="Unreviewed 1").click()
    shows(page, "A tour")
    expect(row(page, "cycling")).to_contain_text("by Graffiti")
    click(page, "Remove python")
    press(page, "Enter")
    says(page, "Saved: accepted cycling")
    assert stored_tags(local.path)["tour"] == ["cycling"]
    expect(page.locator("#written-count")).to_have_count(0)
