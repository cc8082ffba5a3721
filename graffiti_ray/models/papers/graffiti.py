"""Weinrich's model: the TF-IDF-weighted centroid of each term's P(tag | term)."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, largest, narrowed
from graffiti_ray.models.batch import Batch, Evidence, Ranking
from graffiti_ray.models.papers.calibration import Calibration
from graffiti_ray.models.papers.terms import Vocabulary, compact
from graffiti_ray.settings.models import ModelSettings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class GraffitiSums(Struct):
    """All that training needs from some documents; those of two sets of documents add up."""

    documents: int
    having: np.ndarray  # for each term, the documents with it
    together: csr_array  # terms by tags: the documents with both

    @classmethod
    def of(cls, counts: csr_array, labels: csr_array) -> GraffitiSums:
        """From terms by documents, and documents by tags."""
        return cls(counts.shape[1], np.diff(counts.indptr), counts.sign() @ labels)

    def __add__(self, other: GraffitiSums) -> GraffitiSums:
        documents = self.documents + other.documents
        return GraffitiSums(documents, self.having + other.having, self.together + other.together)


class GraffitiModel(Struct):
    vocabulary: Vocabulary
    having: np.ndarray  # as in the sums: P(tag | term) is `together` over this
    together: Rows
    calibration: Calibration = Calibration()

    @classmethod
    def fit(cls, keys: np.ndarray, sums: GraffitiSums, settings: ModelSettings) -> GraffitiModel:
        kept = (sums.having >= settings.min_term_documents).nonzero()[0]
        having, together = sums.having[kept], sums.together[kept]
        idf = np.log(sums.documents / having).astype(np.float32)
        return cls(Vocabulary(keys[kept], idf), narrowed(having), compact(together))

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        weighted = self.vocabulary.weigh(batch.tokens)
        rankings = []
        for document in range(len(batch)):
            terms, weights = weighted.row(document)
            sums = self.together.combine(terms, weights / self.having[terms], batch.names.tag_count)
            tags = largest(sums, limit)
            raw = sums[tags] / weights.sum()
            rankings.append(Ranking(tags, self.calibration.probabilities(self.scale(raw)), raw))
        return rankings

    @staticmethod
    def scale(raw: np.ndarray) -> np.ndarray:
        return np.log(raw)

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        terms, weights = self.vocabulary.weigh(batch.tokens).row(0)
        shares = (weights / self.having[terms] * self.together.column(terms, tag) for tag in tags)
        return Evidence([self.vocabulary.strongest(batch.tokens, terms, share) for share in shares])
