"""The default model: cheap scorers propose and describe candidates, and a network judges them."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import find, group, largest, pair, pick, unpair
from graffiti_ray.models.batch import NEW, Batch, Evidence, Ranking
from graffiti_ray.models.blend.ceilings import held_to_evidence
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.occurrences import SLOTS
from graffiti_ray.models.blend.queries import QueryBatch
from graffiti_ray.models.blend.rejections import (
    Opinions,
    RejectionIndex,
    discounts,
    find_rejections,
)
from graffiti_ray.models.blend.scorers import KNOWN, NEW_ONES, FeatureTable, Scorers
from graffiti_ray.models.blend.search import Ridges
from graffiti_ray.models.blend.vectors import PAIR, find_terms, kind_of
from graffiti_ray.models.log_odds import logistic
from graffiti_ray.text.spans import EXACT

_LEAST_SHARE = 0.1  # of the strongest term's weight, for a term to be worth naming
_NAMED_TERMS = 12


class BlendModel(Struct):
    scorers: Scorers
    ridges: Ridges
    network: Network
    rejections: list[RejectionIndex]

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        queries = self.scorers.vectorize(batch)
        found = self.scorers.describe(queries, self.ridges.search(queries))
        scores = logistic(self.network.logits(found.table, found.filled).astype(float))
        scores[:, KNOWN] = held_to_evidence(scores[:, KNOWN], found, self.scorers.history)
        if not batch.new_tags:
            found.filled[:, NEW_ONES] = False
        if self.rejections:
            self._discount(scores, queries, found)
        scores[~found.filled] = -1
        tags, spans = np.full(scores.shape, NEW), np.zeros((len(batch), SLOTS, 2), np.int64)
        tags[:, KNOWN], spans[:, NEW_ONES] = found.tags, found.spans
        orders = (-scores).argsort(axis=1, kind="stable")
        rankings = []
        for row, filled in enumerate(found.filled):
            order = orders[row, : np.count_nonzero(filled)]
            its_spans = spans[row].take(order, axis=0)
            rankings.append(Ranking(tags[row][order], scores[row][order], spans=its_spans))
        return rankings

    def _discount(self, scores: np.ndarray, queries: QueryBatch, found: FeatureTable) -> None:
        """Lower the scores of tags that were rejected on similar documents."""
        start, stop = found.spans.transpose(2, 0, 1)
        keys = queries.batch.spans.keys[EXACT]
        phrases = pick(keys.ravel(), (stop - start - 1) * keys.shape[1] + start)
        names = np.hstack([pick(self.scorers.likeness.keys, found.tags), phrases]) * found.filled
        for row, against in find_rejections(self.rejections, queries.vectors, names):
            scores[row] *= discounts(against, self._carrying(found, row), SLOTS)

    def _carrying(self, found: FeatureTable, row: int) -> Opinions:
        """A document's neighbours, once for each of its candidates that they have."""
        labels, recent = self.scorers.history.labels, self.ridges.recent
        similarities = found.neighbours.similarities[row]
        examples = found.neighbours.examples[row, similarities > 0]
        serials = np.zeros(len(examples), np.int64)
        if recent is not None:
            learnt, places = find(recent.members, examples)
            serials[learnt] = recent.serials[places]
        places, lengths = labels.entries(examples)
        at, slots = (labels.columns[places, None] == found.tags[row]).nonzero()
        ranks = np.arange(len(examples)).repeat(lengths)[at]
        return Opinions(slots, similarities[ranks], serials[ranks])

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        """The terms are those that add most to the ridge's score."""
        queries = self.scorers.vectorize(batch)
        search = self.ridges.search(queries)
        terms, values = queries.vectors.row(0)
        occurring, starts = find_terms(batch.tokens)
        order = occurring.argsort(kind="stable")
        start = starts[order[find(occurring[order], terms)[1]]]
        # A word stands for its pieces too.
        ranges, places = group(pair(start, start + 1 + (kind_of(terms) == PAIR)))
        reasons = []
        for tag in tags:
            shares = np.bincount(places, values * search.term_weights(tag))
            shares[shares < _LEAST_SHARE * shares.max(initial=0)] = 0
            starts, stops = unpair(ranges[largest(shares, _NAMED_TERMS)])
            reasons.append(list(zip(starts.tolist(), stops.tolist(), strict=True)))
        neighbours = search.neighbours()
        near = zip(
            neighbours.examples[0].tolist(), neighbours.similarities[0].tolist(), strict=True
        )
        return Evidence(reasons, [(example, cosine) for example, cosine in near if cosine > 0])
