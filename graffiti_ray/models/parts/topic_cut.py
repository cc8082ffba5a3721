"""Cutting a community that is too large for one part into even shares, by topic."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows
from graffiti_ray.models.parts.classifier import weighted_sums

_ROUNDS = 15
_BALANCING_ROUNDS = 60
_JITTER = 1e-4


class TopicCut(Struct):
    centroids: np.ndarray  # (shares, features)
    offsets: np.ndarray  # taken off each share's affinity, so that the shares come out even

    def affinities(self, words: Rows, hashes: np.ndarray) -> np.ndarray:
        return _affinities(words, hashes, self.centroids) - self.offsets

    @classmethod
    def fit(cls, words: Rows, hashes: np.ndarray, width: int, shares: int) -> "TopicCut":
        """Balanced spherical k-means on TF-IDF."""
        owners, columns = words.owners(), words.columns
        idf = np.log((len(words) + 1) / (np.bincount(columns, minlength=width) + 1))
        values = idf[columns] / np.sqrt(np.bincount(owners, idf[columns] ** 2) + 1e-9)[owners]
        homes = np.arange(len(words)) % shares
        for _ in range(_ROUNDS):
            sums = np.bincount(homes[owners] * width + columns, values, shares * width)
            # The root evens out the words, and the best document of each is taken off: or else
            # a document would keep itself where it is, and the offsets fit only this sample.
            centroids = np.sqrt((sums.reshape(shares, width) - values.mean()).clip(min=0))
            centroids /= np.linalg.norm(centroids, axis=1, keepdims=True) + 1e-9
            centroids = (centroids * idf).astype(np.float16)
            affinities = _affinities(words, hashes, centroids)
            homes = (affinities - _even_offsets(affinities, 4)).argmax(axis=1)
        return cls(centroids, np.zeros(shares))

    def balanced(self, words: Rows, hashes: np.ndarray) -> "TopicCut":
        """For documents that the centroids were not fitted on."""
        affinities = _affinities(words, hashes, self.centroids)
        return TopicCut(self.centroids, _even_offsets(affinities, _BALANCING_ROUNDS))


def _affinities(words: Rows, hashes: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """The keys' hashes break ties, so that even equal texts are dealt evenly."""
    odd = np.arange(len(centroids), dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C16) + np.uint64(1)
    return weighted_sums(words, centroids) + _JITTER * (hashes[:, None] * odd / 2.0**64)


def _even_offsets(affinities: np.ndarray, rounds: int) -> np.ndarray:
    shares = affinities.shape[1]
    offsets = np.zeros(shares)
    for _ in range(rounds):
        scores = affinities - offsets
        second, best = np.partition(scores, -2, axis=1)[:, -2:].T[:, :, None]
        leads = scores - np.where(scores == best, second, best)
        offsets += 0.5 * np.quantile(leads, 1 - 1 / shares, axis=0)
    return offsets
