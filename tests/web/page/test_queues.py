import re

import pytest
from playwright.sync_api import expect

from graffiti_ray.document import Document
from tests.support.browser import click, fits, press, row, says, shows, type_tags
from tests.support.cli import posts
from tests.support.filled_store import filled_store
from tests.support.serving import as_documents, stored_tags

FIRST, SECOND = "Baking a loaf", "A comet by telescope"


@pytest.fixture
def queue(local, page):
    """The page at the first of three untagged documents."""
    older = [Document(f"https://old.example/{t}", t, tags=[t]) for t in ("javascript", "security")]
    filled_store(local.path, older, "/older")
    page.goto(local.url)
    shows(page, FIRST)
    return page


def test_review_by_keyboard(local, queue):
    expect(queue.locator(".text mark.mention")).to_have_text(["baking"])
    expect(queue.locator(".card h1 mark.mention")).to_have_text(["Baking"])
    press(queue, "a")
    says(queue, "Saved: accepted baking")
    press(queue, "r")
    says(queue, "Saved: rejected")
    press(queue, "t g a r")
    expect(queue.locator("[role=option]")).to_contain_text(["gar", "gardening"])
    press(queue, "Tab Enter j")
    shows(queue, SECOND)
    press(queue, "u")
    says(queue, "Undone: accepted gardening")
    shows(queue, FIRST)
    press(queue, "j 1 t C + + , P Y T H O N Enter")
    says(queue, "Saved: accepted C++, python")
    tags = stored_tags(local.path)
    assert (tags["bread"], tags["sky"]) == (["baking"], ["C++", "astronomy", "python"])


def test_a_typed_tag_is_saved_as_typed(local, queue):
    type_tags(queue, "java")
    expect(queue.locator("[role=option]")).to_contain_text(["java", "javascript"])
    press(queue, "Enter")
    says(queue, "Saved")
    assert stored_tags(local.path)["bread"] == ["java"]


def test_an_undone_typo_is_forgotten(local, queue):
    type_tags(queue, "securty")
    press(queue, "Enter")
    says(queue, "Saved")
    click(queue, "Undo")
    says(queue, "Undone")
    expect(row(queue, "securty")).to_have_count(0)
    type_tags(queue, "secur")
    expect(queue.locator("[role=option] bdi")).to_have_text(["secur", "security"])


def test_a_list_is_completed_and_undone_as_one(local, queue):
    type_tags(queue, "python, java, secur")
    press(queue, "Enter")
    says(queue, "Saved")
    assert stored_tags(local.path)["bread"] == ["java", "python", "security"]
    click(queue, "Undo")
    says(queue, "Undone")
    assert stored_tags(local.path)["bread"] == []


def test_what_was_typed_is_saved_on_going_on(local, queue):
    type_tags(queue, "rye")
    queue.locator("#next").click()
    shows(queue, SECOND)
    expect(queue.get_by_label("Add a tag")).to_have_value("")
    tags = stored_tags(local.path)
    assert (tags["bread"], tags["sky"]) == (["rye"], [])


@pytest.mark.parametrize("pause_ms", [0, 150])
def test_a_double_click_decides_one_document(local, queue, pause_ms):
    button = queue.get_by_role("button", name="Accept 1 likely tag")
    button.hover()
    for clicks in (1, 1 if pause_ms else 2):  # two taps on a phone may each count as the first
        queue.mouse.down(click_count=clicks)
        queue.mouse.up(click_count=clicks)
        queue.wait_for_timeout(pause_ms)
    shows(queue, SECOND)
    expect(button).to_be_enabled()
    tags = stored_tags(local.path)
    assert (tags["bread"], tags["sky"]) == (["baking"], [])


def test_two_failed_saves_leave_a_tag_undecided(queue):
    held = []
    queue.route("**/api/feedback-batch", lambda route: held.append(route))
    click(queue, "Accept baking")
    click(queue, "Reject baking")
    expect(row(queue, "baking")).to_have_class(re.compile("rejected"))
    for number in range(2):
        while len(held) <= number:
            queue.wait_for_timeout(10)
        held[number].abort()
    expect(queue.locator("#banner")).to_contain_text("Not saved: removed baking")
    expect(queue.locator("[aria-pressed=true]")).to_have_count(0)
    expect(queue.locator("#undo")).to_be_disabled()


def test_a_failed_load_is_tried_again(local, page):
    page.route("**/api/queue*", lambda route: route.abort(), times=1)
    page.goto(local.url)
    expect(page.get_by_text("The server does not answer")).to_be_visible()
    shows(page, FIRST)


def test_the_size_of_the_queue_holds_still(local, page):
    filled_store(local.path, as_documents(posts(42, seed=9, tagged=False)), "/more")
    page.goto(local.url)
    for place in range(1, 14):
        expect(page.locator("#position")).to_have_text(f"{place} of 45")
        expect(page.locator(".card h1")).to_be_visible()
        press(page, "1 j")
    expect(page.locator("#untagged-count")).to_have_text("32")
    expect(page.locator("#position")).to_have_text("14 of 45")


def test_the_next_card_knows_what_was_taught_and_the_one_in_hand_holds_still(local, page):
    words = ["rook", "bishop", "knight", "pawn", "gambit", "checkmate", "castling", "endgame"]
    games = [
        Document(f"https://games.example/{n}", f"Game {n}", page=" ".join(words[n:] + words * 2))
        for n in range(5)
    ]
    for number, game in enumerate(games):
        game.date = f"204{9 - number}-01-01"
    filled_store(local.path, games, "/games")
    page.goto(local.url)
    for number in range(4):
        shows(page, f"Game {number}")
        before = page.locator(".tags bdi").all_inner_texts()
        type_tags(page, "chess")
        press(page, "Enter")
        expect(page.locator("#untagged-count")).to_have_text(str(7 - number))
        assert page.locator(".tags bdi").all_inner_texts()[: len(before)] == before
        page.locator("#next").click()
    shows(page, "Game 4")
    expect(page.locator(".tags bdi").first).to_have_text("chess")


def test_the_least_sure_come_first_on_request(local, page):
    odd = Document("https://odd.example/", "Zither tuning", page="plectrum", date="2001-01-01")
    filled_store(local.path, [odd, *as_documents(posts(20, seed=9, tagged=False))], "/more")
    page.goto(local.url)
    shows(page, FIRST)
    page.get_by_label("Order").select_option("least sure")
    shows(page, "Zither tuning")
    for place in range(1, 25):
        expect(page.locator("#position")).to_have_text(f"{place} of 24")
        press(page, "j")
    expect(page.get_by_text("You decided on 0 of 24 documents")).to_be_visible()


def test_a_mistagged_document_is_corrected(local, page):
    page.goto(f"{local.url}#doubtful")
    shows(page, "Soil compost mulch")
    click(page, "Remove databases")
    click(page, "Accept 1 likely tag")
    says(page, "Saved: accepted gardening")
    expect(page.get_by_text("That was the last one")).to_be_visible()
    assert stored_tags(local.path)["wrong"] == ["gardening"]


def test_accepting_in_bulk_and_undoing_it(local, queue):
    click(queue, "Accept in bulk")
    press(queue, "Home")
    expect(queue.locator("#bulk-summary")).to_contain_text("3 tags for 3 documents")
    press(queue, "Enter")
    expect(queue.get_by_text("Every document has a tag")).to_be_visible()
    assert stored_tags(local.path)["markup"] == ["cycling"]
    click(queue, "Undo")
    expect(queue.locator("#position")).to_have_text("1 of 3")


def test_markup_stays_text_and_nothing_comes_from_elsewhere(local, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(local.url)
    shows(page, FIRST)
    press(page, "j j")
    shows(page, "<img src=x")
    assert fits(page)
    page.get_by_role("link", name="Documents").click()
    expect(page.locator(".listing .title").nth(2)).to_contain_text("<img src=x")
    assert page.locator("main img").count() == 0
    assert fits(page)
    assert all(url.startswith(local.url) for url in asked)


def test_the_page_asks_for_the_token(serve, store_path, page):
    page.goto(serve(store_path, token="t" * 16).url)
    for token, after in (("wrong", "That is not the token."), ("t" * 16, "1 of 3")):
        page.locator("#token").fill(token)
        press(page, "Enter")
        expect(page.get_by_text(after)).to_be_visible()
