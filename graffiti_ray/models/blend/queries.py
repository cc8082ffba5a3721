"""What every scorer is given."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.batch import Batch
from graffiti_ray.models.names import Mentions

Features = dict[str, np.ndarray]  # by name


class QueryBatch(Struct):
    """Documents to score, with how far each may look into the history."""

    batch: Batch
    counts: Rows  # documents by terms
    vectors: Rows
    cutoffs: np.ndarray  # how many examples each document may see
    latest: bool  # all see every example
    own: np.ndarray  # each document's place among the examples, or -1
    any_own: bool
    mentions: Mentions  # of the tags known by then

    def times(self, own: np.ndarray) -> np.ndarray:
        """Where each document lies in the examples' order. A new one lies at its cutoff."""
        return np.where(own < 0, self.cutoffs, own)


class Neighbours(Struct):
    """(documents, neighbours), nearest first. Where there are too few, the similarity is 0."""

    examples: np.ndarray
    similarities: np.ndarray
