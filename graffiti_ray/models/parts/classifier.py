"""Which community a document belongs to: a linear model over its features.

The words' weights are fitted without sites and tags, so a text alone is judged as well as it can
be. A site and each tag then add their own log-likelihood, as in naive Bayes.
"""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct, group
from graffiti_ray.models.parts.features import HOST, OTHER_HOST, TAG, WORD, Features
from graffiti_ray.text.lexicon import hash_texts

_LEAST_DOCUMENTS = 2  # or a feature counts as its stand-in
_WORD_LENGTH = 2.2  # of a document's vector of words
_EPOCHS, _BATCHES, _RATE, _DAMPING = 2, 30, 0.4, 0.1
_DISCOUNT = 0.8  # of each count, handed to the features that a community has not shown
_MOST_AGAINST = {WORD: 6.0, HOST: 10.0, TAG: 6.0}  # in nats, of one feature against a community
# Naive Bayes is too sure of itself on words, but steadies the regression on a short title.
_TRUST = {WORD: 0.4, HOST: 1.0, TAG: 1.0}
_MOST_AGAINST_OTHER_HOST = 2.5  # a page from anywhere may still be on a blog's subject
_FOLDS = 3


def feature_table(features: Features) -> np.ndarray:
    """The sorted hashes of the features that recur, and of the stand-ins of the rest."""
    own, stand_ins = features.hashes()
    uses = np.bincount(features.documents.columns, minlength=len(own))
    return distinct(np.where(uses >= _LEAST_DOCUMENTS, own, stand_ins)[uses > 0])


class Clues(Struct):
    """Documents by the places of their features in a table."""

    rows: Rows  # a value is the feature's weight
    kinds: np.ndarray  # of each entry

    @classmethod
    def of(cls, features: Features, table: np.ndarray) -> Clues:
        documents = features.documents
        places = features.places(table)[documents.columns]
        known = places >= 0
        owners, kinds = documents.owners()[known], features.kinds[documents.columns[known]]
        words = np.bincount(owners, kinds == WORD, len(documents))
        weights = np.where(kinds == WORD, _WORD_LENGTH / np.sqrt(words[owners] + 1), 1)
        return cls(Rows.of(owners, places[known], weights, len(documents)), kinds)

    def words(self) -> Rows:
        return self.rows.where(self.kinds == WORD)


def weighted_sums(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """(documents, classes), from (classes, features). A row does not depend on the others."""
    owners = rows.owners()
    sums = [np.bincount(owners, row[rows.columns] * rows.values, len(rows)) for row in weights]
    return np.column_stack(sums).astype(float)


def _softmax(logits: np.ndarray) -> np.ndarray:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def fit_weights(clues: Clues, table: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(classes, features). A document of class -1 is left out."""
    weights = _fit_words(clues.words(), len(table), classes)
    for kind, most_against in _MOST_AGAINST.items():
        columns, logs = _log_likelihoods(clues.rows.where(clues.kinds == kind), classes)
        weights[:, columns] += _TRUST[kind] * logs.clip(min=-most_against)
    other = table == hash_texts([OTHER_HOST])
    weights[:, other] = weights[:, other].clip(min=-_MOST_AGAINST_OTHER_HOST)
    return weights


def _fit_words(words: Rows, width: int, classes: np.ndarray) -> np.ndarray:
    """Logistic regression by AdaGrad, in which every class weighs the same."""
    rows, matrix = np.flatnonzero(classes >= 0), words.to_scipy(width)
    sizes = np.bincount(classes[rows], minlength=classes.max() + 1)
    importance = (len(rows) / len(sizes) / sizes.clip(min=1)).astype(np.float32)
    weights, squares = np.zeros((2, width, len(sizes)), np.float32)
    rng = np.random.default_rng(0)
    for _ in range(_EPOCHS):
        for batch in np.array_split(rng.permutation(rows), _BATCHES):
            inputs = matrix[batch]
            errors = _softmax(inputs @ weights)
            errors[np.arange(len(batch)), classes[batch]] -= 1
            gradient = inputs.T @ (errors * importance[classes[batch], None])
            squares += gradient**2
            weights -= _RATE * gradient / np.sqrt(squares + _DAMPING)
    return np.ascontiguousarray(weights.T, np.float16)


def _log_likelihoods(rows: Rows, classes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The features in use; and for (classes, those), how far each is below the likeliest class.

    The smoothing is absolute discounting.
    """
    rows = rows.where(classes[rows.owners()] >= 0)
    features, columns = group(rows.columns)
    counts = np.zeros((classes.max() + 1, len(features)))
    np.add.at(counts, (classes[rows.owners()], columns), 1)
    totals = counts.sum(axis=1, keepdims=True) + 1
    background = (counts / totals).mean(axis=0)
    spare = _DISCOUNT * np.count_nonzero(counts, axis=1, keepdims=True) + 1
    logs = np.log(((counts - _DISCOUNT).clip(min=0) + spare * background) / totals)
    return features, logs - logs.max(axis=0)


def confusion(words: Rows, width: int, classes: np.ndarray) -> np.ndarray:
    """(true class, chosen class): shares of held-out documents, when only words are known."""
    count = int(classes.max()) + 1
    counts, folds = np.zeros((count, count)), np.zeros(len(classes), np.int64)
    folds[classes.argsort(kind="stable")] = np.arange(len(classes)) % _FOLDS
    for fold in range(_FOLDS):
        weights = _fit_words(words, width, np.where(folds == fold, -1, classes))
        held_out = np.flatnonzero((folds == fold) & (classes >= 0))
        chosen = weighted_sums(words.select(held_out), weights).argmax(axis=1)
        np.add.at(counts, (classes[held_out], chosen), 1)
    return counts / counts.sum(axis=1, keepdims=True)
