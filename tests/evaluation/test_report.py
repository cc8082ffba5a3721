import pytest
from resiliparse.parse.html import HTMLTree

from graffiti_ray.errors import UsageError
from graffiti_ray.evaluation.extreme_tags import best_and_worst
from graffiti_ray.evaluation.holdout import HeldOut
from graffiti_ray.evaluation.learning_curve import advice
from graffiti_ray.evaluation.report import check_destination, render_report
from graffiti_ray.evaluation.trial import Trial
from graffiti_ray.models.suggestion import Query, Suggestion


def trial(*rows):
    """Each row is a query, its one true tag and its one confident suggestion."""
    cases = [HeldOut(query, [tag], query.title == "Private") for query, tag, _ in rows]
    return Trial("blend", cases, [[Suggestion(said, 0.9, "yes")] for *_, said in rows], 1, ["a"])


def right_on(count, of):
    return trial(*((Query(), "a", "a" if number < count else "b") for number in range(of)))


def render(shown):
    return render_report("Tested.", [shown], {10: shown, 20: shown})


def test_users_text_stays_text_and_nothing_is_loaded():
    markup = '<img src="x"> & $best'
    page = render(
        trial(
            (Query(title=markup, url='https://a.test/"><img src="x">'), markup, markup),
            (Query(title="Bookmarklet", url="javascript:void(0)"), "b", "c"),
        )
    )
    document = HTMLTree.parse(page).document
    assert not document.query_selector_all("img, script, link, [src]")
    links = [(link["href"], link.text) for link in document.query_selector_all("a")]
    assert links == [('https://a.test/"><img src="x">', markup)]
    assert len(document.query_selector_all("figure svg")) == 5


def test_a_private_document_is_counted_and_not_named():
    page = render(trial((Query(title="Private", url="https://diary.test/"), "a", "a")))
    assert "1 found</p>" in page
    assert "diary.test" not in page and ">Private<" not in page


def test_a_tag_that_could_not_be_learnt_is_marked():
    assert "1 missed; not seen in training" in render(trial((Query(), "new", "a")))


def test_the_worst_tags_show_their_mistakes():
    best, worst = best_and_worst(
        trial(
            (Query(title="found"), "good", "good"),
            (Query(title="missed"), "bad", "other"),
            (Query(title="mistaken"), "good", "bad"),
            (Query(title="found too"), "good", "good"),
        )
    )
    shown = [(r.tag, [example.case.query.title for example in r.examples]) for r in best + worst]
    assert shown == [("good", ["found", "found too"]), ("bad", ["missed", "mistaken"])]


@pytest.mark.parametrize(
    ("before", "after", "of", "verdict"),
    [
        (100, 140, 200, "More tagging would help: going from 50 to 100 tagged documents"),
        (100, 101, 200, "More tagging would change little"),
        (5, 6, 10, "too few test documents"),
    ],
)
def test_advice_tells_a_gain_from_chance(before, after, of, verdict):
    assert verdict in advice({50: right_on(before, of), 100: right_on(after, of)})


def test_only_an_earlier_report_is_overwritten(tmp_path):
    path = tmp_path / "bookmarks.html"
    path.write_text(render(right_on(1, 1)), "utf-8")
    check_destination(path)
    path.write_text("<!DOCTYPE NETSCAPE-Bookmark-file-1>")
    with pytest.raises(UsageError, match="is no Graffiti report"):
        check_destination(path)
    for unwritable in (tmp_path, tmp_path / "missing/report.html"):
        with pytest.raises(UsageError, match="existing folder"):
            check_destination(unwritable)
