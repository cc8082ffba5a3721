"""Make clusters equally popular, for the blocks of a part and the parts of a collection."""

import numpy as np


def margins(affinities: np.ndarray) -> np.ndarray:
    """For (documents, clusters): by how much each cluster beats the best of the others."""
    second, best = np.partition(affinities, -2, axis=1)[:, -2:].T[:, :, None]
    return affinities - np.where(affinities == best, second, best)


def even_offsets(affinities: np.ndarray, rounds: int, step: float = 0.5) -> np.ndarray:
    """What to take off each cluster's affinities, so that all win equally many documents."""
    clusters = affinities.shape[1]
    offsets = np.zeros(clusters, affinities.dtype)
    for _ in range(rounds):
        offsets += step * np.quantile(margins(affinities - offsets), 1 - 1 / clusters, axis=0)
    return offsets
