"""Naive Bayes over a document's features: which community it belongs to."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, distinct
from graffiti_ray.models.parts.features import HOST, OTHER_HOST, TAG, WORD, Features
from graffiti_ray.text.lexicon import hash_texts

_LEAST_DOCUMENTS = 2  # or a feature counts as its stand-in
_DISCOUNT = 0.8  # of each count, handed to the features that a community has not shown
_WORD_WEIGHT = 2.2  # words are not independent, so n of them weigh as much as this times sqrt(n)
_MOST_AGAINST = {HOST: 9.0, TAG: 6.0, WORD: 6.0}  # in nats, of one feature against a community
_MOST_AGAINST_OTHER_HOST = 1.5  # a page from anywhere may still be on a blog's subject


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
    def of(cls, features: Features, table: np.ndarray) -> "Clues":
        documents = features.documents
        places = features.places(table)[documents.columns]
        known = places >= 0
        owners, kinds = documents.owners()[known], features.kinds[documents.columns[known]]
        words = np.bincount(owners, kinds == WORD, len(documents))
        weights = np.where(kinds == WORD, _WORD_WEIGHT / np.sqrt(words[owners] + 1), 1)
        return cls(Rows.of(owners, places[known], weights, len(documents)), kinds)

    def words(self) -> Rows:
        rows, kept = self.rows, self.kinds == WORD
        return Rows.of(rows.owners()[kept], rows.columns[kept], rows.values[kept], len(rows))


def weighted_sums(rows: Rows, weights: np.ndarray) -> np.ndarray:
    """(documents, classes), from (classes, features). A row does not depend on the others."""
    owners = rows.owners()
    sums = [np.bincount(owners, row[rows.columns] * rows.values, len(rows)) for row in weights]
    return np.column_stack(sums).astype(float)


def fit_likelihoods(clues: Clues, table: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(classes, features): log-likelihoods, less that of the feature's likeliest class.

    A document of class -1 is left out. The smoothing is absolute discounting.
    """
    count, width = int(classes.max()) + 1, len(table)
    kinds = np.zeros(width, np.int8)
    kinds[clues.rows.columns] = clues.kinds
    owners = classes[clues.rows.owners()]
    pairs = (owners * width + clues.rows.columns)[owners >= 0]
    counts = np.bincount(pairs, minlength=count * width).reshape(count, width)
    weights = np.zeros((count, width), np.float16)
    for kind, most_against in _MOST_AGAINST.items():
        columns = (kinds == kind) & counts.any(axis=0)
        seen = counts[:, columns]
        totals = seen.sum(axis=1, keepdims=True) + 1
        background = (seen / totals).mean(axis=0)
        spare = _DISCOUNT * np.count_nonzero(seen, axis=1, keepdims=True) + 1
        logs = np.log(((seen - _DISCOUNT).clip(min=0) + spare * background) / totals)
        weights[:, columns] = (logs - logs.max(axis=0)).clip(min=-most_against)
    other = table == hash_texts([OTHER_HOST])
    weights[:, other] = weights[:, other].clip(min=-_MOST_AGAINST_OTHER_HOST)
    return weights


def confusion(clues: Clues, table: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """(true class, chosen class): shares of held-out documents, when only words are known."""
    count, words = int(classes.max()) + 1, clues.words()
    chosen = np.zeros(len(classes), np.int64)
    folds = np.zeros(len(classes), np.int64)
    folds[classes.argsort(kind="stable")] = np.arange(len(classes)) % 3
    for fold in range(3):
        weights = fit_likelihoods(clues, table, np.where(folds == fold, -1, classes))
        held_out = np.flatnonzero((folds == fold) & (classes >= 0))
        chosen[held_out] = weighted_sums(words.select(held_out), weights).argmax(axis=1)
    pairs = (classes * count + chosen)[classes >= 0]
    counts = np.bincount(pairs, minlength=count * count).reshape(count, count)
    return counts / counts.sum(axis=1, keepdims=True)
