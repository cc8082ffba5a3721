"""Compare documents with the examples: that gives both their neighbours and the ridge's scores."""

import numpy as np
from msgspec import Struct

from graffiti_ray.arrays import Rows, find, largest
from graffiti_ray.models.blend.queries import Neighbours, QueryBatch
from graffiti_ray.models.blend.recent import RecentRidge
from graffiti_ray.models.blend.ridge import Block
from graffiti_ray.models.blend.routing import Router

_NEIGHBOURS = 40

Compared = tuple[Block, np.ndarray, np.ndarray]  # with its documents and their similarities


class Ridges(Struct):
    blocks: list[Block]
    router: Router | None = None  # one block needs none
    recent: RecentRidge | None = None
    forgotten: np.ndarray | None = None  # trained examples that count no more

    def compare(self, vectors: Rows) -> list[Compared]:
        """For each block in use. A forgotten example is similar to nothing."""
        compared = self._compare(vectors)
        if self.forgotten is not None:
            for block, _, similarities in compared:
                similarities[:, find(block.members, self.forgotten)[1]] = 0
        return compared

    def _compare(self, vectors: Rows) -> list[Compared]:
        if self.router is None or len(self.blocks) == 1:
            [block] = self.blocks
            return [(block, np.arange(len(vectors)), block.postings.similarities(vectors))]
        homes, compared = self.router.route(vectors), []
        for home in sorted(set(homes.tolist())):
            block, rows = self.blocks[home], (homes == home).nonzero()[0]
            some = vectors if len(rows) == len(vectors) else vectors.select(rows)
            compared.append((block, rows, block.postings.similarities(some)))
        return compared

    def search(self, queries: QueryBatch) -> Search:
        to_recent = self.recent.postings.similarities(queries.vectors) if self.recent else None
        return Search(queries, self.compare(queries.vectors), self.recent, to_recent)


class Search(Struct):
    queries: QueryBatch
    compared: list[Compared]
    recent: RecentRidge | None
    to_recent: np.ndarray | None  # (documents, learnt examples): the similarities

    def neighbours(self) -> Neighbours:
        cutoffs, own = self.queries.cutoffs, self.queries.own
        shape = (len(cutoffs), _NEIGHBOURS)
        neighbours = Neighbours(np.zeros(shape, np.int64), np.zeros(shape))
        for block, rows, similarities in self.compared:
            members = block.members
            if self.recent is not None and self.to_recent is not None:
                members = np.concatenate([members, self.recent.members])
                similarities = np.concatenate([similarities, self.to_recent[rows]], axis=1)
                similarities[:, find(block.members, self.recent.replaced)[1]] = 0
            visible = members.searchsorted(cutoffs[rows]).tolist()
            for row, similarity, count in zip(rows.tolist(), similarities, visible, strict=True):
                best = largest(similarity[:count], _NEIGHBOURS + 1)
                best = best[members[best] != own[row]][:_NEIGHBOURS]
                neighbours.examples[row, : len(best)] = members[best]
                neighbours.similarities[row, : len(best)] = similarity[best]
        return neighbours

    def ridge_scores(self, tags: np.ndarray) -> np.ndarray:
        """For (documents, candidates); NaN where no ridge has weights for the tag."""
        queries, recent = self.queries, self.recent
        own = recent.as_trained(queries.own) if recent else queries.own
        times = queries.times(own)
        scores = np.empty(tags.shape, np.float32)
        for block, rows, similarities in self.compared:
            scores[rows] = block.scores(similarities, tags[rows], times[rows], own[rows])
        if recent is None or self.to_recent is None:
            return scores
        times = queries.times(queries.own)
        return recent.corrected(scores, self.to_recent, tags, times, queries.own)

    def term_weights(self, tag: int) -> np.ndarray:
        """For a batch of one document: the ridges' weight for each term of its vector."""
        terms, time = self.queries.vectors.columns, self.queries.times(self.queries.own)
        weights = self.compared[0][0].term_weights(terms, tag, time)
        return weights + self.recent.term_weights(terms, tag, time) if self.recent else weights
