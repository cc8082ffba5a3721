from graffiti_ray.document import Document
from graffiti_ray.evaluation.holdout import hold_out
from tests.support.filled_store import filled_store


def test_the_tags_of_an_ignored_subtree_are_not_asked_of_the_model(tmp_path):
    store = filled_store(tmp_path, [Document("https://a.test/1", "1", tags=["bread"])])
    with store.documents.editing_book() as book:
        book.ignored = ["status/*"]
    tested = Document("https://a.test/2", "2", tags=["bread", "Status/Done"])
    with store.documents.reading() as view:
        assert [case.tags for case in hold_out(view, [tested]).cases] == [["bread"]]
