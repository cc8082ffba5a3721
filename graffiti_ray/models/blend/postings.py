"""An inverted index, for the similarity of a document to each of many."""

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, narrowed, run_starts

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_STEPS = 255  # a vector's values are kept as whole numbers of these
_DOCUMENT_BITS, _VALUE_BITS = 24, 8


class Postings(Struct):
    documents: int
    terms: np.ndarray  # sorted
    by_term: Rows  # terms by documents

    @classmethod
    def of(cls, vectors: Rows) -> Postings:
        """One sort does it, of numbers laid out as: term, document (24 bits), value (8 bits)."""
        packed = vectors.columns.astype(np.int64) << _DOCUMENT_BITS | vectors.owners()
        packed = packed << _VALUE_BITS | (vectors.values * _STEPS + 0.5).astype(np.uint8)
        packed.sort()
        terms = (packed >> _DOCUMENT_BITS + _VALUE_BITS).astype(np.int32)
        starts = run_starts(terms).nonzero()[0]
        documents = narrowed(packed >> _VALUE_BITS & ((1 << _DOCUMENT_BITS) - 1))
        offsets = np.append(starts, len(packed)).astype(np.int32)
        return cls(len(vectors), terms[starts], Rows(offsets, documents, packed.astype(np.uint8)))

    def similarities(self, vectors: Rows) -> np.ndarray:
        """(vectors, documents): the cosines."""
        similarities = np.empty((len(vectors), self.documents), np.float32)
        found, rows = find(self.terms, vectors.columns)
        weights = vectors.values[found] / _STEPS
        bounds = found.searchsorted(vectors.offsets).tolist()
        for similarity, (start, stop) in zip(similarities, pairwise(bounds), strict=True):
            similarity[:] = self.by_term.combine(
                rows[start:stop], weights[start:stop], self.documents
            )
        return similarities

    def to_scipy(self) -> csr_array:
        """(terms, documents): a copy with the vectors' values, for training."""
        return self.by_term.to_scipy(self.documents).astype(np.float32) * np.float32(1 / _STEPS)

    def term_sums(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each of some terms, its values in the documents times their weights, summed."""
        found, rows = find(self.terms, terms)
        places, lengths = self.by_term.entries(rows)
        products = weights[self.by_term.columns[places]] * self.by_term.values[places] / _STEPS
        return np.bincount(found.repeat(lengths), products, len(terms))
