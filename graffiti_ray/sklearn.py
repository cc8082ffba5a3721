"""Graffiti as a scikit-learn classifier. It needs the extra `graffiti-ray[sklearn]`."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin
from sklearn.utils.validation import check_is_fitted

from graffiti_ray.document import fold_tag
from graffiti_ray.errors import UsageError
from graffiti_ray.models.fitting import fit_model
from graffiti_ray.models.suggestion import Example, Query
from graffiti_ray.operations.rows import numbered_rows, read_row, read_tags
from graffiti_ray.operations.tagger import Tagger

MOST_SCORED = 50  # of a document's classes; the others get a probability of 0
NO_CLASS = "zqzqz"  # a row of zeros says that no class fits, which is worth learning


class GraffitiClassifier(MultiOutputMixin, ClassifierMixin, BaseEstimator):
    """X has texts, dicts or the rows of a DataFrame.

    y has a list of tags for each, or is an indicator matrix, or has one class for each.
    `predict` answers in the same form. It gives the classes from the probability `threshold` up
    or, by default, as many as give the best expected F1.
    """

    def __init__(self, *, threshold: float | None = None) -> None:
        self.threshold = threshold

    def fit(self, X: Any, y: Any) -> Self:
        self.__dict__.pop("model_", None)  # if this fit fails, the last one's classes are gone
        self.form_, self.classes_, self.n_seen_ = _form(y), np.array([], object), 0
        self.model_ = fit_model(self._examples(X, y))
        return self

    def partial_fit(self, X: Any, y: Any, classes: Sequence[Any] | None = None) -> Self:
        """Learn these on top of what was fitted. New tags join `classes_`."""
        if not self.__sklearn_is_fitted__():
            self.fit(X, y)
        elif _form(y) != self.form_:
            raise UsageError(f"This classifier was fitted on {self.form_}: give y in that form.")
        else:
            self.model_.learn(self._examples(X, y))
        if classes is not None and self.form_ != "a matrix":
            self._add_classes(classes)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """(documents, classes), in the order of `classes_`."""
        scores = self._scores(X, MOST_SCORED)
        if self.form_ == "one class each":
            scores += 1e-9
            scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        if self.form_ == "one class each":
            return self.classes_[self.predict_proba(X).argmax(axis=1)]
        if self.form_ == "a matrix":
            return (self._chosen(X) > 0).astype(int)
        return [
            self.classes_[np.argsort(-row, kind="stable")[: np.count_nonzero(row)]].tolist()
            for row in self._chosen(X)
        ]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of documents that get exactly their tags, as for any classifier."""
        check_is_fitted(self)
        if self.form_ != "tag lists":
            return super().score(X, y, sample_weight)
        pairs = zip(self.predict(X), self._class_lists(y), strict=True)
        exact = [set(found) == set(true) for found, true in pairs]
        return float(np.average(exact, weights=sample_weight))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def _chosen(self, X: Any) -> np.ndarray:
        """The probabilities, with 0 for the classes that are not predicted."""
        if self.threshold is None:
            return self._scores(X, None)
        scores = self._scores(X, MOST_SCORED)
        return scores * (scores >= self.threshold)

    def _scores(self, X: Any, k: int | None) -> np.ndarray:
        check_is_fitted(self)
        documents = (read_row(where, row, labelled=False) for where, row in numbered_rows(X))
        queries = [Query(document.text, document.title, document.url) for document in documents]
        answers = Tagger(self.model_).suggest_batch(queries, k=k, known_only=True)
        columns: dict[str, list[int]] = {}  # classes that differ in case alone are one tag
        for column, name in enumerate(self.classes_):
            columns.setdefault(fold_tag(self._tag(name)), []).append(column)
        scores = np.zeros((len(queries), len(self.classes_)))
        for row, answer in zip(scores, answers, strict=True):
            for suggestion in answer:
                row[columns.get(fold_tag(suggestion.tag), [])] = suggestion.score
        return scores

    def _examples(self, X: Any, y: Any) -> list[Example]:
        documents = [read_row(where, row, labelled=True) for where, row in numbered_rows(X)]
        class_lists = self._class_lists(y)
        if len(documents) != len(class_lists):
            raise UsageError(f"X has {len(documents):,} rows and y has {len(class_lists):,}.")
        if self.form_ != "a matrix":
            self._add_classes([name for names in class_lists for name in names])
        examples = []
        for number, (row, names) in enumerate(
            zip(documents, class_lists, strict=True), self.n_seen_
        ):
            tags = list({fold_tag(tag): tag for tag in map(self._tag, names)}.values())
            tags = tags or [NO_CLASS] * (self.form_ == "a matrix")
            examples.append(Example(f"row:{number}", row.text, row.title, row.url, row.date, tags))
        self.n_seen_ += len(examples)
        return examples

    def _class_lists(self, y: Any) -> list[list[Any]]:
        if self.form_ == "tag lists":
            return [read_tags(where, tags) for where, tags in numbered_rows(y)]
        if self.form_ == "one class each":
            return [[_checked_class(where, name)] for where, name in numbered_rows(y)]
        matrix = y.toarray() if issparse(y) else np.asarray(y)
        if len(wrong := np.flatnonzero(~np.isin(matrix, (0, 1)).all(axis=1))):
            raise UsageError(f"Row {wrong[0]} of y has a value that is neither 0 nor 1.")
        if not len(self.classes_):
            self.classes_ = np.array(getattr(y, "columns", range(matrix.shape[1])))
        if matrix.shape[1] != len(self.classes_):
            raise UsageError(f"y must have the {len(self.classes_)} columns that were fitted.")
        return [list(self.classes_[row > 0]) for row in matrix]

    def _add_classes(self, names: Sequence[Any]) -> None:
        classes = {*self.classes_.tolist(), *names}
        if len({isinstance(name, str) for name in classes}) > 1:
            raise UsageError("The classes mix tags and numbers: give all of them in one form.")
        self.classes_ = np.array(sorted(classes))

    @staticmethod
    def _tag(name: Any) -> str:
        """A numbered class gets a name that no text mentions."""
        return str(name) if isinstance(name, str) else f"zq{int(name)}qz"


def _form(y: Any) -> str:
    if issparse(y) or hasattr(y, "columns"):
        return "a matrix"
    rows = [row for _, row in numbered_rows(y)]
    lists = [list(row) for row in rows if np.iterable(row) and not isinstance(row, str)]
    if not lists:
        return "one class each"
    numeric = not any(isinstance(value, str) for row in lists for value in row)
    sizes = set(map(len, lists))
    return "a matrix" if numeric and len(sizes) == 1 and sizes != {0} else "tag lists"


def _checked_class(where: str, name: Any) -> Any:
    if not isinstance(name, str | int | np.integer | np.bool_):
        raise UsageError(f"{where} of y has {name!r}, which is neither a tag nor a whole number.")
    return name
