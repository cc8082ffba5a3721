import pytest

from graffiti_ray.document import Document
from tests.support.linkding import TOKEN, FakeLinkding

NEWS = "https://example.org/news"
ITEMS = [
    ("Frost warning", "weather", "Cover the seedlings tonight."),
    ("Seed swap", "events", "Bring spare beans on Saturday."),
    ("New water tap", "plumbing", "The tap by the gate works again."),
]


@pytest.fixture
def linkding(monkeypatch):
    monkeypatch.setenv("LINKDING_TOKEN", TOKEN)
    with FakeLinkding() as app:
        yield app


def entry(number):
    title, tag, text = ITEMS[number]
    return Document(NEWS, title, text, tags=[tag], source_id=f"news-{number}")


def test_a_bookmark_whose_url_is_edited_keeps_what_was_written_and_rejected(user, linkding):
    bookmark = linkding.add("https://a.test/old", "Bread")
    user.apply(linkding.spec)
    user.review(bookmark["url"], "cake", "rejected")
    bookmark["url"] = "https://a.test/new"
    assert user.add(linkding.spec) == {"updated": 1}
    assert len(user.documents()) == 1
    assert user.states(bookmark["url"]) == {"ours": "written", "cake": "rejected"}
    user.undo()
    assert bookmark["tag_names"] == []


def test_bookmarks_that_differ_in_tracking_are_one_document_and_both_get_tags(user, linkding):
    twins = [linkding.add(f"https://a.test/?utm_source={name}", "Bread") for name in "ab"]
    user.apply(linkding.spec)
    assert [twin["tag_names"] for twin in twins] == [["ours"], ["ours"]]
    assert user.add(linkding.spec) == {"unchanged": 1, "repeated": 1}
    assert user.states("https://a.test/") == {"ours": "written"}


def test_items_of_a_saved_feed_that_share_a_link_stay_apart(user, tmp_path):
    items = "".join(
        f'<item><title>{title}</title><link>{NEWS}</link><guid isPermaLink="false">{tag}</guid>'
        f"<category>{tag}</category><description>{text}</description></item>"
        for title, tag, text in ITEMS
    )
    feed = tmp_path / "news.rss"
    feed.write_text(f'<rss version="2.0"><channel><title>News</title>{items}</channel></rss>')
    assert user.add(feed) == {"added": 3}
    assert user.add(feed) == {"unchanged": 3}
    assert [(d.title, *d.tags, d.text) for d in user.documents()] == ITEMS


def test_they_do_so_in_any_order_of_polls_and_their_shared_page_is_not_fetched(new_registry):
    one, other = new_registry(), new_registry()
    for registry, order in ((one, (0, 1, 2, 0)), (other, (2, 0, 2, 1))):
        for number in order:
            registry.read([entry(number)], "feed", "example.org", fetch=True)
        assert registry.documents.environment.count("links") == 0
    assert len(one.export()) == 3
    assert (one.export(), one.fingerprint()) == (other.export(), other.fingerprint())

    imported = new_registry()
    imported.read(one.export())
    assert imported.fingerprint() == one.fingerprint()


def test_one_article_on_two_sites_or_under_a_changing_id_is_one_document(registry):
    registry.read([Document(NEWS, "News", "Worth a read", source_id="1")], "feed", "one.test")
    registry.read([Document(NEWS, "News", "Worth a read", source_id="2")], "feed", "one.test")
    registry.read([Document(NEWS, "News", "My own note", source_id="3")], "feed", "two.test")
    assert len(registry.export()) == 1


@pytest.mark.parametrize(
    "link", ["/t?id=7&PHPSESSID={}", "/t;jsessionid={}?id=7", "/t?sid={}&id=7"]
)
def test_a_link_with_a_changing_session_is_one_document(registry, link):
    for session in ("a" * 32, "b" * 32):
        url = f"https://forum.test{link.format(session)}"
        registry.read([Document(url, "Thread", session, source_id=url)], "feed", "forum.test")
    assert len(registry.export()) == 1
