"""Comparing the encoder's vectors."""

import numpy as np


def lengths_of(vectors: np.ndarray) -> np.ndarray:
    """1 for a vector of zeros, which then has no likeness to any."""
    squares = np.einsum("ij,ij->i", vectors, vectors, dtype=np.int32)
    return np.sqrt(np.maximum(squares, 1), dtype=np.float32)


def cosines(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """(these, those). Sums of such small whole numbers are exact, whatever the batch."""
    products = these.astype(np.float32) @ those.astype(np.float32).T
    return products / lengths_of(these)[:, None] / lengths_of(those)


def kernel_of(cosines: np.ndarray) -> np.ndarray:
    return np.exp(2 * (cosines - 1))


def trust_in(vectors: np.ndarray) -> float:
    """0 if the encoder lacks the language of half a collection, and 1 if it has nine tenths."""
    share = (vectors.any(axis=1).sum() + 1) / (len(vectors) + 1)
    return float(np.clip((share - 0.5) / 0.4, 0, 1))
