import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from graffiti_ray import GraffitiError, Tagger, to_frame
from tests.support.cli import graffiti, json_lines, posts, write_jsonl

EXAMPLE = Path(__file__).parents[2] / "examples" / "bookmarks.jsonl"
BREAD = "Knead the dough with flour and yeast"
NAN = float("nan")


@pytest.fixture(scope="module")
def tagger():
    return Tagger.fit(posts(60))


def scores(suggestions):
    return [(suggestion.tag, suggestion.score) for suggestion in suggestions]


def test_fit_and_run_give_the_same_suggestions(tmp_path):
    tagged, untagged = posts(70), posts(8, seed=1, tagged=False)
    twin = tagged[3] | {"url": tagged[3]["url"] + "?utm_source=x", "tags": ["twin", "unread"]}
    undated = [post | {"date": None} for post in posts(10, seed=2)]
    documents = [*tagged, twin, *undated, *untagged]
    write_jsonl(tmp_path / "posts.jsonl", documents)
    lines = json_lines(graffiti("run", "posts.jsonl", "-k", 5, "--json", cwd=tmp_path).stdout)

    fitted = Tagger.fit(documents).suggest_batch(untagged, k=5)
    assert [[(s["tag"], s["score"]) for s in line["tags"]] for line in lines] == [
        scores(answer) for answer in fitted
    ]


def test_fit_imports_no_ray():
    script = (
        "import json, sys; from graffiti_ray import Tagger;"
        "tagger = Tagger.fit([json.loads(line) for line in open(sys.argv[1])]);"
        "print(tagger.suggest('A night train to Vienna')[0].tag, 'ray' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, EXAMPLE], text=True)
    assert printed.split() in (["trains", "False"], ["travel", "False"])


def test_a_frame_gives_what_its_rows_give(tagger):
    frame = pd.DataFrame(posts(60)).rename(columns=str.title)
    frame["Date"] = pd.to_datetime(frame["Date"]).dt.date
    frame["Tags"] = frame["Tags"].map(", ".join)
    asked = posts(5, seed=3)
    assert Tagger.fit(frame).suggest_batch(pd.DataFrame(asked)) == tagger.suggest_batch(asked)


def test_texts_and_tags_may_come_apart():
    frame = pd.DataFrame(posts(60))
    tagger = Tagger.fit(frame["text"], frame["tags"].map(np.array))
    assert tagger.suggest(BREAD)[0].tag == "baking"
    assert tagger.suggest_batch(np.array([BREAD])) == [tagger.suggest(BREAD)]


def test_an_empty_cell_for_a_title_url_or_date_is_none():
    frame = pd.DataFrame([*posts(30), {"text": BREAD, "tags": ["baking"]}])
    frame["date"] = pd.to_datetime(frame["date"])
    assert Tagger.fit(frame).tagged_documents == 31


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"text": NAN, "tags": ["a"]}, "nan for its text"),
        ({"text": "a", "tags": NAN}, "nan for its tags"),
        ({"text": "a", "tags": ["a", NAN]}, "the tag nan"),
        ({"text": 7, "tags": ["a"]}, "text of the type int"),
        ({"text": b"a", "tags": ["a"]}, "text of the type bytes"),
        ({"text": "a", "tags": 7}, "tags of the type int"),
        ({"text": "a", "date": "01/02/2024"}, "unclear date"),
        ({"words": "a"}, "no text, title or URL"),
        (None, "None for its text"),
    ],
)
def test_a_wrong_value_is_refused_by_its_row(row, cause):
    with pytest.raises(GraffitiError, match=f"Row 2 has .*{cause}"):
        Tagger.fit([*posts(2), row])


def test_a_row_of_a_frame_is_named_by_its_label(tagger):
    with pytest.raises(GraffitiError, match="Row b has nan"):
        tagger.suggest_batch(pd.DataFrame({"text": [BREAD, NAN]}, index=["a", "b"]))


@pytest.mark.parametrize(
    "arguments", [("one text",), ({"text": ["a"]},), ([],), (["a", "b"], [["x"]]), (7,)]
)
def test_what_is_no_collection_is_refused(arguments):
    with pytest.raises(GraffitiError):
        Tagger.fit(*arguments)


def test_suggestions_turn_into_a_frame(tagger):
    frame = to_frame(tagger.suggest_batch([BREAD, "", "comet orbit"], k=1))
    assert frame[["row", "tag"]].values.tolist() == [[0, "baking"], [2, "astronomy"]]
    assert to_frame(tagger.suggest(BREAD, k=2))["row"].tolist() == [0, 0]


def test_what_was_learnt_is_saved_and_pickled_but_no_title_or_url(tmp_path):
    tagger = Tagger.fit(posts(60))
    for number in range(3):
        text = f"Fold the paper crane, crease the washi {number}"
        tagger.learn(text, ["origami"], title="Secret title", url=f"https://secret.test/{number}")
    expected = scores(tagger.suggest("How to fold and crease a washi crane"))
    assert expected[0][0] == "origami"

    tagger.save(tmp_path / "model")
    for copy in (Tagger.load(tmp_path / "model"), pickle.loads(pickle.dumps(tagger))):
        assert scores(copy.suggest("How to fold and crease a washi crane")) == expected
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"ecret" not in saved
    assert b"blog.example" not in saved


def test_a_tag_that_learn_rejects_is_not_suggested_for_that_document():
    tagger = Tagger.fit(posts(60))
    tagger.learn(BREAD, [], url="https://a.test/", rejected=["baking"])
    assert "baking" not in dict(scores(tagger.suggest(BREAD, url="https://a.test/", k=9)))
