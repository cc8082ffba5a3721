import time

from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.crawl.pages import put_page, waiting_links
from graffiti_ray.document import Document
from graffiti_ray.store.checking import check_documents
from graffiti_ray.store.pending import next_pending, point_to_shard
from graffiti_ray.store.records import Fetch
from graffiti_ray.store.removal import remove_documents

URL = "https://a.test/post"


def links(registry):
    with registry.documents.reading() as view:
        return list(waiting_links(view))


def test_an_older_write_that_arrives_late_loses(registry):
    registry.read([Document(URL, "New", tags=["new"])], version=5)
    registry.read([Document(URL, "Old", tags=["old"])], version=4)
    assert registry.export() == [Document(URL, "New", tags=["new"])]


def test_a_tombstone_stops_replays_and_feeds_but_not_a_later_add(registry):
    registry.read([Document(URL, page="private words")], version=1)
    with registry.documents.editing() as edit:
        remove_documents(edit, [edit.find(URL)], 2)
    assert registry.read([Document(URL)], version=1) == ["outdated"]
    assert registry.read([Document(URL)], "feed", version=3) == ["outdated"]
    assert registry.export() == []

    assert registry.read([Document(URL)], version=4) == ["added"]
    assert registry.export() == [Document(URL)]


def test_a_folder_retires_what_is_gone_and_follows_a_rename(registry, tmp_path):
    def file(name, text, *tags):
        return Document(page=text, tags=list(tags), path=str(tmp_path / "blog" / name))

    folder = {"kind": "folder", "name": str(tmp_path / "blog")}
    registry.read([file("a.md", "About ray"), file("b.md", "About lmdb")], **folder)
    registry.write(str(tmp_path / "blog/a.md"), "ray", target=str(tmp_path / "blog/a.md"))

    assert registry.read([file("c.md", "About ray", "ray")], **folder) == ["updated"]
    (kept,) = registry.export()
    assert (kept.path, kept.states) == (str(tmp_path / "blog/c.md"), {"ray": "written"})


def test_a_file_never_removes_a_document_and_keeps_it_alive_for_an_app(registry):
    registry.read([Document(URL)])
    registry.read([Document(URL)], "app", "linkding:http://localhost")
    registry.read([])
    registry.read([], "app", "linkding:http://localhost")
    assert len(registry.export()) == 1


def test_private_in_any_source_is_private(registry):
    registry.read([Document(URL, private=True)])
    registry.read([Document(URL)], name="/other.html")
    assert registry.export()[0].private


def test_a_dead_link_waits_ever_longer_and_a_page_outlasts_its_bookmark(registry):
    bookmark = [Document(URL, description="My note")]
    pauses = []
    for _ in range(2):
        registry.read(bookmark, fetch=True, retry=True)
        (link,) = links(registry)
        with registry.documents.editing() as edit:
            put_page(edit, link, Fetch("dead", "HTTP 404"))
            put_page(edit, link, Fetch("dead", "HTTP 404"))
            pauses.append(round((edit.find(URL).fetch.retry_at - time.time()) / 3600))
        registry.read(bookmark, fetch=True)
        assert links(registry) == []
    assert pauses == [1, 4]

    registry.read(bookmark, fetch=True, retry=True)
    (link,) = links(registry)
    with registry.documents.editing() as edit:
        put_page(edit, link, Fetch("ok"), "Its title", "The page")
    registry.read(bookmark, fetch=True, retry=True)
    assert links(registry) == []
    assert registry.export() == [Document(URL, "Its title", "My note", "The page")]


def test_words_of_an_outdated_text_are_refused(registry):
    registry.read([Document(URL, page="first")])
    with registry.documents.reading() as view:
        (first,) = next_pending(view, 0, 1, 0)
    registry.read([Document(URL, page="second")])
    with registry.documents.editing() as edit:
        point_to_shard(edit, "head/0", [(first.id, first.digest)])
        (second,) = next_pending(edit, 0, 1, 0)
        point_to_shard(edit, "head/0", [(second.id, second.digest)])
        assert next_pending(edit, 0, 1, 0) == []


def test_each_pending_document_is_dealt_to_one_worker(registry):
    registry.read([Document(page=str(number)) for number in range(10)])
    with registry.documents.reading() as view:
        dealt = [
            [document.id for document in next_pending(view, worker, 3, 0)] for worker in range(3)
        ]
    assert dealt == [[0, 3, 6, 9], [1, 4, 7], [2, 5, 8]]


entries = st.builds(
    Document,
    url=st.sampled_from([URL, URL + "?utm_source=feed", "http://b.test"]),
    title=st.sampled_from(["", "Short", "A longer one"]),
    description=st.sampled_from(["", "One", "Two"]),
    tags=st.lists(st.sampled_from(["ray", "Ray", "lmdb"]), max_size=1),
    date=st.sampled_from([None, "2024-01-01", "2024-02-02"]),
)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(entries, max_size=6), st.randoms())
def test_feed_entries_in_any_order_and_twice_give_one_result(new_registry, entries, rng):
    once, replayed = new_registry(), new_registry()
    once.read(entries, "feed")
    replayed.read(rng.sample(entries * 2, len(entries) * 2), "feed")
    assert replayed.export() == once.export()
    assert replayed.fingerprint() == once.fingerprint()
    with replayed.documents.reading() as view:
        assert list(check_documents(view)) == []
