"""Divide a large collection into overlapping blocks by topic, and find a document's block."""

import math
from functools import partial
from itertools import pairwise

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find
from graffiti_ray.models.balancing import even_offsets, margins

BLOCK_SIZE = 6000  # bounds the cost of solving a block, and of searching it for neighbours
_OVERLAP = 1.3
_MOST_TERMS = 30_000
_SAMPLE_PER_BLOCK = 2500
_ROUNDS = 12
_biases = partial(even_offsets, rounds=8, step=0.6)


class Router(Struct):
    terms: np.ndarray
    centroids: np.ndarray  # (terms, blocks)
    biases: np.ndarray  # taken off the affinities, to keep the blocks equally popular

    def route(self, vectors: Rows) -> np.ndarray:
        """Each document's block."""
        if len(self.biases) == 1:
            return np.zeros(len(vectors), np.int64)
        found, places = find(self.terms, vectors.columns)
        products = self.centroids[places] * vectors.values[found, None]
        bounds = found.searchsorted(vectors.offsets).tolist()
        affinity = [products[start:stop].sum(axis=0) for start, stop in pairwise(bounds)]
        return (np.reshape(affinity, (-1, len(self.biases))) - self.biases).argmax(axis=1)


def divide(vectors: Rows) -> tuple[Router, list[np.ndarray]]:
    """The router and each block's members, by balanced spherical k-means."""
    count = len(vectors)
    if count <= BLOCK_SIZE:
        return Router(np.zeros(0, np.int32), np.zeros((0, 1)), np.zeros(1)), [np.arange(count)]
    blocks = math.ceil(count * _OVERLAP / BLOCK_SIZE)
    rng = np.random.default_rng(0)
    sample = np.sort(rng.permutation(count)[: blocks * _SAMPLE_PER_BLOCK])
    terms, uses = np.unique(vectors.select(sample).columns, return_counts=True)
    terms = np.sort(terms[np.argsort(-uses, kind="stable")[:_MOST_TERMS]])
    found, places = find(terms, vectors.columns)
    offsets = found.searchsorted(vectors.offsets)
    matrix = Rows(offsets, places.astype(np.int32), vectors.values[found]).to_scipy(len(terms))
    sampled, homes = matrix[sample], rng.integers(0, blocks, len(sample))
    for _ in range(_ROUNDS):
        centroids = sampled.T @ np.eye(blocks, dtype=np.float32)[homes]
        centroids /= np.linalg.norm(centroids, axis=0) + 1e-9
        affinity = sampled @ centroids
        homes = (affinity - _biases(affinity)).argmax(axis=1)
    affinity = matrix @ centroids
    biases = _biases(affinity)
    size = min(BLOCK_SIZE, math.ceil(count * 1.5 / blocks))
    # Of equally fitting examples the newest go in.
    order = np.argsort(margins(affinity - biases), axis=0, kind="stable")
    return Router(terms, centroids, biases), list(np.sort(order[-size:].T))
