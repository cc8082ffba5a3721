"""Cutting a community that is too large for one part into even shares, by topic."""

import math

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, scramble
from graffiti_ray.models.balancing import even_offsets
from graffiti_ray.models.parts.classifier import weighted_sums

_ROUNDS = 15
_BALANCING_ROUNDS = 60
_MEDIAN_LEAD = 1.5  # in nats: a document near a border is put to the shares on both sides
_JITTER = 1e-4
_SALT = np.uint64(0x9E3779B97F4A7C15)


class TopicCut(Struct):
    centroids: np.ndarray  # (shares, features)
    offsets: np.ndarray  # taken off each share's affinity, so that the shares come out even
    scale: float  # a lead in affinity that is worth one nat

    def logits(self, words: Rows, hashes: np.ndarray) -> np.ndarray:
        """(documents, shares): 0 for a document's own share, and less for the others."""
        affinities = _affinities(words, hashes, self.centroids) - self.offsets
        return (affinities - affinities.max(axis=1, keepdims=True)) / self.scale


def fit_topic_cut(words: Rows, hashes: np.ndarray, width: int, load: float) -> TopicCut | None:
    """From a sample of a community that would fill `load` parts."""
    shares = min(math.ceil(load), len(words) // 4)
    if shares < 2:
        return None
    # A centroid draws its own documents more than others, so the offsets are fitted on others.
    held_out = np.arange(len(words)) % 3 == 0
    fitted, rest = np.flatnonzero(~held_out), np.flatnonzero(held_out)
    centroids = _centroids(words.select(fitted), hashes[fitted], width, shares)
    affinities = _affinities(words.select(rest), hashes[rest], centroids)
    offsets = even_offsets(affinities, _BALANCING_ROUNDS)
    second, best = np.sort(affinities - offsets)[:, -2:].T
    return TopicCut(centroids, offsets, float(np.median(best - second)) / _MEDIAN_LEAD + 1e-12)


def _centroids(words: Rows, hashes: np.ndarray, width: int, shares: int) -> np.ndarray:
    """Balanced spherical k-means on TF-IDF."""
    owners, columns = words.owners(), words.columns
    idf = np.log((len(words) + 1) / (np.bincount(columns, minlength=width) + 1))
    values = idf[columns] / np.sqrt(np.bincount(owners, idf[columns] ** 2) + 1e-9)[owners]
    homes = np.arange(len(words)) % shares
    matrix, single = words.to_scipy(width), values.mean() if len(values) else 0
    for _ in range(_ROUNDS):
        sums = np.bincount(homes[owners] * width + columns, values, shares * width)
        # Less one document's worth, or each would keep itself where it is.
        centroids = np.sqrt((sums.reshape(shares, width) - single).clip(min=0))
        centroids *= idf / (np.linalg.norm(centroids, axis=1, keepdims=True) + 1e-9)
        affinities = matrix @ centroids.T + _jitter(hashes, shares)
        homes = (affinities - even_offsets(affinities, 4)).argmax(axis=1)
    return centroids.astype(np.float16)


def _affinities(words: Rows, hashes: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    return weighted_sums(words, centroids) + _jitter(hashes, len(centroids))


def _jitter(hashes: np.ndarray, shares: int) -> np.ndarray:
    """The keys' hashes break ties, so that even equal texts are dealt evenly."""
    salted = hashes[:, None] + np.arange(shares, dtype=np.uint64) * _SALT
    return _JITTER * scramble(salted, 20) / (1 << 20)
