"""The ATR paper's baseline: the tags of the documents with the nearest TF-IDF vectors."""

from typing import TYPE_CHECKING

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, largest
from graffiti_ray.models.batch import Batch, Evidence, Examples, Ranking
from graffiti_ray.models.papers.calibration import Calibration
from graffiti_ray.models.papers.terms import Vocabulary
from graffiti_ray.settings.models import ModelSettings

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class SimilarModel(Struct):
    vocabulary: Vocabulary
    postings: Rows  # terms by documents; each document's vector has length 1
    labels: Rows
    neighbours: int
    calibration: Calibration = Calibration()

    @classmethod
    def fit(
        cls, examples: Examples, keys: np.ndarray, counts: "csr_array", settings: ModelSettings
    ) -> "SimilarModel":
        postings = Rows.from_scipy(counts.T.tocsr())
        documents = postings.lengths()
        idf = 1 + np.log((1 + len(examples)) / (1 + documents))
        postings.values *= idf.repeat(documents)
        postings.values /= np.sqrt(np.bincount(postings.columns, postings.values**2))[
            postings.columns
        ]
        return cls(Vocabulary(keys, idf), postings, examples.labels, settings.neighbours)

    def _nearest(
        self, batch: Batch, weighted: Rows, document: int
    ) -> tuple[np.ndarray, np.ndarray]:
        terms, weights = weighted.row(document)
        cosines = self.postings.combine(terms, weights / np.linalg.norm(weights), len(self.labels))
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
            row += weights * self.postings.column(terms, document)
        shares = (self.labels.column(nearest, tag) @ shared for tag in tags)
        return Evidence(
            [self.vocabulary.strongest(batch.tokens, terms, share) for share in shares],
            list(zip(nearest.tolist(), cosines.tolist(), strict=True)),
        )
