"""Which part a document belongs to: first its community, then its share of that."""

from functools import partial

import numpy as np
from msgspec import Struct

from graffiti_ray.models.parts.classifier import (
    Clues,
    confusion,
    feature_table,
    fit_weights,
    weighted_sums,
)
from graffiti_ray.models.parts.communities import find_communities
from graffiti_ray.models.parts.features import Features
from graffiti_ray.models.parts.topic_cut import TopicCut, fit_topic_cut
from graffiti_ray.models.pieces import Piece

_PRIOR_POWER = 0.2  # a small community should not lose its own documents to a large one


class Router(Struct):
    """The parts are numbered community by community."""

    table: np.ndarray  # the features' hashes, sorted
    weights: np.ndarray  # (communities, features)
    priors: np.ndarray
    cuts: list[TopicCut | None]  # for each community; None if it is one part

    @property
    def parts(self) -> int:
        return sum(len(cut.offsets) if cut else 1 for cut in self.cuts)

    def odds(self, piece: Piece) -> np.ndarray:
        """(documents, parts): how likely each part is, against the document's likeliest."""
        clues = Clues.of(Features.of(piece), self.table)
        communities = weighted_sums(clues.rows, self.weights) + self.priors
        logits = np.hstack(
            [
                logit[:, None] + (cut.logits(clues.words(), piece.hashes) if cut else 0)
                for logit, cut in zip(communities.T, self.cuts, strict=True)
            ]
        )
        return np.exp(logits - logits.max(axis=1, keepdims=True))


def fit_router(sample: Piece, load: float, least: int) -> Router | None:
    """None if the collection is best left whole.

    Each document of the sample stands for `load` of a full part, and a community needs `least`
    of them.
    """
    features = Features.of(sample)
    table = feature_table(features)
    clues = Clues.of(features, table)
    dated, words = np.array([bool(date) for date in sample.dates]), clues.words()
    communities = find_communities(features, dated, least, partial(confusion, words, len(table)))
    if communities.max() > 0:
        weights = fit_weights(clues, table, communities)
        priors = _PRIOR_POWER * np.log(np.bincount(communities[communities >= 0]))
    elif load * len(sample) > 1:
        weights, priors = np.zeros((1, len(table)), np.float16), np.zeros(1)
    else:
        return None
    homes = (weighted_sums(clues.rows, weights) + priors).argmax(axis=1)
    members = (np.flatnonzero(homes == community) for community in range(len(priors)))
    cuts = [
        fit_topic_cut(words.select(rows), sample.hashes[rows], len(table), load * len(rows))
        for rows in members
    ]
    return Router(table, weights, priors, cuts)
