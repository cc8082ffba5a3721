from graffiti_ray.document import Document
from graffiti_ray.store.queries import document_query

URL = "https://a.test/post"


def post(*tags):
    return [Document(URL, "A post", tags=list(tags))]


def test_a_tag_that_vanishes_from_its_source_is_rejected_until_it_returns(registry):
    registry.read(post("ray", "lmdb"))
    assert registry.read(post("ray")) == ["updated"]
    assert registry.states(URL) == {"ray": "given", "lmdb": "rejected"}
    with registry.documents.reading() as view:
        assert document_query(view, Document(URL + "?utm_id=1"), view.book()).rejected == ("lmdb",)

    registry.read(post("ray", "lmdb"))
    assert registry.states(URL) == {"ray": "given", "lmdb": "given"}


def test_feeds_and_other_files_only_add(registry):
    registry.read(post("ray"))
    registry.read(post("lmdb"), name="/other.html")
    registry.read(post("one"), "feed")
    registry.read(post("two"), "feed")
    assert registry.states(URL) == dict.fromkeys(["ray", "lmdb", "one", "two"], "given")


def test_a_rejection_outlasts_the_source_a_newer_export_and_feeds(registry):
    registry.read(post("ray"))
    registry.review(URL, "RAY", "rejected")
    registry.read(post("ray"))
    registry.read(post("ray"), name="/newer.html")
    registry.read(post("ray"), "feed")
    assert registry.states(URL) == {"ray": "rejected"}

    registry.review(URL, "ray", None)
    assert registry.states(URL) == {"ray": "given"}


def test_a_url_listed_twice_keeps_both_entries_tags_and_changes_nothing_next_time(registry):
    twice = post("ray") + post("lmdb") + post()
    assert registry.read(twice) == ["added", "repeated", "repeated"]
    registry.review(URL, "lmdb", "rejected")
    before = registry.fingerprint()

    registry.read(twice)
    assert registry.states(URL) == {"ray": "given", "lmdb": "rejected"}
    assert registry.fingerprint() == before


def test_what_graffiti_wrote_is_never_learnt_until_a_person_accepts_it(registry):
    registry.read(post())
    registry.write(URL, "ray")
    registry.read(post("Ray"))
    registry.read(post("ray"), name="/copy.html")
    registry.read(post("ray"), "feed")
    assert registry.export()[0].tags == []

    registry.review(URL, "ray", "accepted")
    assert registry.export()[0].tags == ["Ray"]


def test_a_written_tag_that_a_person_deletes_stays_deleted(registry):
    registry.read(post())
    registry.write(URL, "ray")
    registry.read(post())
    registry.read(post("ray"), name="/old-copy.html")
    assert registry.states(URL) == {"ray": "rejected"}


def test_a_written_tag_is_known_in_an_apps_own_spelling(registry):
    registry.read(post())
    registry.write(URL, "slow food", "/copy.html")
    registry.read(post("slow_food"), "app", "linkding:https://links.test")
    assert registry.export()[0].tags == []


def test_an_undone_write_is_no_rejection(registry):
    registry.read(post())
    registry.write(URL, "ray")
    registry.write(URL, "ray", undo=True)
    registry.read(post())
    assert registry.states(URL) == {}


def test_merges_and_ignored_tags_change_what_is_taught_and_can_be_undone(registry):
    registry.read(post("js", "todo"))
    before = registry.fingerprint()
    with registry.documents.editing_book() as book:
        book.merge("JS", "JavaScript")
        book.ignored.append("todo")
    with registry.documents.reading() as view:
        assert view.book().topics(view.find(URL)) == ["JavaScript"]
    assert registry.fingerprint() != before

    with registry.documents.editing_book() as book:
        book.merges, book.ignored = {}, []
    assert registry.fingerprint() == before


def test_label_states_survive_export_and_import(registry, new_registry):
    registry.read(post("given", "gone"))
    registry.read(post("given"))
    registry.review(URL, "liked", "accepted")
    registry.write(URL, "ours")
    other = new_registry()
    other.read(registry.export())
    assert other.states(URL) == registry.states(URL)
    assert other.fingerprint() == registry.fingerprint()
