import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MultiLabelBinarizer

from graffiti_ray import GraffitiError
from graffiti_ray.sklearn import GraffitiClassifier
from tests.support.cli import TOPICS, posts

TEXTS, TAGS = [post["text"] for post in posts(120)], [post["tags"] for post in posts(120)]
MATRIX = MultiLabelBinarizer().fit_transform(TAGS)
BREAD, BAKING = "Knead the dough with flour and yeast", sorted(TOPICS).index("baking")


def test_cross_validation_takes_an_indicator_matrix():
    scores = cross_val_score(GraffitiClassifier(), TEXTS, MATRIX, scoring="f1_micro", cv=3)
    assert scores.min() > 0.9


@pytest.mark.parametrize("form", [np.array, np.ndarray.tolist, csr_array, pd.DataFrame])
def test_a_matrix_gets_a_matrix(form):
    classifier = GraffitiClassifier().fit(TEXTS, form(MATRIX))
    assert classifier.classes_.tolist() == list(range(6))
    assert classifier.predict([BREAD]).tolist() == [[int(n == BAKING) for n in range(6)]]


def test_tag_lists_get_tag_lists_also_in_a_pipeline_and_a_pickle():
    lower = FunctionTransformer(np.char.lower)
    pipeline = make_pipeline(lower, clone(GraffitiClassifier(threshold=0.5))).fit(TEXTS, TAGS)
    pipeline = pickle.loads(pickle.dumps(pipeline))
    assert pipeline.classes_.tolist() == sorted(TOPICS)
    assert pipeline.predict([BREAD]) == [["baking"]]
    assert pipeline.predict_proba([BREAD]).argmax() == BAKING
    assert pipeline.score(TEXTS[:20], TAGS[:20]) > 0.8


def test_one_class_each_gets_one_class_and_can_be_searched():
    frame = pd.DataFrame(post for post in posts(120) if len(post["tags"]) == 1)
    search = GridSearchCV(GraffitiClassifier(), {"threshold": [None]}, cv=2)
    search.fit(frame[["title", "text"]], frame["tags"].str[0])
    assert search.best_score_ > 0.9
    assert search.predict_proba([BREAD]).sum() == pytest.approx(1)


def test_a_row_of_zeros_teaches_that_no_class_fits():
    classifier = GraffitiClassifier().fit(TEXTS, MATRIX[:, [BAKING, BAKING + 1]])
    assert classifier.predict(["comet orbit telescope moon", BREAD]).tolist() == [[0, 0], [1, 0]]


def test_partial_fit_learns_a_new_tag():
    classifier = GraffitiClassifier().partial_fit(TEXTS, TAGS)
    texts = [f"Fold the paper crane, crease the washi {number}" for number in range(3)]
    classifier.partial_fit(texts, [["origami"]] * 3)
    assert "origami" in classifier.classes_
    assert classifier.predict(["How to fold and crease a washi crane"]) == [["origami"]]


def test_a_failed_fit_leaves_the_classifier_unfitted():
    classifier = GraffitiClassifier().fit(TEXTS, TAGS)
    with pytest.raises(GraffitiError, match="X has 120 rows and y has 3"):
        classifier.fit(TEXTS, TAGS[:3])
    with pytest.raises(NotFittedError):
        classifier.predict([BREAD])
    assert classifier.partial_fit(TEXTS, TAGS).predict([BREAD]) == [["baking"]]


def test_misuse_is_named():
    with pytest.raises(NotFittedError):
        GraffitiClassifier().score([BREAD], [["baking"]])
    with pytest.raises(GraffitiError, match="mix tags and numbers"):
        GraffitiClassifier().fit([BREAD, BREAD], ["baking", 1])
    with pytest.raises(NotFittedError):
        GraffitiClassifier().predict([BREAD])
    with pytest.raises(GraffitiError, match="Row 1 has nan"):
        GraffitiClassifier().fit([BREAD, float("nan")], [["a"], ["b"]])
    with pytest.raises(GraffitiError, match="Row 1 of y"):
        GraffitiClassifier().fit([BREAD, BREAD], [[0, 1], [2, 0]])
