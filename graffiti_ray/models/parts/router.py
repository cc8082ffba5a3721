"""Which part a document belongs to: first its community, then its share of that."""

import math
from functools import partial

import numpy as np
from msgspec import Struct

from graffiti_ray.models.parts.classifier import (
    Clues,
    confusion,
    feature_table,
    fit_likelihoods,
    weighted_sums,
)
from graffiti_ray.models.parts.features import Features
from graffiti_ray.models.parts.topic_cut import TopicCut
from graffiti_ray.models.pieces import Piece

_PRIOR_POWER = 0.5  # a small community should not lose its own documents to a large one


class Router(Struct):
    """The parts are numbered community by community."""

    table: np.ndarray  # the features' hashes, sorted
    likelihoods: np.ndarray  # (communities, features)
    priors: np.ndarray
    cuts: list[TopicCut | None]  # for each community; None if it is one part

    @property
    def parts(self) -> int:
        return sum(len(cut.offsets) if cut else 1 for cut in self.cuts)

    def route(self, piece: Piece) -> tuple[np.ndarray, np.ndarray]:
        """(documents, communities): its part in each, and how likely it is to be of each."""
        clues = Clues.of(Features.of(piece), self.table)
        logits = weighted_sums(clues.rows, self.likelihoods) + self.priors
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        parts, first = np.zeros(odds.shape, np.int64), 0
        for community, cut in enumerate(self.cuts):
            share = cut.affinities(clues.words(), piece.hashes).argmax(axis=1) if cut else 0
            parts[:, community] = first + share
            first += len(cut.offsets) if cut else 1
        return parts, odds / odds.sum(axis=1, keepdims=True)

    def homes(self, piece: Piece) -> np.ndarray:
        parts, probabilities = self.route(piece)
        return parts[np.arange(len(piece)), probabilities.argmax(axis=1)]


def fit_router(sample: Piece, load: float, least: int) -> Router | None:
    """None if the collection is best left whole.

    Each document of the sample stands for `load` of a full part, and a community needs `least`
    of them.
    """
    from graffiti_ray.models.parts.communities import find_communities

    features = Features.of(sample)
    table = feature_table(features)
    clues = Clues.of(features, table)
    dated = np.array([bool(date) for date in sample.dates])
    communities = find_communities(features, dated, least, partial(confusion, clues, table))
    if communities.max() < 1 and load * len(sample) <= 1:
        return None
    if communities.max() < 1:
        communities[:] = 0
    priors = _PRIOR_POWER * np.log(np.bincount(communities[communities >= 0]))
    # The documents that were in no group join one, and then count too.
    logits = weighted_sums(clues.rows, fit_likelihoods(clues, table, communities)) + priors
    communities = np.where(communities < 0, logits.argmax(axis=1), communities)
    words, cuts = clues.words(), list[TopicCut | None]()
    for community in range(len(priors)):
        rows = np.flatnonzero(communities == community)
        shares = min(math.ceil(load * len(rows)), len(rows) // 4)
        if shares > 1:
            held_out, fitted = rows[::3], np.delete(rows, slice(None, None, 3))
            cut = TopicCut.fit(words.select(fitted), sample.hashes[fitted], len(table), shares)
            cuts.append(cut.balanced(words.select(held_out), sample.hashes[held_out]))
        else:
            cuts.append(None)
    return Router(table, fit_likelihoods(clues, table, communities), priors, cuts)
