"""The ATR paper's baseline: the tags of the documents with the nearest TF-IDF vectors."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, largest
from graffiti_ray.models.batch import Batch, Evidence, Ranking
from graffiti_ray.models.papers.calibration import Calibration
from graffiti_ray.models.papers.terms import Vocabulary, compact
from graffiti_ray.settings.models import ModelSettings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SimilarModel(Struct):
    vocabulary: Vocabulary
    postings: Rows  # terms by documents, with the counts
    scales: np.ndarray  # they give each document's vector of counts times IDF the length 1
    labels: Rows
    neighbours: int
    calibration: Calibration = Calibration()

    @classmethod
    def fit(
        cls, keys: np.ndarray, counts: csr_array, labels: csr_array, settings: ModelSettings
    ) -> SimilarModel:
        """From terms by documents, and documents by tags."""
        postings, documents = compact(counts), counts.shape[1]
        having = postings.lengths()
        idf = (1 + np.log((1 + documents) / (1 + having))).astype(np.float32)
        squares = np.bincount(
            postings.columns, (postings.values * idf.repeat(having)) ** 2, documents
        )
        scales = (1 / np.sqrt(squares.clip(min=1e-9))).astype(np.float32)
        return cls(Vocabulary(keys, idf), postings, scales, compact(labels), settings.neighbours)

    def _nearest(
        self, batch: Batch, weighted: Rows, document: int
    ) -> tuple[np.ndarray, np.ndarray]:
        terms, weights = weighted.row(document)
        weights = weights / np.linalg.norm(weights) * self.vocabulary.idf[terms]
        cosines = self.postings.combine(terms, weights, len(self.labels)) * self.scales
        if batch.own is not None and batch.own[document] >= 0:
            cosines[batch.own[document]] = 0
        nearest = largest(cosines, self.neighbours)
        return nearest, cosines[nearest]

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        weighted = self.vocabulary.weigh(batch.tokens)
        rankings = []
        for document in range(len(batch)):
            nearest, cosines = self._nearest(batch, weighted, document)
            votes = self.labels.combine(nearest, cosines, batch.names.tag_count)
            tags = largest(votes, limit)
            raw = votes[tags] / cosines.sum()
            rankings.append(Ranking(tags, self.calibration.probabilities(self.scale(raw)), raw))
        return rankings

    @staticmethod
    def scale(raw: np.ndarray) -> np.ndarray:
        return np.log(raw / (1.05 - raw))

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        weighted = self.vocabulary.weigh(batch.tokens)
        terms, weights = weighted.row(0)
        nearest, cosines = self._nearest(batch, weighted, 0)
        shared = np.zeros((len(nearest), len(terms)))
        for row, document in zip(shared, nearest, strict=True):
            values = self.postings.column(terms, document) * self.vocabulary.idf[terms]
            row += weights * values * self.scales[document]
        shares = (self.labels.column(nearest, tag) @ shared for tag in tags)
        return Evidence(
            [self.vocabulary.strongest(batch.tokens, terms, share) for share in shares],
            list(zip(nearest.tolist(), cosines.tolist(), strict=True)),
        )
