"""No "yes" without evidence.

The network is tuned on the collection's own documents, and so takes any text for one of them.
A tag that neither the text nor a given tag points to is only as likely as similar examples allow.
"""

import numpy as np

from graffiti_ray.arrays import member
from graffiti_ray.models.blend.history import History
from graffiti_ray.models.blend.scorers import FeatureTable
from graffiti_ray.models.blend.votes import COLUMNS


def held_to_evidence(scores: np.ndarray, found: FeatureTable, history: History) -> np.ndarray:
    """For (documents, known slots)."""
    similarities, tally = found.neighbours.similarities, found.candidates.tally
    ceilings = 0.15 + 6 * similarities[:, :1]  # a "yes" takes one example at a cosine of 0.08
    if len(history.universal):  # with few examples against it, it takes five at 0.14
        stricter = np.minimum(ceilings, 0.3 + 2.5 * similarities[:, :5].mean(axis=1, keepdims=True))
        ceilings = np.where(member(history.universal, found.tags), stricter, ceilings)
    if ceilings.min() >= 1:
        return scores
    pointed_to = tally[COLUMNS["named"].start] + tally[COLUMNS["given"].start] > 0
    return np.minimum(scores, ceilings + pointed_to + 0.01 * scores)  # and the order stays
