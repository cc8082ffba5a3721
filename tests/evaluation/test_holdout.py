import pytest

from graffiti_ray.document import Document
from graffiti_ray.errors import SourceError, StoreError, UsageError
from graffiti_ray.evaluation.holdout import hold_out, parse_split, split_store
from graffiti_ray.models.suggestion import Query
from graffiti_ray.targets.changes import Change
from graffiti_ray.targets.labelling import relabel
from tests.support.filled_store import filled_store, review


def post(number, *tags, dated=True):
    date = f"2024-01-{number:02}" if dated else None
    return Document(f"https://a.test/{number}", str(number), tags=list(tags), date=date)


def split(store, share=0.8):
    with store.documents.reading() as view:
        holdout = split_store(view, share)
        trained = {int(view.record(id).title) for id in holdout.training()}
    return holdout, trained, {int(case.query.title) for case in holdout.cases}


@pytest.mark.parametrize("text", ["0.8", "80", "80%", " 80 %", ".8", "0,8"])
def test_a_split_as_people_type_it(text):
    assert parse_split(text) == 0.8


@pytest.mark.parametrize("text", ["20", "0.2", "100", "1", "0.8%", "nan", "inf", "most", ""])
def test_a_split_that_makes_no_sense_is_refused(text):
    with pytest.raises(UsageError, match="share to train on"):
        parse_split(text)


@pytest.mark.parametrize(("share", "first"), [(0.6, 7), (0.7, 8), (0.8, 9), (0.9, 10)])
def test_the_newest_tagged_documents_are_tested(tmp_path, share, first):
    store = filled_store(tmp_path, [post(11), *(post(n, "a") for n in range(10, 0, -1))])
    holdout, trained, tested = split(store, share)
    assert (trained, tested) == ({*range(1, first), 11}, set(range(first, 11)))
    assert f"(2024-01-{first:02} to 2024-01-10)" in holdout.description


def test_undated_documents_are_drawn_whatever_their_order(tmp_path):
    posts = [post(n, "a", dated=False) for n in range(30)]
    holdout, trained, tested = split(filled_store(tmp_path / "a", posts))
    assert tested == split(filled_store(tmp_path / "b", posts[::-1]))[2]
    assert trained == set(range(30)) - tested
    assert len(tested) == 6 and max(tested) - min(tested) > 6
    assert "fixed seed" in holdout.description


def test_a_few_dated_documents_are_topped_up_with_undated_ones(tmp_path):
    holdout, _, tested = split(
        filled_store(tmp_path, [post(n, "a", dated=n == 1) for n in range(20)])
    )
    assert 1 in tested
    assert "and 3 undated ones, drawn with a fixed seed" in holdout.description


def test_a_query_tells_nothing_of_the_documents_tags(tmp_path):
    store = filled_store(tmp_path, [post(n, "a", "b") for n in range(1, 6)])
    with store.documents.editing() as edit:
        review(edit, edit.find("https://a.test/5"), ["b"], "rejected")
    (case,) = split(store)[0].cases
    assert (case.query, case.tags) == (Query(title="5", url="https://a.test/5"), ["a"])


def test_a_test_document_in_the_store_is_left_out_of_training(tmp_path):
    store = filled_store(tmp_path, [post(1, "a"), post(2, "a"), post(3)])
    twins = [Document("http://A.test/2?utm_source=x", tags=["a"]), post(3, "a"), post(4)]
    with store.documents.reading() as view:
        holdout = hold_out(view, twins)
        assert holdout.training() == [view.find("https://a.test/1").id]
        assert not holdout.whole_store
        assert hold_out(view, [post(4, "a")]).whole_store
    assert "left out of training: 2. Without tags, so not tested: 1." in holdout.description


def test_true_tags_follow_the_rules_and_are_never_graffitis_own(tmp_path):
    store = filled_store(tmp_path, [post(1, "a"), post(2, "a")])
    with store.documents.editing_book() as book:
        book.merge("js", "javascript")
        book.ignored = ["misc"]
    with store.documents.editing() as edit:
        change = Change(edit.find("https://a.test/2").id, "", "", [], {"guess": "written"})
        change.source = "/copy"
        relabel(edit, change)
    with store.documents.reading() as view:
        (case,) = hold_out(view, [post(2, "JS", "javascript", "Misc", "guess", "unseen")]).cases
    assert case.tags == ["javascript", "unseen"]


def test_too_little_to_evaluate_is_said(tmp_path):
    with filled_store(tmp_path, [post(1, "a"), post(2)]).documents.reading() as view:
        with pytest.raises(StoreError, match="at least 5 tagged documents and the store has 1"):
            split_store(view, 0.8)
        with pytest.raises(SourceError, match="No test document has tags"):
            hold_out(view, [post(3)])
        with pytest.raises(StoreError, match="other than the test documents"):
            hold_out(view, [post(1, "a")])
