from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import given, settings
from hypothesis import strategies as st

from graffiti_ray.document import Document
from graffiti_ray.operations.browsing import list_documents
from graffiti_ray.operations.document_index import DocumentIndex, Filter
from graffiti_ray.operations.feedback import Feedback, give_feedback
from graffiti_ray.store.removal import remove_documents
from tests.support.filled_store import filled_store

STEPS = st.tuples(
    st.sampled_from(["accept", "reject", "clear", "add", "remove", "merge"]),
    st.integers(0, 4),
    st.sampled_from(["python", "PYTHON", "py", "rust"]),
)
FILTERS = [Filter(), Filter("untagged"), Filter("decided"), Filter(tag="py"), Filter(search="rust")]


def take_step(store, action, number, tag):
    document = Document(f"https://a.example/{number}", f"Page {number}")
    if action == "add":
        document.tags, document.date = [tag], f"202{len(tag)}-01-01"
        filled_store(store.path, [document], f"/source {number}")
    elif action == "remove":
        with store.documents.editing() as edit:
            remove_documents(edit, filter(None, [edit.twin(document)]), edit.next_version())
    elif action == "merge":
        with store.documents.editing_book() as book:
            book.merge("py", "python")
    else:
        give_feedback(store, [Feedback(document, **{action: [tag]})])


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(STEPS, max_size=12))
def test_an_index_that_followed_the_changes_equals_a_new_one(steps):
    with TemporaryDirectory() as folder:
        store = filled_store(Path(folder), [])
        kept = DocumentIndex(store)
        for step in steps:
            take_step(store, *step)
            new = DocumentIndex(store)
            assert (kept.counts(), kept.tags()) == (new.counts(), new.tags())
            assert list(map(kept.select, FILTERS)) == list(map(new.select, FILTERS))


def test_search_ignores_case_accents_and_word_order(tmp_path):
    documents = [
        Document("https://a.example/1", "Crème Brûlée", tags=["C++"]),
        Document("https://b.example/2", "東京のラーメン", page="A broth of crème"),
        Document(page="An untitled note on STRASSE names"),
    ]
    store = filled_store(tmp_path, documents)
    index = DocumentIndex(store)

    def found(search, **options):
        page = list_documents(store, index, Filter(search=search), **options)
        return [item.id for item in page.items]

    assert found("brulee CREME") == found("c++") == found("a.example") == [0]
    assert (found("ラーメン"), found("straße"), found(".*")) == ([1], [2], [])
    assert found("creme", in_texts=True) == [0, 1]


def test_paging_goes_on_past_a_document_that_was_removed(tmp_path):
    store = filled_store(tmp_path, [Document(page=f"Note {number}") for number in range(70)])
    index = DocumentIndex(store)
    first = list_documents(store, index, Filter())
    with store.documents.editing() as edit:
        remove_documents(edit, [edit.record(first.after)], edit.next_version())
    second = list_documents(store, index, Filter(), after=first.after)
    assert [item.id for item in first.items + second.items] == list(range(70))
    assert (second.after, second.total) == (None, 69)
