"""A small ridge over the examples learnt since training, fitted to the trained ridge's errors."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, pick
from graffiti_ray.models.blend.postings import Postings
from graffiti_ray.models.blend.ridge import closeness, faded, kernel

_MOST_FITTED = 1536  # older examples are only neighbours: a score costs the square of this
_DROPPED_AT_ONCE = 512
_FADING = 1 / 100
_PENALTY = 0.45


def first_fitted(count: int) -> int:
    """Of so many learnt examples, the oldest that the ridge is fitted to."""
    return max(0, -((_MOST_FITTED - count) // _DROPPED_AT_ONCE)) * _DROPPED_AT_ONCE


def grow_factor(inverse: np.ndarray, postings: Postings, vectors: Rows, dated: bool) -> np.ndarray:
    """The inverse Cholesky factor of all the fitted examples' kernel, from that of the first ones.

    With the factor [[L, 0], [B, C]], its inverse is [[L⁻¹, 0], [-C⁻¹ B L⁻¹, C⁻¹]].
    """
    first, old = first_fitted(len(vectors)), len(inverse)
    fitted = np.arange(first, len(vectors))
    added = fitted[old:]
    if not len(added):
        return inverse
    similarities = postings.similarities(vectors.select(added))[:, first:]
    values = kernel(similarities, closeness(added, fitted, dated * _FADING))
    below = values[:, :old] @ inverse.T
    rest = values[:, old:] - below @ below.T + _PENALTY * np.eye(len(added), dtype=np.float32)
    corner = _invert_triangle(np.linalg.cholesky(rest))
    grown = np.zeros((len(fitted), len(fitted)), np.float32)
    grown[:old, :old], grown[old:, old:] = inverse, corner
    grown[old:, :old] = -corner @ (below @ inverse)
    return grown


def _invert_triangle(lower: np.ndarray) -> np.ndarray:
    """By halves: numpy has no triangular solver, and scipy takes longer to import than this."""
    half = len(lower) // 2
    if half < 32:
        return np.linalg.inv(lower)
    top, bottom = _invert_triangle(lower[:half, :half]), _invert_triangle(lower[half:, half:])
    corner = -bottom @ lower[half:, :half] @ top
    return np.block([[top, np.zeros_like(corner.T)], [corner, bottom]])


class RecentRidge(Struct):
    members: np.ndarray  # the learnt examples' places in the history
    serials: np.ndarray  # their order among all decisions
    # For each, the trained example with its key, or -1. That one stays in the trained ridge, whose
    # other weights lean on it, and the error makes up for what has changed.
    replaced: np.ndarray
    dated: bool
    postings: Postings
    inverse_factor: np.ndarray  # of the newest members' kernel
    errors: Rows  # tags by members: the label less the trained ridge's score

    def as_trained(self, examples: np.ndarray) -> np.ndarray:
        """These examples, with each learnt one's trained version in its place."""
        places = examples - self.members[0]
        return np.where(places < 0, examples, pick(self.replaced, places))

    def corrected(
        self,
        scores: np.ndarray,
        similarities: np.ndarray,
        tags: np.ndarray,
        times: np.ndarray,
        own: np.ndarray,
    ) -> np.ndarray:
        """The trained ridge's `scores` for (documents, candidates), plus their expected errors."""
        inverse, first = self.inverse_factor, self._first()
        values = kernel(similarities[:, first:], self._closeness(times))
        # One product for each document, so that its batch cannot change the rounding.
        shares = np.zeros_like(similarities)
        shares[:, first:] = (values[:, None] @ inverse.T @ inverse)[:, 0]
        for document in (own >= self.members[first]).nonzero()[0]:  # leave it out
            place = own[document] - self.members[first]
            column = inverse[:, place] @ inverse
            shares[document, first:] -= column * (shares[document, first + place] / column[place])
        cells = (tags >= 0).ravel().nonzero()[0]
        places, lengths = self.errors.entries(tags.ravel()[cells])
        cells = cells.repeat(lengths)
        products = shares[cells // tags.shape[1], self.errors.columns[places]]
        errors = np.bincount(cells, products * self.errors.values[places], tags.size)
        errors = errors.reshape(tags.shape).astype(np.float32)
        return np.where(np.isnan(scores) & (errors != 0), errors, scores + errors)

    def term_weights(self, terms: np.ndarray, tag: int, time: np.ndarray) -> np.ndarray:
        """As a block's."""
        inverse, first = self.inverse_factor, self._first()
        weights = self.errors.combine(np.array([tag]), np.ones(1), len(self.members))
        duals = inverse @ weights[first:].astype(np.float32) @ inverse
        weights[:first], weights[first:] = 0, faded(duals, self._closeness(time)[0])
        return self.postings.term_sums(terms, weights)

    def _first(self) -> int:
        return len(self.members) - len(self.inverse_factor)

    def _closeness(self, times: np.ndarray) -> np.ndarray:
        return closeness(times, self.members[self._first() :], self.dated * _FADING)
