import pytest
from msgspec import msgpack

from graffiti_ray.document import Concept, Document
from graffiti_ray.errors import UsageError
from graffiti_ray.operations.tags import ignore_tags, list_tags, merge_tags, unmerge_tags
from graffiti_ray.store.tag_book import TagBook
from tests.support.filled_store import filled_store

TAGS = [["Status/Done", "lang/Go"], ["status/todo/soon", "status"], ["statuses", "lang/c/ansi"]]


@pytest.fixture
def store(tmp_path):
    documents = [Document(f"https://a.test/{n}", "A page", tags=t) for n, t in enumerate(TAGS)]
    return filled_store(tmp_path, documents)


def taught(store):
    with store.documents.reading() as view:
        return [sorted(view.book().topics(record)) for record in view.records()]


def test_ignoring_a_subtree_spares_its_root_and_lookalikes(store):
    before = taught(store)
    [change] = ignore_tags(store, ["status/*"])
    assert change.documents == 2
    assert taught(store) == [["lang/Go"], ["status"], ["lang/c/ansi", "statuses"]]
    assert "Status/Done" in [row.tag for row in list_tags(store).rows if row.ignored]
    with pytest.raises(UsageError, match="undo it for all"):
        ignore_tags(store, ["status/done"], undo=True)
    ignore_tags(store, ["Status/*"], undo=True)
    assert taught(store) == before


@pytest.mark.parametrize(
    ("into", "first", "second"),
    [
        ("code", "code", "code"),
        ("lang", "lang", "lang"),
        ("lang/all", "lang/all", "lang/all"),
        ("dev/code/*", "dev/code/Go", "dev/code/c/ansi"),
    ],
)
def test_a_subtree_merges_into_one_tag_or_moves(store, into, first, second):
    before = taught(store)
    merge_tags(store, ["lang/*"], into)
    assert first in taught(store)[0] and second in taught(store)[2]
    unmerge_tags(store, ["lang/*"])
    assert taught(store) == before


def test_the_nearest_rule_holds(store):
    merge_tags(store, ["lang/*"], "code")
    merge_tags(store, ["lang/c/*"], "C")
    merge_tags(store, ["lang/go"], "Go")
    assert taught(store)[::2] == [["Go", "Status/Done"], ["C", "statuses"]]


@pytest.mark.parametrize(
    ("tag", "into", "message"),
    [("lang/*", "lang/old/*", "inside it"), ("statuses", "status/*", "Only a subtree")],
)
def test_a_merge_that_makes_no_sense_is_refused(store, tag, into, message):
    with pytest.raises(UsageError, match=message):
        merge_tags(store, [tag], into)


def test_a_book_of_the_first_release_reads():
    packed = msgpack.encode({"concepts": {}, "ignored": ["misc"], "merges": {"js": "JavaScript"}})
    book = msgpack.decode(packed, type=TagBook)
    assert (book.shown("JS"), book.is_topic("Misc"), book.aliases) == ("JavaScript", False, {})


def test_a_concept_that_is_read_again_has_its_new_labels():
    book = TagBook()
    book.add_concepts([Concept("u:1", "cats", ("kissat", "felines"), "599")])
    assert (book.aliases, book.notations) == ({"cats": ("kissat", "felines")}, {"u:1": "599"})
    book.add_concepts([Concept("u:1", "cat", ("kissa",))])
    assert (book.aliases, book.notations, book.shown("u:1")) == ({"cat": ("kissa",)}, {}, "cat")
