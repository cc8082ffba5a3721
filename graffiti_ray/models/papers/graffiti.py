"""Weinrich's model: the TF-IDF-weighted centroid of each term's P(tag | term)."""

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

_MOST_ENTRIES = 20_000_000  # beyond this, a term keeps only its likeliest tags
_LEAST_TAGS_PER_TERM = 200
_TERMS_AT_ONCE = 20_000


class GraffitiModel(Struct):
    vocabulary: Vocabulary
    vectors: Rows  # terms by tags
    calibration: Calibration = Calibration()

    @classmethod
    def fit(
        cls, examples: Examples, keys: np.ndarray, counts: "csr_array", settings: ModelSettings
    ) -> "GraffitiModel":
        has_term = counts.T.tocsr().sign()
        documents = np.diff(has_term.indptr)
        kept = (documents >= settings.min_term_documents).nonzero()[0]
        labels = examples.labels.to_scipy(examples.names.tag_count)
        limit = max(_LEAST_TAGS_PER_TERM, _MOST_ENTRIES // max(len(kept), 1))
        vectors = Rows.stack(
            [
                Rows.from_scipy(has_term[terms] @ labels).pruned(limit)
                for terms in np.array_split(kept, len(kept) // _TERMS_AT_ONCE + 1)
            ]
        )
        vectors.values /= documents[kept].repeat(vectors.lengths())
        return cls(Vocabulary(keys[kept], np.log(len(examples) / documents[kept])), vectors)

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        weighted = self.vocabulary.weigh(batch.tokens)
        rankings = []
        for document in range(len(batch)):
            terms, weights = weighted.row(document)
            sums = self.vectors.combine(terms, weights, batch.names.tag_count)
            tags = largest(sums, limit)
            raw = sums[tags] / weights.sum()
            rankings.append(Ranking(tags, self.calibration.probabilities(self.scale(raw)), raw))
        return rankings

    @staticmethod
    def scale(raw: np.ndarray) -> np.ndarray:
        return np.log(raw)

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        terms, weights = self.vocabulary.weigh(batch.tokens).row(0)
        shares = (weights * self.vectors.column(terms, tag) for tag in tags)
        return Evidence([self.vocabulary.strongest(batch.tokens, terms, share) for share in shares])
