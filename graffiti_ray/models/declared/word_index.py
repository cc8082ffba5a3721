"""Some documents' TF-IDF vectors, by term."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, group


class WordIndex(Struct):
    documents: int
    terms: np.ndarray
    postings: Rows  # terms by documents

    @classmethod
    def of(cls, vectors: Rows) -> "WordIndex":
        terms, rows = group(vectors.columns)
        order = rows.argsort(kind="stable")
        postings = Rows.of(rows[order], vectors.owners()[order], vectors.values[order], len(terms))
        return cls(len(vectors), terms, postings)

    def similarities(self, vectors: Rows) -> np.ndarray:
        """(vectors, documents)"""
        similarities = np.empty((len(vectors), self.documents), np.float32)
        for row, similarity in enumerate(similarities):
            terms, values = vectors.row(row)
            found, places = find(self.terms, terms)
            similarity[:] = self.postings.combine(places, values[found], self.documents)
        return similarities

    def gram(self) -> np.ndarray:
        """The documents' similarities to each other."""
        by_term = self.postings.to_scipy(self.documents)
        return (by_term.T.tocsr() @ by_term).toarray()

    def term_weights(self, terms: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """For each term, the sum over its documents of its value times their weight."""
        found, rows = find(self.terms, terms)
        places, lengths = self.postings.entries(rows)
        products = self.postings.values[places] * weights[self.postings.columns[places]]
        return np.bincount(found.repeat(lengths), products, len(terms)).astype(float)
