"""The default model: cheap scorers propose and describe candidates, and a network judges them."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import find, group, largest
from graffiti_ray.models.batch import NEW, Batch, Evidence, Ranking
from graffiti_ray.models.blend.features import SLOTS
from graffiti_ray.models.blend.network import Network
from graffiti_ray.models.blend.ridge import Block
from graffiti_ray.models.blend.scorers import KNOWN, NEW_ONES, Scorers, nearest
from graffiti_ray.models.blend.vectors import PAIR, find_terms
from graffiti_ray.models.papers.calibration import logistic

_LEAST_SHARE = 0.1  # of the strongest term's weight, for a term to be worth naming


class BlendModel(Struct):
    scorers: Scorers
    blocks: list[Block]
    network: Network

    def rank(self, batch: Batch, limit: int) -> list[Ranking]:
        found = self.scorers.examine(self.scorers.ask(batch), self.blocks)
        logits = self.network.logits(found.table, found.filled)
        found.filled[:, NEW_ONES] &= batch.new_tags
        logits[~found.filled] = -np.inf
        tags, spans = np.full(logits.shape, NEW), np.zeros((len(batch), SLOTS, 2), np.int64)
        tags[:, KNOWN], spans[:, NEW_ONES] = found.tags, found.spans
        scores, orders = logistic(logits.astype(float)), (-logits).argsort(axis=1, kind="stable")
        rankings = []
        for row, count in enumerate(found.filled.sum(axis=1).tolist()):
            order = orders[row, :count]
            rankings.append(Ranking(tags[row, order], scores[row, order], spans=spans[row, order]))
        return rankings

    def explain(self, batch: Batch, tags: list[int]) -> Evidence:
        """The terms are those that add most to the ridge's score."""
        question = self.scorers.ask(batch)
        searches = self.scorers.search(question.vectors, self.blocks)
        neighbours = nearest(searches, question.horizons, question.own)
        terms, values = question.vectors.row(0)
        occurring, starts = find_terms(batch.tokens)
        order = occurring.argsort(kind="stable")
        start = starts[order[find(occurring[order], terms)[1]]]
        # A word stands for its pieces too.
        ranges, places = group(start << 32 | (start + 1 + (terms & 3 == PAIR)))
        block = searches[0][0]
        [closeness] = block.closeness(question.horizons, question.own)
        reasons = []
        for tag in tags:
            shares = np.bincount(places, values * block.term_weights(terms, tag, closeness))
            shares[shares < _LEAST_SHARE * shares.max(initial=0)] = 0
            reasons.append([divmod(int(at), 1 << 32) for at in ranges[largest(shares, 12)]])
        pairs = zip(
            neighbours.examples[0].tolist(), neighbours.similarities[0].tolist(), strict=True
        )
        return Evidence(reasons, [pair for pair in pairs if pair[1] > 0])
